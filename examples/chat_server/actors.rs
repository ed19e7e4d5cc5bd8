//! The chat itself. Nothing here does I/O.

use std::sync::Arc;
use std::time::Duration;

use xactor::Topic;
use xactor::prelude::*;

pub use self::msg::*;
use crate::socket::Transit;

#[derive(Message)]
pub enum Msg {
    /// A client sent a line.
    Heard {
        text: String,
        transit: Transit,
    },
    HungUp,
    #[message(reply = Joined)]
    Join {
        output: ActorRef,
    },
    Joined,
    Say {
        except: ActorRef,
        line: Line,
    },
    Line(Line),
}

/// A line on its way to the clients.
#[derive(Clone)]
pub struct Line(pub Arc<(String, Transit)>);

pub struct Connection {
    pub room: ActorRef<Room>,
    /// What is sent here is written to the client.
    pub output: ActorRef,
    pub idle: Duration,
}

#[state_machine(message = Msg)]
impl Connection {
    states! { initial Nameless, Named(String) { initial Quiet }, final Gone }

    transitions! {
        Nameless         + Heard [is_name]  / take_name => Named,
        /// Entering `Quiet` again restarts its timeout.
        Named            + Heard            / say       => Quiet,
        Nameless | Quiet + after(self.idle)             => Gone,
        _                + HungUp                       => Gone,
    }

    fn is_name(heard: &Heard) -> bool {
        !heard.text.trim().is_empty()
    }

    fn take_name(heard: Heard) -> String {
        heard.text.trim().to_owned()
    }

    fn say(&self, named: &str, on: On<Heard>) -> xactor::Result<()> {
        let line = Line(Arc::new((format!("{named}: {}\n", on.event.text), on.event.transit)));
        on.turn.send(self.room, Say { except: self.output, line })
    }
}

#[derive(Default)]
pub struct Room {
    lines: Topic<Line>,
}

#[actor(message = Msg)]
impl Room {
    fn join(&mut self, on: On<Join>) -> Joined {
        self.lines.subscribe(on.turn, on.event.output);
        Joined
    }

    fn say(&mut self, on: On<Say>) -> xactor::Result<()> {
        self.lines.publish_except(on.turn, on.event.line, Some(on.event.except)).map(drop)
    }
}
