//! Async charts pass the lints wherever their rows wait.

use core::task::{Context, Waker};

use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Go,
}

struct InRow(u8);

#[state_machine(message = Msg)]
impl InRow {
    states! { initial Off, Running { initial Busy, final Over } }
    transitions! {
        Off     + msg::Go / count           => Running,
        Busy    + after(5)                  => Over,
        Busy    + always [{ self.0 == 2 }]  => Over,
        Running + done                      => Off,
    }

    async fn count(&mut self) {
        self.0 += core::future::ready(1).await;
    }
}

struct OnEntry(u8);

#[state_machine(message = Msg)]
impl OnEntry {
    states! { initial Off }
    transitions! { Off + entry / count, Off + msg::Go / ignore }

    async fn count(&mut self) {
        self.0 += core::future::ready(1).await;
    }
}

#[test]
fn a_step_waits_only_for_its_actions() {
    let (mut in_row, mut on_entry) = (Machine::new(InRow(0)), Machine::new(OnEntry(0)));
    let calls = core::pin::pin!(async {
        assert_eq!(in_row.dispatch(msg::Go).await, Ok(true));
        assert_eq!(on_entry.dispatch(msg::Go).await, Ok(true));
        assert_eq!((in_row.data().0, on_entry.data().0), (1, 1));
    });
    assert!(calls.poll(&mut Context::from_waker(Waker::noop())).is_ready());
}
