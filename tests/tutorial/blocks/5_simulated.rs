use seats::*;
use xactor::prelude::*;
use xactor::sim::Simulation;

fn two_buyers() -> Simulation<'static, Msg> {
    Simulation::one_node(|world| {
        let (node, seat) = world.node("theatre", |node| node.spawn(Machine::new(Seat)));
        for name in ["ada", "bob"] {
            let hold = world.ask(0..=900_000, node, seat, Hold { buyer: name.into() }, 5000);
            let pay = world.ask(0..=900_000, node, seat, Pay { buyer: name.into() }, 5000);
            world.at_end("whoever holds the seat and pays has it", move |view| {
                let is_granted = |ask| matches!(view.answer(ask), Some(Ok(Msg::Granted(true))));
                let machine = view.logic::<Machine<Seat>>(node, seat).unwrap();
                let has_it = machine.state_data().sold().is_some_and(|owner| owner == name);
                has_it || !(is_granted(hold) && is_granted(pay))
            });
        }
    })
}
