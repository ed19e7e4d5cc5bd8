//! What a recording keeps of a message, and what a replay notices.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::CString;
use std::fmt::Debug;
use std::rc::Rc;
use std::task::Waker;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Host, Next, Recording, ReplayError};

use crate::recording::File;

#[derive(Message, Serialize, Deserialize)]
enum Msg<T> {
    Value(T),
    Again(T),
}

struct Does<F>(F);

impl<M: 'static, F: FnMut(&mut Turn<M>, M) -> Handled + 'static> ActorLogic<M> for Does<F> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.0(turn, cause.payload)
    }
}

fn record<M: Message + Serialize + 'static>(
    set_up: impl FnOnce(&mut Host<M>) -> ActorRef,
    input: M,
) -> String {
    let ((mut host, _), file) = (Host::new(), File::new());
    let actor = set_up(&mut host);
    host.record(file.clone()).unwrap();
    host.send::<_, M>(actor, input).unwrap();
    while host.step(0, Waker::noop()) != Next::Never {}
    file.text()
}

/// One type for all of them, since a host for each is slow to compile.
#[derive(Debug, Serialize, Deserialize)]
enum Value {
    Doubles([f64; 6]),
    Floats([f32; 3]),
    Integers(u128, i128, u128, i128, u64, i64),
    Options([Option<Option<Option<()>>>; 4]),
    Texts(char, String, CString),
    MapOfPairs(BTreeMap<(i32, i32), char>),
    MapsOfTexts([Option<BTreeMap<String, ()>>; 3]),
    Shapes([Shape; 4]),
    Wrapped(Option<Wrapped>),
    Tagged([Tagged; 2]),
    Untagged([Untagged; 2]),
}

#[derive(Debug, Serialize, Deserialize)]
struct Wrapped(Option<u8>);

#[derive(Debug, Serialize, Deserialize)]
enum Shape {
    Unit,
    #[serde(rename = "$some")]
    Dollar(u8),
    Pair(u8, Wrapped),
    #[serde(rename = "two words")]
    Fields {
        only: Option<()>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    One { value: Option<Option<f64>>, to: ActorRef },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(u8),
    Flat {
        z: Shape,
        #[serde(flatten)]
        rest: BTreeMap<String, Wrapped>,
    },
}

/// Compared as text, so that NaN equals itself and the two zeros differ.
fn assert_is_kept<T: Debug + Serialize + DeserializeOwned + 'static>(value: T) {
    let (expected, seen) = (format!("{value:?}"), Rc::new(RefCell::new(Vec::new())));
    let set_up = |host: &mut Host<Msg<T>>| {
        let seen = seen.clone();
        host.spawn(Does(move |_: &mut Turn<Msg<T>>, message| {
            let (Msg::Value(value) | Msg::Again(value)) = message;
            seen.borrow_mut().push(format!("{value:?}"));
            Ok(())
        }))
    };
    let text = record(set_up, Msg::Value(value));
    Recording::from_bytes(text.as_bytes()).unwrap().replay(set_up).unwrap();
    assert_eq!(seen.take(), [&*expected; 2]);
}

#[test]
fn numbers_and_options_come_back_the_same() {
    let doubles = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1, f64::MIN_POSITIVE];
    assert_is_kept(Value::Doubles(doubles));
    assert_is_kept(Value::Floats([f32::NAN, f32::INFINITY, 0.1]));
    assert_is_kept(Value::Integers(u128::MAX, i128::MIN, 1 << 70, -5, u64::MAX, i64::MIN));
    assert_is_kept(Value::Options([None, Some(None), Some(Some(None)), Some(Some(Some(())))]));
    let bytes = CString::new([200, 1]).unwrap();
    assert_is_kept(Value::Texts('\u{0}', "\"\\\n\u{1f980}[[".to_owned(), bytes));
}

#[test]
fn maps_and_enums_of_every_shape_come_back_the_same() {
    assert_is_kept(Value::MapOfPairs(BTreeMap::from([((1, 2), 'a'), ((3, 4), 'b')])));
    let map = |key: &str| Some(BTreeMap::from([(key.to_owned(), ())]));
    assert_is_kept(Value::MapsOfTexts(["$map", "$some", "plain"].map(map)));
    let (pair, fields) = (Shape::Pair(1, Wrapped(None)), Shape::Fields { only: Some(()) });
    assert_is_kept(Value::Shapes([Shape::Unit, Shape::Dollar(1), pair, fields]));
    assert_is_kept(Value::Wrapped(Some(Wrapped(None))));
    let tagged = |value| Tagged::One { value, to: ActorRef::from_address(3) };
    assert_is_kept(Value::Tagged([Some(None), Some(Some(f64::NAN))].map(tagged)));
    let rest = BTreeMap::from([("a".to_owned(), Wrapped(Some(1)))]);
    let flat = Untagged::Flat { z: Shape::Dollar(2), rest };
    assert_is_kept(Value::Untagged([Untagged::Number(1), flat]));
}

#[derive(Debug, Serialize, Deserialize)]
struct Nest(Vec<Nest>);

fn nest(depth: usize) -> Nest {
    (0..depth).fold(Nest(Vec::new()), |inner, _| Nest(vec![inner]))
}

#[test]
fn deep_nesting_comes_back_the_same_and_past_the_limit_is_reported() {
    assert_is_kept(nest(500));
    let incidents = Rc::new(RefCell::new(Vec::new()));
    let set_up = |host: &mut Host<Msg<Nest>>| {
        let incidents = incidents.clone();
        host.on_incident(move |incident| incidents.borrow_mut().push(incident.to_string()));
        host.spawn(Does(|_: &mut Turn<_>, _| Ok(())))
    };
    record(set_up, Msg::Value(nest(600)));
    assert!(incidents.take().concat().ends_with("it nests more than 1024 deep"));
}

/// An actor that sends itself `make()` on its first message.
fn sending<T: 'static>(make: fn() -> T) -> impl Fn(&mut Host<Msg<T>>) -> ActorRef {
    move |host| {
        host.spawn(Does(move |turn: &mut Turn<Msg<T>>, message| match message {
            Msg::Value(_) => Ok(turn.send(turn.me(), Msg::Again(make()))?),
            Msg::Again(_) => Ok(()),
        }))
    }
}

#[test]
fn a_changed_payload_diverges_at_its_turn() {
    let text = record(sending(|| vec![8, 9]), Msg::Value(vec![]));
    for (changed, shown) in [((|| vec![12, 9]) as fn() -> _, "[12,9]"), (|| vec![9, 8], "[9,8]")] {
        let error =
            Recording::from_bytes(text.as_bytes()).unwrap().replay(sending(changed)).unwrap_err();
        let ReplayError::Diverged { difference, .. } = &error else { panic!("{error}") };
        assert_eq!(difference.position, 1);
        assert!(error.to_string().ends_with(&format!("but {{\"Again\":{shown}}}")), "{error}");
    }
}

#[test]
fn the_order_of_a_hash_map_or_set_is_no_change() {
    let make = || (HashSet::<u32>::from_iter(0..50), HashMap::<_, _>::from_iter((0..50).zip(0..)));
    let text = record(sending(make), Msg::Value(make()));
    let recording = Recording::from_bytes(text.as_bytes()).unwrap();
    assert_eq!(recording.replay(sending(make)).unwrap().0.turns, 2);
}

#[test]
fn variants_can_be_added_reordered_and_renamed() {
    #[derive(Message, Serialize, Deserialize)]
    enum Later {
        Added,
        Again(u32),
        #[serde(alias = "Value")]
        Renamed(u32),
    }
    let text = record(sending(|| 8), Msg::Value(1));
    let set_up = |host: &mut Host<Later>| {
        host.spawn(Does(|turn: &mut Turn<Later>, message| match message {
            Later::Renamed(1) => Ok(turn.send(turn.me(), Later::Again(8))?),
            _ => Ok(()),
        }))
    };
    assert_eq!(Recording::from_bytes(text.as_bytes()).unwrap().replay(set_up).unwrap().0.turns, 2);
}

#[test]
fn a_long_recording_is_written_and_replayed_in_flat_memory() {
    let path = format!("{}/long-{}.jsonl", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let set_up = |host: &mut Host<Msg<String>>| host.spawn(Does(|_: &mut Turn<_>, _| Ok(())));
    let used = allocation_counter::measure(|| {
        let (mut host, _handle) = Host::new();
        let actor = set_up(&mut host);
        host.record(std::fs::File::create(&path).unwrap()).unwrap();
        for now in 0..2000 {
            host.send::<_, Msg<_>>(actor, Msg::Value("x".repeat(5000))).unwrap();
            _ = host.step(now, Waker::noop());
        }
        drop(host);
        assert_eq!(Recording::open(&path).unwrap().replay(set_up).unwrap().0.turns, 2000);
    });
    assert!(
        std::fs::metadata(&path).unwrap().len() > 10_000_000 && used.bytes_max < 500_000,
        "{used:?}"
    );
    std::fs::remove_file(path).unwrap();
}

#[test]
fn another_end_or_another_job_diverges() {
    type Act = fn(&mut Turn<Msg<u32>>) -> Handled;
    let [eight, twelve, fail, job, nothing]: [Act; 5] = [
        |turn| Ok(turn.finish(Msg::Again(8))?),
        |turn| Ok(turn.finish(Msg::Again(12))?),
        |_| Err("no".into()),
        |turn| Ok(turn.run_blocking(|| Msg::Again(0))?),
        |_| Ok(()),
    ];
    let doing = |act: Act| {
        move |host: &mut Host<_>| {
            host.on_incident(drop);
            host.spawn(Does(move |turn: &mut Turn<_>, _| act(turn)))
        }
    };
    let cases = [
        (eight, twelve, "here actor 1 finishes with {\"Again\":12}"),
        (eight, nothing, "actor 1 ended with a `Again`, and here it does not"),
        (nothing, fail, "here actor 1 fails: no, which was not recorded"),
        (nothing, job, "here actor 1 starts a job, which was not recorded"),
    ];
    for (recorded, replayed, expected) in cases {
        let text = record(doing(recorded), Msg::Value(0));
        let error =
            Recording::from_bytes(text.as_bytes()).unwrap().replay(doing(replayed)).unwrap_err();
        assert!(error.to_string().ends_with(expected), "{error}");
    }
}

#[test]
fn a_new_empty_field_is_no_change_and_a_renamed_one_can_be_ignored() {
    #[derive(Serialize, Deserialize)]
    struct Old {
        cents: u32,
    }
    #[derive(Serialize, Deserialize)]
    struct Longer {
        cents: u32,
        #[serde(default)]
        why: Option<xactor::NoAnswer>,
    }
    #[derive(Serialize, Deserialize)]
    struct Renamed {
        #[serde(alias = "cents")]
        amount: u32,
    }
    let text = record(sending(|| Old { cents: 8 }), Msg::Value(Old { cents: 1 }));
    Recording::from_bytes(text.as_bytes())
        .unwrap()
        .replay(sending(|| Longer { cents: 8, why: None }))
        .unwrap();

    let mut replay = xactor::Replay::new(Recording::from_bytes(text.as_bytes()).unwrap());
    sending(|| Renamed { amount: 8 })(replay.host_mut());
    replay.ignore_payloads();
    assert_eq!(replay.run().unwrap().turns, 2);
}
