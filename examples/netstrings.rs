//! A parser of netstrings (`5:hello,`) that runs alone, on bytes that it only borrows. It does no
//! I/O and copies nothing, however the input is cut into chunks.

use xactor::prelude::*;

use self::input::{Byte, Bytes, End};

/// A sender cannot make the receiver wait for more than this.
const MAX_LENGTH: usize = 1 << 20;

#[derive(Message)]
enum Input<'a> {
    Byte(u8),
    Bytes(&'a [u8]),
    End,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("unexpected {0:?}")]
    Unexpected(char),
    #[error("a string is longer than {MAX_LENGTH} bytes")]
    TooLong,
    #[error("the input ends inside a string")]
    Truncated,
    #[error(transparent)]
    Chart(#[from] xactor::Error),
}

/// Receives each string in pieces.
pub(crate) trait Sink {
    fn piece(&mut self, bytes: &[u8]);
    fn complete(&mut self);
}

#[derive(Default)]
pub(crate) struct Parser {
    /// How many bytes of the current string are still to come.
    missing: usize,
}

#[state_machine(message = Input<'_>, context = S, error = Malformed)]
impl<S: Sink> Parser {
    states! { initial Between, Length, Body, Comma }

    transitions! {
        Between | Length + Byte [is_digit] / add_digit  => Length,
        Length           + Byte [is_colon]              => Body,
        Body             + Bytes / pass_on,
        Body             + always [is_complete]         => Comma,
        Comma            + Byte [is_comma] / complete   => Between,
        Between          + End   / ignore,
        _                + Byte  / unexpected,
        _                + End   / truncated,
    }

    fn is_digit(byte: &Byte) -> bool {
        byte.0.is_ascii_digit()
    }

    fn is_colon(byte: &Byte) -> bool {
        byte.0 == b':'
    }

    fn is_comma(byte: &Byte) -> bool {
        byte.0 == b','
    }

    fn is_complete(&self) -> bool {
        self.missing == 0
    }

    fn add_digit(&mut self, digit: Byte) -> Result<(), Malformed> {
        self.missing = self.missing * 10 + usize::from(digit.0 - b'0');
        if self.missing > MAX_LENGTH { Err(Malformed::TooLong) } else { Ok(()) }
    }

    fn pass_on(&mut self, bytes: Bytes<'_>, sink: &mut S) {
        self.missing -= bytes.0.len();
        sink.piece(bytes.0);
    }

    fn complete(sink: &mut S) {
        sink.complete();
    }

    fn unexpected(byte: Byte) -> Result<(), Malformed> {
        Err(Malformed::Unexpected(byte.0.into()))
    }

    fn truncated() -> Result<(), Malformed> {
        Err(Malformed::Truncated)
    }
}

pub(crate) fn parse<'a>(
    chunks: impl IntoIterator<Item = &'a [u8]>,
    sink: &mut impl Sink,
) -> Result<(), Malformed> {
    let mut parser = Machine::new(Parser::default());
    for mut chunk in chunks {
        while let [first, ..] = *chunk {
            let (input, used) = if parser.is_in(ParserState::Body) {
                let used = parser.data().missing.min(chunk.len());
                (Input::Bytes(&chunk[..used]), used)
            } else {
                (Input::Byte(first), 1)
            };
            parser.dispatch_with(sink, input)?;
            chunk = &chunk[used..];
        }
    }
    parser.dispatch_with(sink, End).map(drop)
}

/// Puts each string on a line.
impl Sink for Vec<u8> {
    fn piece(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    fn complete(&mut self) {
        self.push(b'\n');
    }
}

fn main() -> Result<(), Malformed> {
    let mut lines = Vec::new();
    parse(b"5:hello,12:hello, world,".chunks(7), &mut lines)?;
    print!("{}", String::from_utf8_lossy(&lines));
    Ok(())
}
