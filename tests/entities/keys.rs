//! Idempotency keys.

use xactor::prelude::*;
use xactor::{AskError, EntityError, Idempotent, NoAnswer};

use crate::rig::{Disk, MINUTE, Rig, Sink, log, poll, refused};
use crate::script::Op::*;
use crate::script::{Msg, Script, ops, script};

fn keyed(entity: &str) -> Idempotent<Script> {
    script(entity).idempotent("k")
}

#[test]
fn a_retry_gets_the_first_answer_until_the_key_expires() {
    let disk = Disk::default();
    let add = |rig: &mut Rig, entity| rig.ask(keyed(entity), ops([Add(1), Answer])).map(log);
    let mut rig = Rig::scripts(Some(&disk));
    assert_eq!(add(&mut rig, "a"), Ok(vec![1]));
    assert_eq!(rig.run("a", [Add(2)]), Ok(vec![1, 2]));
    assert_eq!((add(&mut rig, "a"), add(&mut rig, "b")), (Ok(vec![1]), Ok(vec![1])));
    drop(rig);

    let mut rig = Rig::scripts(Some(&disk));
    rig.wait(23 * 60 * MINUTE);
    assert_eq!(add(&mut rig, "a"), Ok(vec![1]));
    rig.wait(2 * 60 * MINUTE);
    assert_eq!(add(&mut rig, "a"), Ok(vec![1, 2, 1]));
}

#[test]
fn retries_join_a_stored_reply_across_a_restart() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    let _lost = rig.begin(keyed("a"), ops([Add(1), KeepReply]));
    assert_eq!(rig.log("a"), [1]);
    drop(rig);

    let mut rig = Rig::scripts(Some(&disk));
    let mut retries = [(); 2].map(|()| rig.begin(keyed("a"), ops([Add(1), KeepReply])));
    assert_eq!(rig.log("a"), [1]);
    rig.wait(5 * MINUTE);
    assert_eq!(poll(retries[0].as_mut()), None);
    rig.run("a", [Add(2), AnswerKept]).unwrap();
    assert_eq!(retries.map(|retry| rig.finish(retry).map(log)), [Ok(vec![1, 2]), Ok(vec![1, 2])]);
    assert_eq!(rig.dead(), []);
}

#[test]
fn an_answer_that_nobody_waits_for_is_kept_for_the_retry() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    let _lost = rig.begin(keyed("a"), ops([Add(1), KeepReply]));
    rig.log("a");
    drop(rig);

    Rig::scripts(Some(&disk)).run("a", [AnswerKept, Add(2)]).unwrap();
    assert_eq!(
        Rig::scripts(Some(&disk)).ask(keyed("a"), ops([Add(1), KeepReply])).map(log),
        Ok(vec![1])
    );
}

#[test]
fn a_turn_that_fails_records_no_key() {
    let mut rig = Rig::scripts(None);
    assert_eq!(rig.ask(keyed("a"), ops([Add(1), Answer, Fail])), refused(EntityError::TurnFailed));
    assert_eq!(rig.ask(keyed("a"), ops([Add(2), Answer])).map(log), Ok(vec![2]));
}

#[test]
fn a_question_that_is_passed_on_has_one_effect_however_it_ends() {
    let mut rig = Rig::scripts(None);
    let sink = Sink::default();
    let plain = rig.host.spawn(sink.clone());
    for _ in 0..2 {
        let to_entity = ops([Add(1), Forward("z".into(), vec![Add(2), Answer])]);
        assert_eq!(rig.ask(keyed("a"), to_entity).map(log), Ok(vec![2]));
        let to_failure = ops([Add(1), Forward("z".into(), vec![Fail])]);
        assert_eq!(rig.ask(keyed("b"), to_failure), refused(EntityError::TurnFailed));
        assert_eq!(
            rig.ask(keyed("c"), ops([Add(1), ForwardTo(plain)])),
            Ok(Msg::Worked("answer 0".into()))
        );
    }
    assert_eq!(["a", "b", "c"].map(|key| rig.log(key)), [[1], [1], [1]]);
}

#[test]
fn a_key_needs_an_ask() {
    let mut rig = Rig::scripts(None);
    assert_eq!(rig.host.send(keyed("a"), ops([])), Err(EntityError::KeyWithoutAsk.into()));
}

#[test]
fn a_message_that_is_not_handled_leaves_its_key_free() {
    let mut rig = Rig::new(None, |host| host.add_kind(crate::charts::kind()));
    let order = crate::charts::order("a");
    let unhandled = Err(AskError::from(NoAnswer::Unhandled));
    assert_eq!(rig.ask(order.idempotent("k"), crate::script::Worked("early".into())), unhandled);
    assert_eq!(rig.ask(order.idempotent("k"), crate::script::Note(0)).map(log), Ok(vec![]));
}

#[test]
fn removing_an_entity_tells_those_who_wait_and_frees_their_keys() {
    for (idle, is_deleted) in [(0, false), (0, true), (2 * MINUTE, false), (2 * MINUTE, true)] {
        let mut rig = Rig::scripts(None);
        let (with_key, without) =
            (rig.begin(keyed("a"), ops([KeepReply])), rig.begin(script("b"), ops([KeepReply])));
        rig.wait(idle);
        for entity in [script("a"), script("b")] {
            match is_deleted {
                true => rig.finish(rig.handle.clone().delete(&entity)).unwrap(),
                false => rig.send(entity, ops([Stop])),
            }
        }
        let ended = Err(NoAnswer::Ended(Some(xactor::Status::Stopped)).into());
        assert_eq!([rig.finish(with_key), rig.finish(without)], [ended.clone(), ended]);
        assert_eq!(rig.ask(keyed("a"), ops([Add(1), Answer])).map(log), Ok(vec![1]));
    }
}

#[test]
fn a_plain_actor_forwards_an_ask_with_a_key() {
    struct Gateway;

    #[actor(message = crate::script::Msg)]
    impl Gateway {
        fn pass_on(on: On<crate::script::Do>) -> xactor::Result<()> {
            on.turn.forward_any(keyed("a"), on.event)
        }
    }

    let mut rig = Rig::scripts(None);
    let gateway = rig.host.spawn(Gateway);
    let logs = [1, 2].map(|number| rig.ask(gateway, ops([Add(number), Answer])).map(log));
    assert_eq!((logs, rig.log("a")), ([Ok(vec![1]), Ok(vec![1])], vec![1]));
}
