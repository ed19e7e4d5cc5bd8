//! A line on the terminal that says how a long search is doing.

use std::fmt::Arguments;
use std::io::{self, IsTerminal, Stderr, Write};
use std::time::{Duration, Instant};

/// A search that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(200);

/// It writes past the test harness's capture, and wipes its line when it is dropped.
pub struct Progress<W: Write = Stderr> {
    terminal: Option<W>,
    due: Instant,
    width: usize,
}

impl Progress {
    pub fn new() -> Self {
        let terminal = Some(io::stderr()).filter(IsTerminal::is_terminal);
        Self { terminal, due: Instant::now() + PATIENCE, width: 0 }
    }
}

impl<W: Write> Progress<W> {
    pub fn show(&mut self, state: Arguments) {
        if self.terminal.is_some() && Instant::now() >= self.due {
            self.due = Instant::now() + INTERVAL;
            self.draw(&format!("xactor: {state}"));
        }
    }

    fn draw(&mut self, line: &str) {
        let width = std::mem::replace(&mut self.width, line.len());
        if let Some(terminal) = &mut self.terminal {
            drop(terminal.write_all(format!("{line:width$}\r").as_bytes()));
        }
    }
}

impl<W: Write> Drop for Progress<W> {
    fn drop(&mut self) {
        if self.width > 0 {
            self.draw("");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_appears_when_it_is_due_and_is_wiped_at_the_end() {
        for (wait, expected) in [(0, "xactor: 7\r         \r"), (1_000_000, "")] {
            let (mut screen, due) = (Vec::new(), Instant::now() + Duration::from_secs(wait));
            Progress { terminal: Some(&mut screen), due, width: 0 }.show(format_args!("7"));
            assert_eq!(screen, expected.as_bytes());
        }
    }
}
