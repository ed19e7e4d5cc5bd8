//! Every promise of the trait `Store`.

use std::iter;

use xactor::store::StoreErrorKind::Replaced;
use xactor::store::{Batch, Due, EntityId, KeyRecord, Mail, Opening, Record, Store};

use crate::support::{batch, body, everything, fails, id, key, mail, owner, put, record, timed};

/// Makes another connection to one store.
type Connect<'a, S> = &'a dyn Fn() -> S;

/// `new_store` makes an empty store for each number.
pub fn check<S: Store, C: Fn() -> S>(mut new_store: impl FnMut(usize) -> C) {
    let cases: [fn(Connect<'_, S>); _] = [
        a_new_store_is_empty,
        it_has_one_owner_at_a_time,
        the_next_owner_starts_from_the_last_batch,
        records_and_keys_are_replaced_and_removed,
        a_batch_may_come_again,
        a_batch_out_of_turn_writes_nothing,
        an_empty_batch_writes_nothing,
        any_text_is_a_name,
        deadlines_come_in_pages,
        deadlines_follow_their_records,
        lists_go_by_kind_and_state,
        expired_keys_go_faster_than_new_ones_come,
        an_expired_key_can_be_taken_again,
        the_largest_values_are_kept,
    ];
    for (number, case) in cases.into_iter().enumerate() {
        case(&new_store(number));
    }
}

fn a_new_store_is_empty<S: Store>(connect: Connect<'_, S>) {
    let mut store = connect();
    assert_eq!(store.load(&id("a")), Ok(None));
    assert_eq!(store.load_key(&id("a"), "k"), Ok(None));
    assert_eq!(store.due(None, 9), Ok(vec![]));
    assert_eq!(store.list("account", None, None, 9), Ok(vec![]));
    assert_eq!(store.acquire(), Ok(Some(Opening::default())));
}

fn it_has_one_owner_at_a_time<S: Store>(connect: Connect<'_, S>) {
    let (mut first, mut second) = (owner(connect()), connect());
    assert_eq!(second.acquire(), Ok(None));
    fails(second.commit(&put(1, "a", "2")), Replaced, &[]);
    fails(second.commit(&batch(1)), Replaced, &[]);
    assert_eq!(body(&mut first, "a"), None);

    first.commit(&put(1, "a", "1")).unwrap();
    first.renew().unwrap();
    assert_eq!(body(&mut second, "a").unwrap(), "1");
    // One that only read has nothing to give up, and the owner is not in its own way.
    drop(second);
    let mut third = connect();
    assert_eq!(third.acquire(), Ok(None));
    assert_eq!(first.acquire().unwrap().unwrap().number, 1);
    assert_eq!(third.acquire(), Ok(None));

    drop(first);
    owner(third).commit(&put(2, "a", "3")).unwrap();
}

fn the_next_owner_starts_from_the_last_batch<S: Store>(connect: Connect<'_, S>) {
    let mut store = owner(connect());
    store.commit(&Batch { mail_sent: [10, 2, 7].map(mail).into(), ..batch(1) }).unwrap();
    let (mail_sent, mail_handled) = (vec![mail(11)], vec![7, 99]);
    store.commit(&Batch { time: 50, mail_sent, mail_handled, ..batch(2) }).unwrap();
    drop(store);
    let mail = [2, 10, 11].map(mail).into();
    assert_eq!(connect().acquire(), Ok(Some(Opening { number: 2, time: 50, mail })));
}

fn records_and_keys_are_replaced_and_removed<S: Store>(connect: Connect<'_, S>) {
    let (mut store, mut reader) = (owner(connect()), connect());
    let changed = Record { version: 2, states: String::new(), ..record("2") };
    let steps = [
        (Some(record("1")), Some(KeyRecord { answer: None, expires: 7 })),
        (Some(changed), Some(key(8))),
        (Some(timed(3)), None),
        (None, Some(key(9))),
        (None, None),
    ];
    for (number, (record, key)) in iter::zip(1.., steps) {
        let records = vec![(id("a"), record.clone())];
        let keys = vec![(id("a"), "k".into(), key.clone())];
        store.commit(&Batch { records, keys, ..batch(number) }).unwrap();
        assert_eq!(reader.load(&id("a")), Ok(record));
        assert_eq!(reader.load_key(&id("a"), "k"), Ok(key));
        assert_eq!(reader.load_key(&id("b"), "k"), Ok(None));
    }
}

fn a_batch_may_come_again<S: Store>(connect: Connect<'_, S>) {
    let mut store = owner(connect());
    let second = Batch { mail_handled: vec![1], ..everything(2, "2") };
    for batch in [&everything(1, "1"), &everything(1, "1"), &second, &second] {
        store.commit(batch).unwrap();
    }
    assert_eq!(body(&mut store, "a").unwrap(), "2");
    assert_eq!(store.load_key(&id("a"), "2"), Ok(Some(key(9))));
    drop(store);
    let opening = connect().acquire().unwrap().unwrap();
    assert_eq!((opening.number, opening.mail), (2, vec![mail(2)]));
}

fn a_batch_out_of_turn_writes_nothing<S: Store>(connect: Connect<'_, S>) {
    let mut store = owner(connect());
    store.commit(&everything(1, "1")).unwrap();
    store.commit(&put(2, "b", "2")).unwrap();
    for number in [0, 1, 4] {
        let mut wrong = Batch { time: 99, mail_handled: vec![1], ..everything(7, "wrong") };
        wrong.records.push((id("b"), None));
        fails(store.commit(&Batch { number, ..wrong }), Replaced, &[]);
        let keys = vec![(id("a"), "1".into(), None)];
        fails(store.commit(&Batch { keys, ..batch(number) }), Replaced, &[]);
        fails(store.commit(&batch(number)), Replaced, &[]);
    }
    assert_eq!(["a", "b"].map(|key| body(&mut store, key).unwrap()), ["1", "2"]);
    assert_eq!(store.load_key(&id("a"), "1"), Ok(Some(key(9))));
    assert_eq!(store.load_key(&id("a"), "7"), Ok(None));
    let opening = Opening { number: 2, mail: vec![mail(1)], ..Opening::default() };
    assert_eq!(store.acquire(), Ok(Some(opening)));
}

fn an_empty_batch_writes_nothing<S: Store>(connect: Connect<'_, S>) {
    let mut store = owner(connect());
    store.commit(&Batch { time: 5, ..batch(1) }).unwrap();
    drop(store);
    assert_eq!(connect().acquire(), Ok(Some(Opening::default())));
}

fn any_text_is_a_name<S: Store>(connect: Connect<'_, S>) {
    let long = "long".repeat(128);
    let mut names = vec![
        "",
        "\0",
        "\0\0",
        "a",
        "a\0",
        "a\0b",
        "a ",
        "A",
        "1",
        "01",
        "1.0",
        "%",
        "_",
        "\\x61",
        "?1",
        "$1",
        "NULL",
        "{\"a\",b}",
        "'; DROP TABLE entities; --",
        "\u{e9}",
        "e\u{301}",
        "\u{ffff}",
        "\u{1f980}",
        "\n",
        &long,
    ];
    names.sort_unstable();
    let mut all = batch(1);
    for (number, &name) in iter::zip(1.., &names).collect::<Vec<_>>().into_iter().rev() {
        let (entity, body) = (EntityId::new(name, name), serde_json::to_string(name).unwrap());
        all.records.push((id(name), Some(record(&body))));
        all.records.push((entity.clone(), Some(timed(1))));
        all.keys.push((entity.clone(), name.into(), Some(key(number))));
        all.mail_sent.push(Mail { number, to: entity, body });
    }
    let mut store = owner(connect());
    store.commit(&all).unwrap();

    let (mut listed, mut due) = (None::<String>, None);
    for (number, &name) in iter::zip(1.., &names) {
        let entity = EntityId::new(name, name);
        assert_eq!(body(&mut store, name), serde_json::to_string(name).ok());
        assert_eq!(store.load_key(&entity, name), Ok(Some(key(number))));
        assert_eq!(store.list(name, None, None, 9).unwrap(), [name]);
        assert_eq!(store.list("account", Some(name), None, 9), Ok(vec![]));
        listed = store.list("account", None, listed.as_deref(), 1).unwrap().pop();
        assert_eq!(listed.as_deref(), Some(name));
        due = store.due(due.as_ref(), 1).unwrap().pop();
        assert_eq!(due, Some(Due { deadline: 1, entity }));
    }
    all.mail_sent.reverse();
    assert_eq!(store.acquire().unwrap().unwrap().mail, all.mail_sent);
}

fn deadlines_come_in_pages<S: Store>(connect: Connect<'_, S>) {
    let due = |n: u64| {
        let entity = EntityId::new(["b", "a", "ab"][n as usize % 3], &n.to_string());
        Due { deadline: n % 4 * 5, entity }
    };
    let mut all: Vec<_> = (0..30).map(due).collect();
    let mut first = put(1, "no deadline", "{}");
    first.records.extend(all.iter().map(|due| (due.entity.clone(), Some(timed(due.deadline)))));
    let mut store = owner(connect());
    store.commit(&first).unwrap();
    all.sort();
    for limit in [1, 7, 30, usize::MAX] {
        let mut after = None;
        for page in all.chunks(limit) {
            assert_eq!(store.due(after, limit).unwrap(), page);
            after = page.last();
        }
        assert_eq!(store.due(after, limit), Ok(vec![]));
    }
    assert_eq!(store.due(None, 0), Ok(vec![]));
    let absent = Due { deadline: 11, entity: id("absent") };
    assert_eq!(store.due(Some(&absent), 99).unwrap(), all[23..]);
}

fn deadlines_follow_their_records<S: Store>(connect: Connect<'_, S>) {
    let mut store = owner(connect());
    let same = Record { body: "2".into(), ..timed(5) };
    let steps = [timed(5), same, timed(3), record("3"), timed(0)].map(Some);
    for (number, record) in iter::zip(1.., steps.into_iter().chain([None])) {
        store.commit(&Batch { records: vec![(id("a"), record.clone())], ..batch(number) }).unwrap();
        let deadline = record.as_ref().and_then(|record| record.deadline);
        let due = deadline.map(|deadline| Due { deadline, entity: id("a") });
        assert_eq!(store.due(None, 9), Ok(Vec::from_iter(due)));
        assert_eq!(store.load(&id("a")), Ok(record));
    }
}

fn lists_go_by_kind_and_state<S: Store>(connect: Connect<'_, S>) {
    let states = [("d", "On Idle"), ("a", "On Busy"), ("c", "Online"), ("b", ""), ("e", "On")];
    let record = |states: &str| Some(Record { states: states.into(), ..record("{}") });
    let mut records = Vec::from(states.map(|(key, states)| (id(key), record(states))));
    records.extend(["accoun", "accounts"].map(|kind| (EntityId::new(kind, "z"), record("On"))));
    let mut store = owner(connect());
    store.commit(&Batch { records, ..batch(1) }).unwrap();
    let mut list =
        |state, after, limit| store.list("account", state, after, limit).unwrap().concat();
    assert_eq!(list(None, None, usize::MAX), "abcde");
    assert_eq!(list(None, Some("bb"), 2), "cd");
    assert_eq!(list(None, None, 0), "");
    assert_eq!(list(Some("On"), None, 2), "ad");
    assert_eq!(list(Some("On"), Some("d"), 2), "e");
    assert_eq!(list(Some("Idle"), None, 9), "d");
    for no_state in ["on", "O", "O%", "On Idle"] {
        assert_eq!(list(Some(no_state), None, 9), "");
    }
}

fn expired_keys_go_faster_than_new_ones_come<S: Store>(connect: Connect<'_, S>) {
    let entry = |name: u64, expires| (id("a"), name.to_string().into(), Some(key(expires)));
    let kept = |store: &mut S, names: std::ops::Range<u64>| {
        names.filter(|name| store.load_key(&id("a"), &name.to_string()).unwrap().is_some()).count()
    };
    let mut store = owner(connect());
    let keys = (0..12).map(|name| entry(name, 99)).chain([entry(12, 100)]).collect();
    store.commit(&Batch { keys, ..batch(1) }).unwrap();
    let mut left = 12;
    for number in 2..5 {
        let keys = (0..3).map(|n| entry(7 + number * 3 + n, 500)).collect();
        store.commit(&Batch { keys, time: 100, ..batch(number) }).unwrap();
        let before = std::mem::replace(&mut left, kept(&mut store, 0..12));
        assert!(left == 0 || before - left > 3, "from {before} to {left}");
    }
    assert_eq!((left, kept(&mut store, 12..22)), (0, 10));
}

fn an_expired_key_can_be_taken_again<S: Store>(connect: Connect<'_, S>) {
    let mut store = owner(connect());
    for (number, time) in [(1, 0), (2, 100), (3, 200)] {
        let keys = vec![(id("a"), "k".into(), Some(key(time + 10)))];
        store.commit(&Batch { keys, time, ..batch(number) }).unwrap();
        assert_eq!(store.load_key(&id("a"), "k"), Ok(Some(key(time + 10))));
    }
}

fn the_largest_values_are_kept<S: Store>(connect: Connect<'_, S>) {
    const MOST: u64 = i64::MAX as u64;
    let large = Record { version: u32::MAX, body: "\u{1f980}".repeat(1 << 18), ..timed(MOST) };
    let mut store = owner(connect());
    let records = vec![(id("a"), Some(large.clone()))];
    let keys = vec![(id("a"), "k".into(), Some(key(MOST)))];
    let mail_sent = vec![mail(MOST)];
    store.commit(&Batch { time: MOST, records, keys, mail_sent, ..batch(1) }).unwrap();
    assert!(store.load(&id("a")) == Ok(Some(large)));
    assert_eq!(store.load_key(&id("a"), "k"), Ok(Some(key(MOST))));
    assert_eq!(store.due(None, 9).unwrap(), [Due { deadline: MOST, entity: id("a") }]);
    let opening = Opening { number: 1, time: MOST, mail: vec![mail(MOST)] };
    assert_eq!(store.acquire(), Ok(Some(opening)));
}
