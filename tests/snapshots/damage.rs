//! Snapshots that are cut short, edited, or of something else.

use serde_json::{Value, from_str, from_value, json};

use crate::order::*;

#[test]
fn each_misfit_is_refused_with_its_cause() {
    let cases = [
        ("/format", json!(2), "has format 2"),
        ("/states", json!(["Paying", "Lost"]), "there is no state `Lost`"),
        ("/states", json!(["Paying", "Where"]), "there is no state `Where`"),
        (
            "/states",
            json!(["Paying", "Cart", "Halted"]),
            "`Paying` and `Cart` cannot be active together",
        ),
        ("/states", json!(["Paying"]), "`Shipping` or one beside it has to be active"),
        ("/states", json!([]), "`Open` or one beside it has to be active"),
        ("/states", json!(["Cart", "Halted"]), "`Paying` has data, and is not active"),
        ("/started", json!(false), "has not started"),
        ("/state_data", json!({}), "`Open` is active, and its data is missing"),
        ("/state_data", json!({ "Cart": 1 }), "`Cart` has no place for the data"),
        ("/state_data/Open", json!("text"), "in the data of `Open`: invalid type"),
        ("/state_data/Paying/states", json!(["Open"]), "`Payment`: there is no state `Open`"),
        ("/histories/0/states", json!(["Halted"]), "`Where` is a history, and cannot restore"),
        ("/histories/0/history", json!("Gone"), "there is no history `Gone`"),
        ("/waits/0/status", json!("invoked"), "`every(30)` cannot stand"),
        ("/held/0/message", json!("Refund"), "unknown variant `Refund`"),
        ("", json!({ "ticks": 1 }), "missing field `format`"),
        ("", json!(7), "expected the snapshot of a machine"),
    ];
    for (place, value, cause) in cases {
        let mut snapshot: Value = from_str(FORMAT_1).unwrap();
        *snapshot.pointer_mut(place).unwrap() = value;
        let error = from_value::<Machine<Order>>(snapshot).unwrap_err().to_string();
        assert!(error.contains(cause), "{place}: {error}");
    }
}

#[test]
fn a_snapshot_that_is_cut_short_is_refused() {
    let whole = FORMAT_1.trim_end();
    assert!((0..whole.len()).all(|end| from_str::<Machine<Order>>(&whole[..end]).is_err()));
}

fn places(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(key, it)| places(it, format!("{at}/{key}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| places(it, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

#[test]
fn whatever_loads_after_random_edits_can_run_and_be_saved_again() {
    let (original, mut all): (Value, _) = (from_str(FORMAT_1).unwrap(), Vec::new());
    places(&original, String::new(), &mut all);
    let mut values =
        Vec::from_iter(all.iter().map(|place| original.pointer(place).unwrap().clone()));
    values.extend(OrderState::ALL.map(|state| json!(state.name())));
    values.extend([json!(u64::MAX), json!(0), json!([]), json!(false), json!("Paid")]);
    let mut loaded = 0;
    for seed in 0..10_000 {
        let (mut random, mut snapshot) = (fastrand::Rng::with_seed(seed), original.clone());
        for _ in 0..random.usize(1..=2) {
            if let Some(old) = snapshot.pointer_mut(random.choice(&all).unwrap()) {
                *old = random.choice(&values).unwrap().clone();
            }
        }
        let Ok(mut order) = from_value::<Machine<Order>>(snapshot) else { continue };
        loaded += 1;
        for (now, event) in [(9, Msg::Pause), (200, Msg::Go), (u64::MAX, Msg::Add { cents: 1 })] {
            order.advance(now).unwrap();
            order.dispatch(event).unwrap();
            assert_eq!(order.states().count(), 2, "seed {seed}");
        }
        from_value::<Machine<Order>>(serde_json::to_value(order).unwrap()).unwrap();
    }
    assert!(loaded > 300, "only {loaded} loaded");
}
