//! A media player: nesting, regions, history, timeouts and state data.
//!
//! `cargo run --example media_player -- mermaid` prints its diagram, as does `graphviz`.

use xactor::Chart;
use xactor::prelude::*;

use self::button::{Eject, HangUp, Load, Pause, Power, Ring};

#[derive(Message)]
enum Button {
    Power,
    Load { title: &'static str, seconds: u32 },
    Pause,
    Eject,
    Ring,
    HangUp,
}

/// It exists only while the player is `Loaded`, so no method has to ask whether there is one.
struct Track {
    title: &'static str,
    seconds_left: u32,
}

/// What the player shows.
type Screen = Vec<String>;

struct Player {
    dim_after: u64,
}

#[state_machine(message = Button, context = Screen)]
impl Player {
    states! {
        initial Off,
        parallel On {
            Deck {
                initial Empty,
                Loaded(Track) {
                    initial Active { initial Playing, Paused, history AsBefore },
                    Interrupted,
                    final Finished,
                },
            },
            Light { initial Bright, Dim },
        },
    }

    transitions! {
        Off         + Power                         => On,
        On          + Power                         => Off,
        Empty       + Load / insert                 => Loaded,
        /// A second track waits for the first.
        Loaded      + Load / defer,
        Loaded      + Eject | done / put_away       => Empty,
        Playing     + after(1000) / play            => Playing,
        Playing     + always [is_over]              => Finished,
        Playing     + Pause                         => Paused,
        Paused      + Pause                         => Playing,
        Active      + Ring                          => Interrupted,
        Interrupted + HangUp                        => AsBefore,
        Bright      + after(self.dim_after) / dim   => Dim,
        Light       + Load | Pause | Eject          => Bright,
    }

    fn insert(load: Load, screen: &mut Screen) -> Track {
        screen.push(format!("loaded {}", load.title));
        Track { title: load.title, seconds_left: load.seconds }
    }

    fn play(loaded: &mut Track, screen: &mut Screen) {
        loaded.seconds_left -= 1;
        screen.push(format!("{}: {} s left", loaded.title, loaded.seconds_left));
    }

    fn is_over(loaded: &Track) -> bool {
        loaded.seconds_left == 0
    }

    fn put_away(loaded: Track, screen: &mut Screen) {
        screen.push(format!("put away {}", loaded.title));
    }

    fn dim(screen: &mut Screen) {
        screen.push("the light dims".into());
    }
}

/// Presses some buttons, and gives what the screen showed.
pub(crate) fn demonstrate() -> xactor::Result<Screen> {
    let (mut player, mut screen) = (Machine::new(Player { dim_after: 1500 }), Screen::new());
    let presses = [
        (0, Button::Power),
        (0, Button::Load { title: "Overture", seconds: 2 }),
        (100, Button::Load { title: "Finale", seconds: 60 }),
        (3200, Button::Pause),
        (4000, Button::Ring),
        (6000, Button::HangUp),
        (7000, Button::Eject),
        (7000, Button::Power),
    ];
    for (now, button) in presses {
        while let Some(deadline) = player.next_deadline().filter(|&deadline| deadline <= now) {
            player.advance_with(&mut screen, deadline)?;
        }
        player.advance_with(&mut screen, now)?;
        let name = Button::NAMES[button.index()];
        player.dispatch_with(&mut screen, button)?;
        screen.push(format!("{name} at {now} => {:?}", Vec::from_iter(player.states())));
    }
    Ok(screen)
}

pub(crate) fn diagram(format: &str) -> Option<String> {
    match format {
        "mermaid" => Some(Player::INFO.mermaid()),
        "graphviz" => Some(Player::INFO.graphviz()),
        _ => None,
    }
}

fn main() -> Handled {
    match std::env::args().nth(1) {
        Some(format) => print!("{}", diagram(&format).ok_or("ask for `mermaid` or `graphviz`")?),
        None => demonstrate()?.iter().for_each(|line| println!("{line}")),
    }
    Ok(())
}
