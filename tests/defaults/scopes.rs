//! Closing a scope cancels all that an actor waits for in it.

use xactor::Timeout;

use crate::support::*;

#[test]
fn closing_a_scope_cancels_each_kind_of_entry_and_no_other_scopes() {
    let (mut system, children) = (system(), Log::new());
    let silent = system.spawn(does(|_, _| Ok(())));
    let (spawned, seen) = (children.clone(), Log::new());
    let log = seen.clone();
    let owner = system.spawn(does(move |turn, message| {
        match message {
            Msg::Job(scope) => turn.in_scope(scope.into(), |turn| {
                turn.wake_after(10, Answer(scope))?;
                turn.signal_after(10, Timeout(scope))?;
                turn.request(silent, Go, 20, move |_| Answer(scope + 10))?;
                turn.watch(silent)?;
                spawned.push(turn.spawn_coupled(Server::default())?);
                Ok::<(), Error>(())
            })?,
            Msg::Go => turn.close_scope(1),
            other => seen.push(other),
        }
        Ok(())
    }));
    [Msg::Job(1), Msg::Job(2), Msg::Go]
        .into_iter()
        .for_each(|message| system.send(owner, message).unwrap());
    system.run_until_idle();
    assert_eq!(system.pending_timers(), 3);
    let statuses = Vec::from_iter(children.take().into_iter().map(|it| system.status_of(it)));
    assert_eq!(statuses, [Ok(Status::Stopped), Ok(Status::Active)]);
    system.run_until(100);
    assert_eq!(log.take(), [Msg::Answer(2), Msg::Answer(12)]);
}

#[test]
fn an_answer_that_is_already_in_the_mailbox_is_void_once_its_scope_is_closed() {
    let mut system = system();
    let server = system.spawn(Server::default());
    let asker = system.spawn(does(move |turn, message| {
        match message {
            Msg::Job(job) => turn.in_scope(0, |turn| turn.request(server, Job(job), 9, Failed))?,
            Msg::Go => turn.close_scope(0),
            _ => return Err("a stale outcome".into()),
        }
        Ok(())
    }));
    system.send(asker, Job(1)).unwrap();
    system.run_one(&mut ());
    system.send(asker, Go).unwrap();
    assert!(system.run_one(&mut ()) && system.waiting() == 2, "the answer waits behind `Go`");
    system.run_until(100);
    assert_eq!(system.status_of(asker), Ok(Status::Active));
    assert_eq!(dead_letters(&mut system), [(Msg::Answer(1), Undelivered::Cancelled)]);
}
