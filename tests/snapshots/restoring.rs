//! A restored machine goes on as the first would have.

use serde_json::{Value, from_str, from_value, to_string, to_value};

use crate::versions::*;

fn goes_on(mut order: Machine<Order>) {
    assert_eq!((order.next_deadline(), order.held()), (Some(0), 1));
    order.advance(5000).unwrap();
    assert_eq!(order.next_deadline(), Some(5020));
    order.advance(5059).unwrap();
    let tries = |order: &Machine<Order>| order.state_data().paying().unwrap().data().tries;
    assert_eq!((order.data().ticks, tries(&order)), (2, 0));
    order.advance(5060).unwrap();
    assert_eq!(tries(&order), 1);
    order.dispatch(Pause).unwrap();
    order.dispatch(Go).unwrap();
    assert!(order.states().eq([OrderState::Settled, OrderState::Sent]));
    assert_eq!(order.state_data().open().unwrap(), &[1, 0, 2]);
}

#[test]
fn format_1_loads_and_is_still_what_is_written() {
    assert_eq!(to_value(paused_once()).unwrap(), from_str::<Value>(FORMAT_1).unwrap());
    goes_on(from_str(FORMAT_1).unwrap());
}

#[test]
fn other_formats_and_other_orders_of_fields_work() {
    goes_on(from_value(to_value(paused_once()).unwrap()).unwrap());
    goes_on(rmp_serde::from_slice(&rmp_serde::to_vec(&paused_once()).unwrap()).unwrap());
    goes_on(postcard::from_bytes(&postcard::to_vec(&paused_once()).unwrap()).unwrap());
}

#[test]
fn a_restored_machine_is_saved_as_it_was() {
    for order in [paused_once(), Machine::new(Order::default()).with_held_limit(3)] {
        let saved = to_string(&order).unwrap();
        assert_eq!(to_string(&from_str::<Machine<Order>>(&saved).unwrap()).unwrap(), saved);
    }
}

#[test]
fn an_actor_is_saved_with_its_held_messages_and_the_time_that_is_left() {
    let mut system = Scheduler::<Msg>::default();
    system.advance(700);
    let order = system.spawn(from_str::<Machine<Order>>(FORMAT_1).unwrap());
    system.send(order, Add { cents: 3 }).unwrap();
    system.run_until_idle();
    system.advance(715);
    let saved = to_string(system.logic::<Machine<Order>>(order).unwrap()).unwrap();

    let mut system = Scheduler::<Msg>::default();
    let order = system.spawn(from_str::<Machine<Order>>(&saved).unwrap());
    assert_eq!(system.next_deadline(), Some(5));
    system.send(order, Go).unwrap();
    system.run_until_idle();
    assert_eq!(
        system.logic::<Machine<Order>>(order).unwrap().state_data().open().unwrap(),
        &[1, 0, 2, 3]
    );
}

#[test]
fn a_machine_that_failed_in_a_step_is_not_saved() {
    let mut order = paused_once().with_held_limit(1);
    order.dispatch(Add { cents: 0 }).unwrap_err();
    assert!(to_string(&order).unwrap_err().to_string().contains("has failed"));
}

version!(Fragile {
    states! { initial Shut, Open }
    transitions! {
        Shut + Add / defer,
        Shut + Go => Open,
        Open + Add / note(event.cents),
        _ + Pause / fail,
    }

    fn fail() -> Handled {
        Err("broken".into())
    }
});

#[test]
fn a_snapshots_held_message_is_handled_once_however_often_it_is_restarted() {
    use xactor::{Name, Restart, Strategy, Supervisor};
    let mut first = Machine::new(Fragile::default());
    first.dispatch(Add { cents: 1 }).unwrap();
    let (mut system, name) = (Scheduler::<Msg>::default(), Name::new());
    let restore = move || carried::<Machine<Fragile>>(&first);
    system.spawn(Supervisor::new(Strategy::OneForOne).named_child(
        &name,
        Restart::OnFailure,
        restore,
    ));
    system.send(&name, Add { cents: 2 }).unwrap();
    (0..2).for_each(|_| system.send(&name, Pause).unwrap());
    system.send(&name, Go).unwrap();
    system.run_until(500);
    assert_eq!(system.logic::<Fragile>(name.get().unwrap()).unwrap().0, [1, 2]);
}

struct Keeper(Machine<Payment>);

#[actor(message = Msg)]
impl Keeper {
    #[start]
    fn begin(&mut self, turn: &mut Turn<Msg>) -> Handled {
        ActorLogic::start(&mut self.0, turn)
    }
}

#[test]
fn a_kept_machine_is_saved_with_the_time_that_it_is_told() {
    let mut system = Scheduler::<Msg>::default();
    let keeper = system.spawn(Keeper(Machine::default()));
    system.run_until(90);
    let payment = &system.logic::<Keeper>(keeper).unwrap().0;
    payment.note_time(system.now());
    let mut restored: Machine<Payment> = carried(payment);
    restored.advance(0).unwrap();
    assert_eq!(restored.next_deadline(), Some(10));
}
