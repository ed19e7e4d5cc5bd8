//! The option negotiation automaton of RFC 1661, section 4.1, with no I/O.

use xactor::prelude::*;

use self::event::*;

/// The RFC's events, each with its short name.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// The lower layer is ready.
    Up,
    /// The lower layer is gone.
    Down,
    /// The link is wanted.
    Open,
    /// The link is no longer wanted.
    Close,
    /// TO+
    Timeout,
    /// TO-
    LastTimeout,
    /// RCR+
    GoodRequest,
    /// RCR-
    BadRequest,
    /// RCA
    Ack,
    /// RCN
    Nak,
    /// RTR
    TermRequest,
    /// RTA
    TermAck,
    /// RUC
    UnknownCode,
    /// RXJ+
    MildReject,
    /// RXJ-
    FatalReject,
    /// RXR
    Echo,
}

/// What the automaton asks of its surroundings. The table uses the RFC's short names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    LayerUp,
    LayerDown,
    LayerStarted,
    LayerFinished,
    InitRestartCount,
    ZeroRestartCount,
    SendRequest,
    SendAck,
    SendNak,
    SendTermRequest,
    SendTermAck,
    SendCodeReject,
    SendEchoReply,
    /// The RFC says that this event cannot happen in this state.
    Illegal,
}

pub type Actions = Vec<Action>;

pub struct Ppp;

#[state_machine(message = Event, context = Actions, exhaustive)]
impl Ppp {
    states! {
        initial Offline { initial Initial, Starting },
        Online {
            initial Resting { initial Closed, Stopped },
            Terminating { initial Closing, Stopping },
            Negotiating { initial ReqSent, AckRcvd, AckSent },
            Opened,
        },
    }

    transitions! {
        Initial  + Up                   => Closed,
        Initial  + Open  / tls          => Starting,
        Starting + Up    / irc / scr    => ReqSent,
        Starting + Close / tlf          => Initial,
        Offline  + Open | Close / ignore,
        Offline  + _     / illegal,

        Closed  + Down                                  => Initial,
        Closed  + Open        / irc / scr               => ReqSent,
        Closed  + GoodRequest | BadRequest / sta,
        Stopped + Down        / tls                     => Starting,
        Stopped + Close                                 => Closed,
        Stopped + GoodRequest / irc / scr / sca         => AckSent,
        Stopped + BadRequest  / irc / scr / scn         => ReqSent,
        Resting + Ack | Nak   / sta,
        Resting + FatalReject / tlf,

        Closing     + Down                                      => Initial,
        Closing     + Open                                      => Stopping,
        Closing     + LastTimeout | TermAck | FatalReject / tlf => Closed,
        Stopping    + Close                                     => Closing,
        Stopping    + LastTimeout | TermAck | FatalReject / tlf => Stopped,
        Terminating + Timeout / str,

        ReqSent     + GoodRequest / sca                 => AckSent,
        ReqSent     + Ack         / irc                 => AckRcvd,
        AckRcvd     + Timeout | Ack | Nak / scr         => ReqSent,
        AckRcvd     + GoodRequest / sca / tlu           => Opened,
        AckRcvd     + TermAck | MildReject              => ReqSent,
        AckSent     + GoodRequest / sca,
        AckSent     + BadRequest  / scn                 => ReqSent,
        AckSent     + Ack         / irc / tlu           => Opened,
        Negotiating + Close       / irc / str           => Closing,
        Negotiating + Timeout     / scr,
        Negotiating + BadRequest  / scn,
        Negotiating + Nak         / irc / scr,
        Negotiating + TermRequest / sta                 => ReqSent,
        Negotiating + LastTimeout | FatalReject / tlf   => Stopped,

        Opened + Down        / tld                      => Starting,
        Opened + Close       / tld / irc / str          => Closing,
        Opened + GoodRequest / tld / scr / sca          => AckSent,
        Opened + BadRequest  / tld / scr / scn          => ReqSent,
        Opened + Ack | Nak | TermAck / tld / scr        => ReqSent,
        Opened + TermRequest / tld / zrc / sta          => Stopping,
        Opened + FatalReject / tld / irc / str          => Stopping,
        Opened + Echo        / ser,

        Online + Down                                   => Starting,
        Online + TermRequest / sta,
        Online + UnknownCode / scj,
        Online + Up | Timeout | LastTimeout / illegal,
        Online + Open | Close | GoodRequest | BadRequest | Ack | Nak / ignore,
        Online + TermAck | MildReject | Echo / ignore,
    }

    fn tlu(actions: &mut Actions) {
        actions.push(Action::LayerUp);
    }

    fn tld(actions: &mut Actions) {
        actions.push(Action::LayerDown);
    }

    fn tls(actions: &mut Actions) {
        actions.push(Action::LayerStarted);
    }

    fn tlf(actions: &mut Actions) {
        actions.push(Action::LayerFinished);
    }

    fn irc(actions: &mut Actions) {
        actions.push(Action::InitRestartCount);
    }

    fn zrc(actions: &mut Actions) {
        actions.push(Action::ZeroRestartCount);
    }

    fn scr(actions: &mut Actions) {
        actions.push(Action::SendRequest);
    }

    fn sca(actions: &mut Actions) {
        actions.push(Action::SendAck);
    }

    fn scn(actions: &mut Actions) {
        actions.push(Action::SendNak);
    }

    fn str(actions: &mut Actions) {
        actions.push(Action::SendTermRequest);
    }

    fn sta(actions: &mut Actions) {
        actions.push(Action::SendTermAck);
    }

    fn scj(actions: &mut Actions) {
        actions.push(Action::SendCodeReject);
    }

    fn ser(actions: &mut Actions) {
        actions.push(Action::SendEchoReply);
    }

    fn illegal(actions: &mut Actions) {
        actions.push(Action::Illegal);
    }
}
