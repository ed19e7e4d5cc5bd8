//! Timing several sides of one workload, taking turns.

use std::cell::{Cell, RefCell};
use std::env;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

const LAP: &str = "XACTOR_BENCH_LAP";

/// What the command line asked for.
pub struct Plan {
    tiny: bool,
    words: Vec<String>,
    /// Each row's name and ratio, to draw.
    pub ratios: RefCell<Vec<(String, f64)>>,
    races: Cell<usize>,
    /// The one lap that this process was started for.
    only_lap: Option<String>,
}

/// One run of one side.
pub struct Lap {
    pub time: Duration,
    /// Every side must arrive at the same.
    pub sum: u64,
}

/// Times `work`, which gives the sum.
pub fn lap(work: impl FnOnce() -> u64) -> Lap {
    let start = Instant::now();
    let sum = black_box(work());
    Lap { time: start.elapsed(), sum }
}

/// [`lap`], for a future.
pub async fn lap_async(work: impl Future<Output = u64>) -> Lap {
    let start = Instant::now();
    let sum = black_box(work.await);
    Lap { time: start.elapsed(), sum }
}

impl Plan {
    pub fn from_arguments(arguments: impl Iterator<Item = String>) -> Self {
        let (tiny, words): (Vec<_>, Vec<_>) = arguments.partition(|word| word == "--tiny");
        Self {
            tiny: !tiny.is_empty(),
            words,
            ratios: RefCell::default(),
            races: Cell::new(0),
            only_lap: env::var(LAP).ok(),
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| name.contains(word))
    }

    /// Whether this process is only here to run one lap for another.
    pub fn is_one_lap(&self) -> bool {
        self.only_lap.is_some()
    }

    /// A workload's size. The compiler cannot see through it.
    pub fn size<T>(&self, full: T, tiny: T) -> T {
        black_box(if self.tiny { tiny } else { full })
    }

    /// Each side's best time of seven, in nanoseconds for one of `operations`. A debug build is so
    /// slow that it takes one lap.
    ///
    /// Every lap has a process of its own. Otherwise what one side leaves in the allocator slows
    /// the other down, or spares it page faults.
    pub fn race(&self, operations: u64, sides: &[&dyn Fn() -> Lap]) -> Vec<f64> {
        let race = self.races.replace(self.races.get() + 1);
        let mut best = vec![Duration::MAX; sides.len()];
        let mut agreed = None;
        for _ in 0..if cfg!(debug_assertions) { 1 } else { self.size(7, 1) } {
            for (index, (side, best)) in sides.iter().zip(&mut best).enumerate() {
                let name = format!("{race}.{index}");
                let Lap { time, sum } = match &self.only_lap {
                    None => run_elsewhere(&name),
                    Some(only) if *only == name => run_here(side),
                    Some(_) => continue,
                };
                assert_eq!(sum, *agreed.get_or_insert(sum), "the sides did different work");
                *best = time.min(*best);
            }
        }
        best.iter().map(|time| time.as_secs_f64() * 1e9 / operations as f64).collect()
    }
}

fn run_elsewhere(lap: &str) -> Lap {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(env::args().skip(1)).env(LAP, lap).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let (nanoseconds, sum) = said.split_once(' ').filter(|_| output.status.success()).expect(&said);
    Lap { time: Duration::from_nanos(nanoseconds.parse().unwrap()), sum: sum.parse().unwrap() }
}

fn run_here(side: &dyn Fn() -> Lap) -> ! {
    let Lap { time, sum } = side();
    eprint!("{} {sum}", time.as_nanos());
    std::process::exit(0)
}
