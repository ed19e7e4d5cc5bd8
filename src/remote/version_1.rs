//! Converting the frames of protocol 1, which recordings of release 0.1.0 hold.

use serde::Deserialize;

use super::wire::{
    self, Address, Charge, End, Header, Kind, MAGIC, Receipt, Record, Records, Terms,
};
use crate::Status;

#[derive(Deserialize)]
struct OldHeader<'a> {
    fingerprint: u32,
    from: &'a str,
    from_end: End,
    to: &'a str,
    to_end: Option<End>,
    receipt: Receipt,
    kind: Kind,
}

#[derive(Deserialize)]
enum Written<'a> {
    LikeTheLast { step: i64, fuel: u32, bytes: usize },
    InFull(#[serde(borrow)] OldRecord<'a>),
}

#[derive(Deserialize)]
enum OldRecord<'a> {
    Mail(OldMail),
    Export { name: &'a str, actor: u64 },
    Listed,
    Ended { actor: u64, status: Option<Status>, charge: Option<Charge> },
}

#[derive(Clone, Copy, Deserialize)]
struct OldMail {
    to: u64,
    from: Option<Address>,
    charge: Charge,
    bytes: usize,
}

/// What two nodes had to share.
pub fn fingerprint(schema: u32, variants: &[String]) -> u32 {
    crc32fast::hash(format!("{schema} {}", variants.join(" ")).as_bytes())
}

/// The node that sent a frame of protocol 1.
pub fn sender(frame: &[u8]) -> Option<&str> {
    Some(open(frame)?.0.from).filter(|name| super::error::check_name(name).is_ok())
}

fn open(frame: &[u8]) -> Option<(OldHeader<'_>, &[u8])> {
    let (content, checksum) = frame.split_last_chunk()?;
    let rest = content.strip_prefix(MAGIC)?.strip_prefix(&[1])?;
    let is_whole = crc32fast::hash(content) == u32::from_le_bytes(*checksum);
    postcard::take_from_bytes(rest).ok().filter(|_| is_whole)
}

/// The same frame, for a node with these terms whose fingerprint was this. `None` if it is damaged.
pub fn convert(frame: &[u8], own: Terms, fingerprint: u32) -> Option<Vec<u8>> {
    let (old, mut rest) = open(frame)?;
    let (mut writer, mut records, mut last) = (Records::default(), Vec::new(), None::<OldMail>);
    while let Ok((written, after)) = postcard::take_from_bytes(rest) {
        rest = after;
        let old = match written {
            Written::InFull(record) => record,
            Written::LikeTheLast { step, fuel, bytes } => {
                let mut execution = last?.charge.execution;
                execution.number = execution.number.wrapping_add_signed(step);
                OldRecord::Mail(OldMail { charge: Charge { execution, fuel }, bytes, ..last? })
            }
        };
        let mut message = &[][..];
        let record = match old {
            OldRecord::Mail(mail @ OldMail { to, from, charge, bytes }) => {
                (last, message) = (Some(mail), rest.split_off(..bytes)?);
                Record::Mail(wire::Mail {
                    to,
                    from,
                    is_request: false,
                    charge: Some(charge),
                    bytes,
                })
            }
            OldRecord::Export { name, actor } => Record::Export { name, actor },
            OldRecord::Listed => Record::Listed,
            OldRecord::Ended { actor, status, charge } => {
                Record::Ended { actor, status, charge, is_named: false }
            }
        };
        writer.write(&mut records, &record, message);
    }
    let OldHeader { from, from_end, to, to_end, receipt, kind, .. } = old;
    let schema = if old.fingerprint == fingerprint { own.schema } else { !own.schema };
    let header =
        Header { terms: Terms { schema, ..own }, from, from_end, to, to_end, receipt, kind };
    Some(wire::seal(to.into(), &header, &records).bytes)
}
