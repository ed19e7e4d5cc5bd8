//! Naming one run, so that it can be asked for again.

use std::{env, fmt};

use super::choice::{Path, Source};

const SEED: &str = "XACTOR_SEED";
const CHOICES: &str = "XACTOR_CHOICES";

/// It displays as the variable that asks for it.
#[derive(Clone, Debug)]
pub enum Origin {
    Seed(u64),
    Path(Path),
}

impl Origin {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Seed(seed) => Source::Seed(*seed),
            Self::Path(path) => Source::Path(path),
        }
    }
}

pub fn wanted_seed() -> Option<u64> {
    read(SEED, "a whole number, such as 17", |text| text.parse().ok())
}

pub fn wanted_path() -> Option<Path> {
    read(CHOICES, "as a failure printed it, such as 3:1,7:2", |text| {
        let deviations = text.split(',').filter(|&deviation| deviation != "calm");
        deviations
            .map(|deviation| {
                let (place, answer) = deviation.split_once(':')?;
                place.parse().ok().zip(answer.parse().ok())
            })
            .collect()
    })
}

fn read<T>(variable: &str, form: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let value = env::var_os(variable).filter(|value| !value.is_empty())?;
    let parsed = value.to_str().and_then(|text| parse(text.trim()));
    Some(parsed.unwrap_or_else(|| panic!("{variable} is {value:?}, and must be {form}")))
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seed(seed) => write!(f, "{SEED}={seed}"),
            Self::Path(path) if path.is_empty() => write!(f, "{CHOICES}=calm"),
            Self::Path(path) => {
                let deviations = path.iter().map(|(place, answer)| format!("{place}:{answer}"));
                write!(f, "{CHOICES}={}", Vec::from_iter(deviations).join(","))
            }
        }
    }
}
