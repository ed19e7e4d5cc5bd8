//! Reading a recording's lines, one at a time.

use std::io::{self, BufRead, Read};

use super::ReplayError;
use crate::json;

/// A first line that is longer is no header.
const LONGEST_HEADER: u64 = 16 << 20;

pub struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    /// Of the line that was read last, from 1.
    pub number: usize,
    text: Vec<u8>,
}

impl<'a> Lines<'a> {
    pub fn new(input: Box<dyn BufRead + 'a>) -> Self {
        Self { input, number: 0, text: Vec::new() }
    }

    /// Gives the next line that is not blank to `parse`. Half a last line counts as none.
    pub fn next<T>(
        &mut self,
        parse: impl FnOnce(&[u8]) -> serde_json::Result<T>,
    ) -> Result<Option<T>, ReplayError> {
        if !self.advance()? {
            return Ok(None);
        }
        let (line, text) = (self.number, self.text());
        let error = match parse(text) {
            Ok(parsed) => return Ok(Some(parsed)),
            Err(error) => error.to_string(),
        };
        // Every line is one object or one string, so no part of one is whole JSON.
        let is_unfinished = matches!(text, [b'{' | b'"', ..])
            && json::parse::<serde::de::IgnoredAny>(text).is_err_and(|error| error.is_eof());
        if is_unfinished && !self.advance()? {
            return Ok(None);
        }
        // Without serde_json's own place, which is always line 1.
        let reason = error.rsplit_once(" at line ").map_or(&*error, |(reason, _)| reason).into();
        Err(ReplayError::BadLine { line, reason })
    }

    /// Checks that only blanks are left.
    pub fn end(&mut self) -> Result<(), ReplayError> {
        match self.advance()? {
            true => {
                Err(ReplayError::BadLine { line: self.number, reason: "it follows the end".into() })
            }
            false => Ok(()),
        }
    }

    fn advance(&mut self) -> io::Result<bool> {
        loop {
            let limit = if self.number == 0 { LONGEST_HEADER } else { u64::MAX };
            self.text.clear();
            if self.input.by_ref().take(limit).read_until(b'\n', &mut self.text)? == 0 {
                return Ok(false);
            }
            self.number += 1;
            if !self.text().is_empty() {
                return Ok(true);
            }
        }
    }

    fn text(&self) -> &[u8] {
        let text = self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text);
        // A power cut can leave zeros where the file's end should be.
        text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)].trim_ascii()
    }
}
