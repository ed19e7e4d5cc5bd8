//! A turn that fails leaves nothing behind.

use xactor::{EntityError, Undelivered};

use crate::rig::{Rig, Sink, refused};
use crate::script::Op::*;
use crate::script::{Msg, ops, script};

#[test]
fn its_changes_and_outputs_are_discarded_and_the_asker_is_told() {
    for end in [Fail, Panic] {
        let (mut rig, sink) = (Rig::scripts(None), Sink::default());
        let plain = rig.host.spawn(sink.clone());
        rig.run("a", [Add(1), Every(10, vec![Add(2)])]).unwrap();
        let turn = vec![
            Add(3),
            Tell(plain, 3),
            Mail("b".into(), vec![Add(3)]),
            After(1, vec![Add(3)]),
            CancelEvery,
            Answer,
            Stop,
            end,
        ];
        assert_eq!(rig.ask(script("a"), ops(turn.clone())), refused(EntityError::TurnFailed));
        rig.wait(10);
        assert_eq!((rig.log("a"), rig.log("b"), sink.0.borrow().len()), (vec![1, 2], vec![], 0));
        assert_eq!(rig.dead(), [Msg::Do(turn)]);
        let reason = rig.dead_letters.borrow()[0].reason;
        assert_eq!(reason, Undelivered::Refused(EntityError::TurnFailed.into()));
    }
}

#[test]
fn the_incident_names_the_entity_the_message_and_the_error() {
    let mut rig = Rig::scripts(None);
    rig.send(script("a"), ops([Fail]));
    assert_eq!(
        rig.incidents.borrow()[0],
        r#"a turn of script "a" failed, and was undone: told to fail (entities::script::Script, on Do)"#
    );
}

#[test]
fn a_timer_that_fails_is_used_up() {
    let mut rig = Rig::scripts(None);
    rig.run("a", [After(5, vec![Add(1), Fail]), After(5, vec![Add(2)]), Every(7, vec![Fail])])
        .unwrap();
    [5, 2, 7].into_iter().for_each(|time| rig.wait(time));
    assert_eq!(rig.log("a"), [2]);
    assert_eq!(rig.dead(), [Msg::Do(vec![Add(1), Fail]), Msg::Do(vec![Fail]), Msg::Do(vec![Fail])]);
}

#[test]
fn mail_that_fails_is_used_up_and_the_next_arrives() {
    let mut rig = Rig::scripts(None);
    rig.run("a", [Mail("b".into(), vec![Add(1), Panic]), Mail("b".into(), vec![Add(2)])]).unwrap();
    assert_eq!(rig.log("b"), [2]);
}

#[test]
fn a_state_past_the_limit_fails_the_turn_that_made_it() {
    let mut rig = Rig::scripts(None);
    assert_eq!(rig.run("a", [Add(1), Fill(1_000_000)]), Ok(vec![1]));
    assert_eq!(rig.run("a", [Add(2), Fill(1 << 20)]), refused(EntityError::TurnFailed));
    assert!(rig.take_incidents().contains("and the limit is 1048576"));
    assert_eq!(rig.log("a"), [1]);
}

#[test]
fn work_outside_invoke_is_refused_with_the_remedy() {
    let mut rig = Rig::scripts(None);
    assert_eq!(rig.run("a", [StartJob]), refused(EntityError::TurnFailed));
    assert!(rig.take_incidents().contains("only under `invoke`"));
}

#[test]
fn a_creation_that_panics_fails_its_message_alone() {
    let create = |key: &str| {
        assert_ne!(key, "bad");
        crate::script::Script::default()
    };
    let mut rig = Rig::new(None, |host| host.add_kind(xactor::EntityKind::actor(create)));
    assert_eq!(rig.run("bad", []), refused(EntityError::TurnFailed));
    assert_eq!(rig.log("good"), [0; 0]);
}

#[test]
fn a_stop_from_outside_leaves_an_entity_alone() {
    let mut rig = Rig::scripts(None);
    let address = rig.host.scheduler().next_address();
    rig.run("a", [Add(1)]).unwrap();
    assert_eq!(rig.host.stop(address), Ok(vec![]));
    assert_eq!(rig.log("a"), [1]);
}
