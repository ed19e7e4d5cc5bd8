use actors::prelude::*;

#[derive(Message)]
#[message(crate = actors)]
enum Msg {
    Ring { times: u8 },
    Rung,
}

struct Bell;

#[actor(message = Msg, crate = actors)]
impl Bell {
    fn ring(&mut self, on: On<msg::Ring>) -> actors::Result<()> {
        let On { event, turn } = on;
        (0..event.times).try_for_each(|_| turn.reply(msg::Rung))
    }
}

struct Ringer(ActorRef<Bell>);

#[state_machine(message = Msg, crate = actors)]
impl Ringer {
    states! {
        initial parallel Busy { Ear { initial Listening(u8), final Heard, history Again }, Hand },
        final Gone,
    }
    transitions! {
        Hand      + entry     / ring,
        Hand      + msg::Ring / defer,
        Listening + msg::Rung / count,
        Listening + always [twice]   => Heard,
        Listening + after(5)         => Again,
        #[cfg(not(test))]
        Ear       + done             => Gone,
    }

    fn ring(&self, turn: &mut Turn<Msg>) -> actors::Result<()> {
        turn.send(self.0, msg::Ring { times: 2 })
    }

    fn count(listening: &mut u8) {
        *listening += 1;
    }

    fn twice(listening: &u8) -> bool {
        *listening == 2
    }
}

fn main() {
    let mut system = Scheduler::<Msg>::default();
    let bell = system.spawn(Bell);
    let ringer = system.spawn(Machine::new(Ringer(bell)));
    assert_eq!(system.run_until_idle(), 3);
    assert_eq!(system.status_of(ringer), Ok(Status::Stopped));
}
