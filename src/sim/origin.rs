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
    /// Such as `Seed 3`.
    pub fn title(&self) -> String {
        match self {
            Self::Seed(seed) => format!("Seed {seed}"),
            Self::Path(_) => "Exhaustive search".into(),
        }
    }

    /// The shell command that asks for it, in this test or else in this program.
    pub fn command(&self, test: Option<&str>) -> String {
        let words = match test {
            Some(test) => {
                let package = env::var("CARGO_PKG_NAME").map(|name| format!("--package={name}"));
                let cargo = ["cargo", "test"].map(String::from).into_iter();
                Vec::from_iter(cargo.chain(package).chain([test.into()]))
            }
            None => env::args_os().map(|word| word.to_string_lossy().into()).collect(),
        };
        words.iter().fold(self.to_string(), |command, word| command + " " + &quoted(word))
    }

    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Seed(seed) => Source::Seed(*seed),
            Self::Path(path) => Source::Path(path),
        }
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_./:=,".contains(character);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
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
