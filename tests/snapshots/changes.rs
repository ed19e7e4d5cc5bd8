//! A snapshot in a later version of its chart.

use crate::versions::*;

#[derive(Debug, Serialize, Deserialize)]
struct Later {
    ticks: u32,
}

#[state_machine(message = Msg, serde)]
impl Later {
    states! {
        Draft,
        initial Live {
            initial parallel Open(Vec<u32>) {
                Review { initial Unseen, Seen },
                Shipping {
                    #[serde(alias = "Halted")]
                    Stopped { initial Briefly, ForLong },
                    initial Moving { deep history Where, Sent, initial Packing },
                },
                Money { Settled, chart Paying(Payment), initial Cart },
            },
        },
    }
    transitions! {
        Live + after(1000) => Draft,
        Unseen + Pause => Seen,
        Briefly + after(7) => ForLong,
        Stopped + Pause => Where,
        Moving + Pause => Stopped,
        Packing + Go => Sent,
        Paying + done => Settled,
        Cart + Go => Paying,
        Open + after( 5 ) / { unreachable!("it had fired") },
    }
}

#[test]
fn states_and_rows_can_be_added_renamed_and_reordered() {
    use LaterState::{Briefly, Draft, ForLong, Paying, Seen, Sent, Unseen};
    let mut order: Machine<Later> = serde_json::from_str(FORMAT_1).unwrap();
    assert!(order.states().eq([Unseen, Briefly, Paying]));
    // The ticker is gone, and the new timeouts count from here.
    order.advance(500).unwrap();
    assert_eq!(order.next_deadline(), Some(507));
    order.advance(507).unwrap();
    assert_eq!((order.is_in(ForLong), order.next_deadline()), (true, Some(560)));
    order.dispatch(Pause).unwrap();
    assert!(order.states().eq([Seen, Sent, Paying]));
    order.advance(1500).unwrap();
    assert!(order.is_in(Draft));
}

version!(Old {
    states! { initial Open }
    transitions! { Open + after(30) / note(1), Open + after(1000) / note(2) }
});

version!(Added {
    states! { initial Open }
    transitions! {
        Open + after(30) / note(3),
        Open + after(30) / note(1),
        Open + after(1_000u64) / note(4),
    }
});

#[test]
fn a_timeout_stays_with_its_row_however_its_delay_is_spelled() {
    let mut old = Machine::new(Old::default());
    old.start().unwrap();
    old.advance(40).unwrap();
    let mut added: Machine<Added> = carried(&old);
    added.advance(0).unwrap();
    added.advance(30).unwrap();
    assert_eq!((&added.data().0[..], added.next_deadline()), (&[1, 3][..], Some(960)));
}

#[test]
fn a_removed_row_takes_its_timeout_along() {
    let mut old = Machine::new(Old::default());
    old.start().unwrap();
    old.advance(40).unwrap();
    let mut added: Machine<Added> = carried(&old);
    added.advance(0).unwrap();
    let mut back: Machine<Old> = carried(&added);
    back.advance(0).unwrap();
    assert_eq!(back.next_deadline(), Some(960));
}

macro_rules! worker {
    ($name:ident, $work:ident) => {
        version!($name {
            states! { initial Open }
            transitions! { Open + entry [{ !self.0.is_empty() }] / invoke($work) }

            fn $work(&self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
                turn.wake_after(5, Go)
            }
        });
    };
}
worker!(Paying, pay);
worker!(Charging, charge);

#[test]
fn a_renamed_invoke_is_a_new_one_whether_or_not_it_had_begun() {
    for (notes, timers) in [(vec![], 0), (vec![1], 1)] {
        let (mut old, mut new) = (Scheduler::<Msg>::default(), Scheduler::<Msg>::default());
        let actor = old.spawn(Machine::new(Paying(notes)));
        new.spawn(carried::<Machine<Charging>>(old.logic::<Machine<Paying>>(actor).unwrap()));
        assert_eq!(new.pending_timers(), timers);
    }
}
