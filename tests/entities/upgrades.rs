//! Records that this program did not write.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Entity, EntityError, EntityKind, EntityRef};

use crate::rig::{Disk, Rig, log, refused};
use crate::script::Op::*;
use crate::script::{self, Go, Log, Msg, Note, script};

/// The next version of `Script`, whose log has another name.
#[derive(Serialize, Deserialize)]
struct Journal {
    entries: Vec<u32>,
}

impl Entity for Journal {
    const KIND: &str = "script";
}

#[actor(message = Msg)]
impl Journal {
    fn show(&self, on: On<Go>) -> xactor::Result<()> {
        on.turn.reply(Log(self.entries.clone()))
    }

    fn note(&mut self, on: On<Note>) {
        self.entries.push(on.event.0);
    }
}

fn journals() -> EntityKind<Msg, Journal> {
    EntityKind::actor(|_| Journal { entries: Vec::new() })
}

fn with_one_record() -> Disk {
    let disk = Disk::default();
    Rig::scripts(Some(&disk)).run("a", [Add(1)]).unwrap();
    disk
}

#[test]
fn a_migration_runs_once_and_the_older_program_refuses_its_result() {
    let disk = with_one_record();
    for _ in 0..2 {
        let kind = journals().migration(|state| state["entries"] = state["log"].take());
        let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind));
        assert_eq!(rig.ask(EntityRef::<Journal>::new("a"), Go).map(log), Ok(vec![1]));
    }
    let migrated = disk.record("script", "a").unwrap();
    assert_eq!(migrated.version, 2);

    let mut rig = Rig::scripts(Some(&disk));
    assert_eq!((rig.run("a", []), rig.log("b")), (refused(EntityError::Unreadable), vec![]));
    let expected = r#"script "a" cannot be read: its record has version 2, and this program's kind has version 1"#;
    assert!(rig.take_incidents().starts_with(expected));
    assert_eq!(disk.record("script", "a"), Some(migrated));
}

#[test]
fn a_record_that_does_not_decode_is_left_and_can_be_deleted() {
    let disk = with_one_record();
    let (before, journal) = (disk.record("script", "a"), EntityRef::<Journal>::new("a"));
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(journals()));
    assert_eq!(rig.ask(journal.clone(), Go), refused(EntityError::Unreadable));
    assert!(
        rig.take_incidents().starts_with(r#"script "a" cannot be read: missing field `entries`"#)
    );
    assert_eq!(disk.record("script", "a"), before);

    let handle = rig.handle.clone();
    rig.finish(handle.delete(&journal)).unwrap();
    assert_eq!(rig.ask(journal, Go).map(log), Ok(vec![]));
}

#[test]
fn mail_for_an_entity_that_cannot_be_read_waits_for_a_program_that_can() {
    let disk = with_one_record();
    let newer = || script::kind().migration(|_| ());
    Rig::new(Some(&disk), |host| host.add_kind(newer())).log("a");

    let mut rig = Rig::scripts(Some(&disk));
    rig.run("b", [Mail("a".into(), vec![Add(2)])]).unwrap();
    assert_eq!(rig.ask(script("a"), Note(9)), refused(EntityError::Unreadable));
    drop(rig);

    assert_eq!(Rig::new(Some(&disk), |host| host.add_kind(newer())).log("a"), [1, 2]);
}
