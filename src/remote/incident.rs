//! What a node reports.

use super::wire::PROTOCOL_VERSION;
use crate::ActorRef;
use crate::wording::counted;

/// Something that a node's owner should hear of.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NodeIncident {
    /// A frame, or one message in it, was not accepted. The node goes on.
    #[error("refused input from {}: {why}", .node.as_deref().unwrap_or("an unknown node"))]
    Refused {
        /// The sender, if the frame could be read that far.
        node: Option<String>,
        /// What was wrong.
        why: Refusal,
    },
    /// A message could not be encoded, or is too large for a frame. It is a dead letter.
    #[error("`{variant}` was not sent to node `{node}`: {why}")]
    Unsendable {
        /// Where it was going.
        node: String,
        /// Which message.
        variant: &'static str,
        /// What was wrong.
        why: String,
    },
    /// The buffer for a node was full, so a proxy has failed and its mail is dead letters.
    #[error(
        "the buffer for node `{node}` is full, so proxy {proxy} failed and dropped {}",
        messages(*.dropped)
    )]
    Overflow {
        /// Where the mail was going.
        node: String,
        /// Its address here. Later mail for it is dead letters, as for any actor that has ended.
        proxy: ActorRef,
        /// How many messages it had been sent that will not arrive.
        dropped: usize,
    },
    /// An import was stopped before its name was exported, and its mail is dead letters.
    #[error(
        "proxy {proxy} ended while it waited for node `{node}`, and dropped {}",
        messages(*.dropped)
    )]
    ImportEnded {
        /// Where the mail was going.
        node: String,
        /// Its address here.
        proxy: ActorRef,
        /// How many messages had been waiting.
        dropped: usize,
    },
    /// Mail waits for a name that its node has not exported.
    #[error("mail waits for `{name}`, which node `{node}` has not exported")]
    NotExported {
        /// The node.
        node: String,
        /// The name.
        name: String,
    },
    /// The carrier lost a frame, or held it up, and a second copy took its place. No mail is lost.
    #[error("a gap in the frames from node `{node}` was filled by sending them again")]
    Gap {
        /// The sender.
        node: String,
    },
    /// Another node's actors are out of reach for good, and their proxies have ended.
    #[error("node `{node}` {why}; {} for it may not have arrived", messages(*.unconfirmed))]
    Lost {
        /// Which node.
        node: String,
        /// How.
        why: Loss,
        /// How many messages had been accepted for it, and not confirmed.
        unconfirmed: usize,
    },
    /// A node has been silent for five heartbeats. Nothing has ended, and mail for it waits.
    #[error("node `{node}` cannot be reached; mail for it waits")]
    Unreachable {
        /// Which node.
        node: String,
    },
    /// A node that was [`Unreachable`](Self::Unreachable) has been heard again.
    #[error("node `{node}` can be reached again")]
    Reachable {
        /// Which node.
        node: String,
    },
    /// The carrier has trouble, and keeps trying.
    #[error("{0}")]
    Carrier(String),
    /// Another node took this one's name while it was cut off. This one has left the network.
    #[error("another node has taken this node's name")]
    Superseded,
}

fn other_version(version: u8) -> String {
    match version {
        1 => "that node runs xactor 0.1.0, whose protocol this release does not speak; stop all \
              nodes of 0.1.0, and start them again with this release"
            .into(),
        _ => format!(
            "the frame is of protocol version {version}, and this node speaks {PROTOCOL_VERSION}"
        ),
    }
}

fn messages(count: usize) -> String {
    counted(count as u64, "message")
}

/// The dead letter of a message that came from another node, and that this one could not decode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undecoded {
    /// The node that sent it.
    pub node: String,
    /// Its receiver.
    pub to: ActorRef,
    /// The proxy of its sender.
    pub from: Option<ActorRef>,
    /// Its variant, as that node names it.
    pub variant: String,
    /// What was wrong.
    pub why: String,
    /// The message, as MessagePack in which each array begins with a number for its kind.
    pub payload: Vec<u8>,
}

/// Why input was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// It is not a frame, or is damaged.
    #[error("the frame is malformed: {0}")]
    Malformed(&'static str),
    /// It is over [`Settings::frame_bytes`](super::Settings::frame_bytes).
    #[error("the frame has {bytes} bytes, and the limit is {limit}")]
    TooLarge {
        /// Its size.
        bytes: usize,
        /// This node's limit.
        limit: usize,
    },
    /// Its sender speaks this other version of the protocol.
    #[error("{}", other_version(*.0))]
    Version(u8),
    /// Its sender has another [`Settings::schema`](super::Settings::schema).
    #[error("that node has another `Settings::schema`")]
    OtherEnum,
    /// It is for this other node.
    #[error("the frame is for node `{0}`")]
    Misdirected(String),
    /// Its sender would be one too many.
    #[error("this node already knows as many others as `Settings::peers` allows")]
    TooManyPeers,
    /// It names an actor that was neither exported nor handed to its sender.
    #[error("actor {0} was neither exported nor handed to that node")]
    NotLent(ActorRef),
    /// A message does not fit this node's enum.
    #[error("a message could not be decoded: {0}")]
    Undecodable(String),
}

/// How two nodes lost each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Loss {
    /// The other node shut down.
    #[error("has left")]
    Left,
    /// The other node is a new incarnation, or had given up on this one.
    #[error("has restarted, or had given up on this node")]
    Restarted,
    /// Nothing came for [`Settings::give_up_after`](super::Settings::give_up_after).
    #[error("has been silent for too long")]
    Silent,
    /// The other node has another [`Settings::schema`](super::Settings::schema).
    #[error("has another `Settings::schema`")]
    OtherEnum,
    /// This node left first.
    #[error("was left behind")]
    Abandoned,
}
