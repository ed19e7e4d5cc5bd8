//! The form of a frame: `xa`, the version, a header, records, and a CRC-32 of all that.
//!
//! The header and the records are postcard. A record of mail is followed by its message.
//!
//! Every later protocol can agree on this one. Nodes greet in this version, each frame says which is
//! the newest that its sender speaks, and what follows a greeting's header is passed over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Refusal;
use super::error::{LONGEST_NAME, check_name};
use crate::Status;

/// The version of the node-to-node protocol. Nodes refuse frames of any other.
pub const PROTOCOL_VERSION: u8 = 2;

pub const MAGIC: &[u8] = b"xa";

/// The most that a frame holds beside one message: two names, and numbers at their widest.
pub const OVERHEAD: usize = 2 * LONGEST_NAME + 192;

/// What a carrier takes to another node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// That node's name.
    pub to: Arc<str>,
    /// What to give to its [`receive`](super::Node::receive).
    pub bytes: Vec<u8>,
    /// A batch's first copy. If it is lost, another follows.
    #[cfg_attr(not(feature = "nats"), allow(dead_code, reason = "only that carrier asks"))]
    pub(super) is_first_copy: bool,
    /// If it is lost, nothing follows.
    #[cfg_attr(not(feature = "nats"), allow(dead_code, reason = "only that carrier asks"))]
    pub(super) is_farewell: bool,
}

/// One end of one link. A later end of the same node is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct End {
    pub incarnation: u64,
    /// Counts the links that the incarnation has opened.
    pub link: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Header<'a> {
    pub terms: Terms,
    pub from: &'a str,
    pub from_end: End,
    pub to: &'a str,
    /// `None` until the sender has heard from the receiver.
    pub to_end: Option<End>,
    pub receipt: Receipt,
    pub kind: Kind,
}

/// What a node has to know of another's build and settings.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub newest_version: u8,
    /// A checksum of its variants' names. Nodes that differ in it tell each other the names.
    pub fingerprint: u32,
    pub schema: u32,
    pub frame_bytes: u32,
    pub heartbeat: u32,
}

/// How far a node has come with the other's batches, which are numbered from 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    /// These need not be sent again.
    pub received: u64,
    /// These have reached their mailboxes, and make room for more.
    pub delivered: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// The header alone: a greeting, a receipt or a heartbeat.
    Bare,
    Batch {
        number: u64,
        resent: bool,
    },
    /// The sender has closed its end.
    Farewell,
}

/// An actor's or an execution's name on every node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    /// A checksum of the name of its node.
    pub node: u32,
    pub incarnation: u64,
    pub number: u64,
}

impl Identity {
    pub fn new(node: &str, incarnation: u64) -> Self {
        Self { node: crc32fast::hash(node.as_bytes()), incarnation, number: 0 }
    }

    /// The life of the node where it began.
    pub fn origin(self) -> (u32, u64) {
        (self.node, self.incarnation)
    }
}

/// The execution that pays, and what it has left.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Charge {
    pub execution: Identity,
    pub fuel: u32,
}

/// An actor, as the node that sends the frame sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Address {
    Mine(u64),
    Yours(u64),
    /// The sender's proxy for an actor of a third node.
    Relayed {
        number: u64,
        home: Identity,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Record<'a> {
    Mail(Mail),
    Export {
        name: &'a str,
        actor: u64,
    },
    /// Every name that the sender had exported when the nodes met has been told.
    Listed,
    Ended {
        actor: u64,
        status: Option<Status>,
        charge: Option<Charge>,
        /// Mail for it goes to whoever has its `Name`, until it is `Released`.
        is_named: bool,
    },
    /// No more mail will come for this actor of the receiver's.
    Released {
        actor: u64,
    },
    /// A request of the receiver's, as it came, which the sender will not begin as it is leaving.
    Returned(Mail, &'a [u8]),
    /// The name of the sender's next variant.
    Variant(&'a str),
    /// A request of the receiver's will have no answer.
    Failed {
        request: u64,
        /// A `NoAnswer` by its names, since releases differ in those.
        why: &'a [u8],
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mail {
    pub to: u64,
    pub from: Option<Address>,
    /// Its sender is a request, which has to be told if it fails.
    pub is_request: bool,
    /// `None` under the default budgets.
    pub charge: Option<Charge>,
    /// The length of the message that follows.
    pub bytes: usize,
}

/// A record as it is written. Most mail differs little from the last in its batch.
#[derive(Serialize, Deserialize)]
enum Written<'a> {
    /// The same receiver and sender, and no charge.
    Again {
        bytes: usize,
    },
    /// The same receiver and sender, and an execution of the same origin, so many numbers on.
    ChargedAgain {
        step: i64,
        fuel: u32,
        bytes: usize,
    },
    InFull(#[serde(borrow)] Record<'a>),
}

/// The tag of [`Written::Again`], which is written and read on its own, as most mail has it.
const AGAIN: u8 = 0;

impl Mail {
    /// Its short form, if it has one after `last`.
    #[inline]
    fn after(&self, last: &Self) -> Option<Written<'static>> {
        if (self.to, self.from, self.is_request) != (last.to, last.from, last.is_request) {
            return None;
        }
        let bytes = self.bytes;
        match (self.charge, last.charge) {
            (None, None) => Some(Written::Again { bytes }),
            (Some(Charge { execution, fuel }), Some(last))
                if execution.origin() == last.execution.origin() =>
            {
                let step = execution.number.wrapping_sub(last.execution.number) as i64;
                Some(Written::ChargedAgain { step, fuel, bytes })
            }
            _ => None,
        }
    }
}

/// Writes, or reads, the records of one batch in order.
#[derive(Default)]
pub struct Records {
    last: Option<Mail>,
}

impl Records {
    #[inline]
    pub fn write(&mut self, to: &mut Vec<u8>, record: &Record, message: &[u8]) {
        match record {
            Record::Mail(mail) => match self.last.as_ref().and_then(|last| mail.after(last)) {
                Some(Written::Again { bytes }) => append(to, &(AGAIN, bytes)),
                short => {
                    append(to, &short.unwrap_or(Written::InFull(*record)));
                    self.last = Some(*mail);
                }
            },
            _ => append(to, &Written::InFull(*record)),
        }
        to.extend_from_slice(message);
    }

    /// Takes the first record off `rest`, with its message if it is mail.
    #[inline(always)]
    pub fn take<'a>(&mut self, rest: &mut &'a [u8]) -> Result<(Record<'a>, &'a [u8]), Refusal> {
        const UNREADABLE: Refusal = Refusal::Malformed("a record cannot be read");
        let read = match rest.split_first() {
            Some((&AGAIN, after)) => postcard::take_from_bytes(after)
                .map(|(bytes, after)| (Written::Again { bytes }, after)),
            _ => postcard::take_from_bytes(rest),
        };
        let (written, after) = read.map_err(|_| UNREADABLE)?;
        let mail = match written {
            Written::Again { bytes } => Mail { bytes, ..self.last.ok_or(UNREADABLE)? },
            Written::ChargedAgain { step, fuel, bytes } => {
                let last = self.last.ok_or(UNREADABLE)?;
                let mut execution = last.charge.ok_or(UNREADABLE)?.execution;
                execution.number = execution.number.wrapping_add_signed(step);
                Mail { charge: Some(Charge { execution, fuel }), bytes, ..last }
            }
            Written::InFull(Record::Mail(mail)) => mail,
            Written::InFull(record) => {
                *rest = after;
                return Ok((record, &[]));
            }
        };
        let (message, after) = after.split_at_checked(mail.bytes).ok_or(UNREADABLE)?;
        (*rest, self.last) = (after, Some(mail));
        Ok((Record::Mail(mail), message))
    }
}

#[inline(always)]
pub fn append(to: &mut Vec<u8>, value: &impl Serialize) {
    postcard::to_extend(value, &mut Pushing(to)).expect("a vector has room");
}

/// Postcard writes a byte or two at a time, for which a push is quicker than a copy.
struct Pushing<'a>(&'a mut Vec<u8>);

impl Extend<u8> for Pushing<'_> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        bytes.into_iter().for_each(|byte| self.0.push(byte));
    }
}

pub fn seal(to: Arc<str>, header: &Header, records: &[u8]) -> Frame {
    let mut frame = Vec::with_capacity(records.len() + OVERHEAD);
    frame.extend(MAGIC);
    frame.push(PROTOCOL_VERSION);
    append(&mut frame, header);
    frame.extend(records);
    frame.extend(crc32fast::hash(&frame).to_le_bytes());
    let is_first_copy = matches!(header.kind, Kind::Batch { resent: false, .. });
    Frame { to, bytes: frame, is_first_copy, is_farewell: header.kind == Kind::Farewell }
}

/// Gives the header, and the bytes of the records.
pub fn open(frame: &[u8], limit: usize) -> Result<(Header<'_>, &[u8]), Refusal> {
    const SHORT: Refusal = Refusal::Malformed("it is cut short");
    if frame.len() > limit {
        return Err(Refusal::TooLarge { bytes: frame.len(), limit });
    }
    let rest = frame.strip_prefix(MAGIC).ok_or(Refusal::Malformed("it is not xactor's"))?;
    let (&version, rest) = rest.split_first().ok_or(SHORT)?;
    if version != PROTOCOL_VERSION {
        return Err(Refusal::Version(version));
    }
    let (content, checksum) = rest.split_last_chunk().ok_or(SHORT)?;
    if crc32fast::hash(&frame[..frame.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
        return Err(Refusal::Malformed("its checksum is wrong"));
    }
    let (header, records) = postcard::take_from_bytes::<Header>(content)
        .map_err(|_| Refusal::Malformed("its header cannot be read"))?;
    check_name(header.from)
        .and(check_name(header.to))
        .map_err(|_| Refusal::Malformed("a node's name is not valid"))?;
    Ok((header, records))
}
