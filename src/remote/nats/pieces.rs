//! Frames that are too large for the server, in pieces.
//!
//! Its limit can change with a reconnection or a stream's settings, long after a frame was made.
//! A frame that loses a piece is lost, and the protocol sends it again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::remote::wire::{Identity, append};

const MAGIC: &[u8] = b"xp";

/// The magic and a label, at their widest.
const OVERHEAD: usize = 48;

/// Senders that died in the middle of a frame leave its pieces behind. All go at this number.
const MOST_PARTIAL_FRAMES: usize = 256;

#[derive(Serialize, Deserialize)]
struct Label {
    /// Its sender's life, and which of its frames.
    frame: Identity,
    offset: usize,
    is_last: bool,
}

/// Messages of at most `limit` bytes.
pub fn split(bytes: &[u8], frame: Identity, limit: usize) -> impl Iterator<Item = Vec<u8>> {
    let size = limit.saturating_sub(OVERHEAD).max(1);
    (0..).step_by(size).zip(bytes.chunks(size)).map(move |(offset, chunk)| {
        let mut piece = MAGIC.to_vec();
        append(&mut piece, &Label { frame, offset, is_last: offset + size >= bytes.len() });
        piece.extend(chunk);
        piece
    })
}

/// By sender: the number of its last frame in pieces, and what has come of it.
#[derive(Default)]
pub struct Joiner(BTreeMap<(u32, u64), (u64, Vec<u8>)>);

impl Joiner {
    /// The frame that this message is, or completes.
    pub fn take(&mut self, message: Vec<u8>) -> Option<Vec<u8>> {
        let piece = message.strip_prefix(MAGIC).and_then(|it| postcard::take_from_bytes(it).ok());
        let Some((Label { frame, offset, is_last }, chunk)) = piece else { return Some(message) };
        if self.0.len() > MOST_PARTIAL_FRAMES {
            self.0.clear();
        }
        let (number, bytes) = self.0.entry(frame.origin()).or_default();
        if frame.number > *number {
            (*number, *bytes) = (frame.number, Vec::new());
        }
        if (frame.number, offset) != (*number, bytes.len()) {
            return None;
        }
        bytes.extend(chunk);
        is_last.then(|| self.0.remove(&frame.origin()))?.map(|(_, bytes)| bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(node: &str, number: u64, bytes: &[u8]) -> Vec<Vec<u8>> {
        split(bytes, Identity { number, ..Identity::new(node, u64::MAX) }, 64).collect()
    }

    #[test]
    fn a_frame_of_any_length_comes_back_whole_though_pieces_are_repeated() {
        for length in 1..100 {
            let (frame, mut joiner) = (Vec::from_iter(0..length), Joiner::default());
            let pieces = pieces("a", u64::MAX, &frame);
            assert!(pieces.iter().all(|piece| piece.len() <= 64));
            let mut twice = pieces.into_iter().flat_map(|piece| [piece.clone(), piece]);
            assert_eq!(twice.find_map(|piece| joiner.take(piece)), Some(frame));
        }
    }

    #[test]
    fn a_lost_piece_loses_only_its_frame() {
        let (mut first, other) = (pieces("a", 1, &[1; 40]), pieces("b", 1, &[2; 40]));
        first.remove(1);
        let mixed = pieces("a", 2, &[3; 40]).into_iter().zip(other).flat_map(<[_; 2]>::from);
        let mut joiner = Joiner::default();
        let frames = first.into_iter().chain(mixed).filter_map(|piece| joiner.take(piece));
        assert_eq!(Vec::from_iter(frames), [[3; 40], [2; 40]]);
    }
}
