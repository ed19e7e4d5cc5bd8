//! Bad frames are refused, and the node goes on.

use xactor::prelude::*;
use xactor::remote::{Loss, NodeIncident, Refusal, Settings};

use crate::rig::*;

/// Nodes that have met, and a frame of this mail for `b` that the wire has lost.
fn intercept(mail: impl FnOnce(&Probe) -> Vec<Msg>) -> (Net, Probe, Vec<u8>) {
    let (mut net, client, server, far) = pair();
    net.at("a").send(far, mail(&client));
    net.loss = 100;
    net.tick();
    net.loss = 0;
    let frame = net.history.iter().rfind(|frame| &*frame.to == "b").unwrap().bytes.clone();
    (net, server, frame)
}

fn feed(net: &mut Net, name: &str, frame: &[u8]) -> Vec<Refusal> {
    let now = net.now;
    let Site { node, scheduler, .. } = net.at(name);
    node.receive(scheduler, now, frame);
    scheduler.run_until_idle();
    let refusal = |it| if let NodeIncident::Refused { why, .. } = it { Some(why) } else { None };
    std::iter::from_fn(|| node.next_incident()).filter_map(refusal).collect()
}

/// Mends the checksum, as a faulty sender would.
fn reseal(frame: &mut [u8]) {
    if let Some((content, checksum)) = frame.split_last_chunk_mut() {
        *checksum = crc32fast::hash(content).to_le_bytes();
    }
}

fn mutate(frame: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut frame = frame.to_vec();
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..frame.len());
        match rng.u8(..8) {
            0 => frame.truncate(at + 1),
            1 => frame.insert(at, rng.u8(..)),
            2 if at > 0 => drop(frame.remove(at)),
            3 => drop(frame.splice(at..at, [0xff; 9])),
            4 => frame[at] = rng.u8(..),
            _ => frame[at] ^= 1 << rng.u8(..8),
        }
    }
    frame
}

fn assorted(client: &Probe) -> Vec<Msg> {
    let tagged = Msg::Tagged(Tagged::Card { actor: client.at, number: Some(1) });
    vec![Msg::Number(300), Msg::Text("text".into()), Msg::Meet(client.at), tagged, Msg::Number(1)]
}

#[test]
fn each_kind_of_bad_frame_is_named() {
    let (mut net, server, frame) = intercept(|_| numbers(0..1));
    let mut newer = frame.clone();
    newer[2] += 1;
    let cases = [
        ("b", &b"hello"[..], Refusal::Malformed("it is not xactor's")),
        ("b", &frame[..4], Refusal::Malformed("it is cut short")),
        ("b", &frame[..20], Refusal::Malformed("its checksum is wrong")),
        ("b", &newer, Refusal::Version(newer[2])),
        ("b", &vec![0; 1_000_001], Refusal::TooLarge { bytes: 1_000_001, limit: 1_000_000 }),
        ("a", &frame, Refusal::Misdirected("b".into())),
    ];
    for (to, frame, why) in cases {
        assert_eq!(feed(&mut net, to, frame), [why]);
    }
    net.settle();
    assert_eq!(server.messages(), numbers(0..1));
}

#[test]
fn no_damaged_frame_is_delivered() {
    let (mut net, server, frame) = intercept(assorted);
    let (mut rng, mut refusals) = (fastrand::Rng::with_seed(1), 0);
    for mutant in (0..20_000).map(|_| mutate(&frame, &mut rng)).filter(|it| *it != frame) {
        refusals += feed(&mut net, "b", &mutant).len();
        assert_eq!(server.take(), [], "{mutant:?}");
    }
    assert!(refusals > 1000);
    net.settle();
    assert_eq!(server.take().len(), 5);
}

#[test]
fn a_mutant_with_a_good_checksum_reaches_only_what_was_lent() {
    let (mut rng, mut refusals) = (fastrand::Rng::with_seed(2), Vec::new());
    for _ in 0..4000 {
        let (mut net, server, frame) = intercept(assorted);
        let private = net.at("b").probe();
        let mut mutant = mutate(&frame, &mut rng);
        reseal(&mut mutant);
        refusals.extend(feed(&mut net, "b", &mutant));
        net.pass(50);
        assert_eq!(private.take(), [], "{mutant:?}");
        for message in server.messages() {
            match message {
                Msg::Number(_) | Msg::Text(_) => {}
                Msg::Meet(actor) | Msg::Tagged(Tagged::Card { actor, .. }) => {
                    assert_ne!(actor, private.at, "{mutant:?}");
                }
                other => panic!("{other:?} from {mutant:?}"),
            }
        }
    }
    assert!(refusals.iter().any(|why| matches!(why, Refusal::NotLent(_))));
    assert!(refusals.iter().any(|why| matches!(why, Refusal::Undecodable(_))));
    assert!(refusals.contains(&Refusal::Malformed("a record cannot be read")));
}

#[test]
fn an_actor_that_was_not_handed_over_cannot_be_named_in_a_message() {
    let (mut net, server, mut frame) = intercept(|client| vec![Msg::Meet(client.at)]);
    let private = net.at("b").probe();
    // The message ends with whose actor it is, 3 for the sender's and 4 for the receiver's, and its number.
    let address = frame.len() - 6;
    assert_eq!(frame[address..][..2], [3, 1]);
    frame[address..][..2].copy_from_slice(&[4, private.at.address() as u8]);
    reseal(&mut frame);
    let why = Refusal::Undecodable(format!("`Meet`: {}", Refusal::NotLent(private.at)));
    assert_eq!(feed(&mut net, "b", &frame), [why]);
    assert_eq!(server.take(), []);
}

#[test]
fn another_schema_is_refused_and_both_sides_hear_of_it() {
    let (mut scheduler, mut net) = (Scheduler::<Msg>::default(), Net::new(&["b"]));
    let mut node = xactor::remote::Node::new("a", 1, Settings::default().schema(1)).unwrap();
    let far: ActorRef = node.import(&mut scheduler, "b", "server").unwrap();
    scheduler.send(far, Msg::Number(1)).unwrap();
    scheduler.run_until_idle();
    node.poll(&mut scheduler, 0);

    assert_eq!(feed(&mut net, "b", &node.next_frame().unwrap().bytes), [Refusal::OtherEnum]);
    node.receive(&mut scheduler, 0, &net.at("b").node.next_frame().unwrap().bytes);
    let lost = NodeIncident::Lost { node: "b".into(), why: Loss::OtherEnum, unconfirmed: 1 };
    assert_eq!(node.next_incident(), Some(lost));
    assert_eq!(scheduler.status_of(far), Ok(Status::Error));
}

#[test]
fn following_a_node_with_another_schema_does_not_flood_it() {
    let mut net = Net::new(&["a"]);
    net.settings = Settings::default().schema(2);
    net.start("b");
    let Site { node, scheduler, .. } = net.at("a");
    node.follow::<()>(scheduler, "b", "server").unwrap();
    net.pass(10_000);
    assert!(net.history.len() <= 22, "{} frames", net.history.len());
    let refusal = NodeIncident::Refused { node: Some("a".into()), why: Refusal::OtherEnum };
    assert_eq!(net.at("b").incidents, [refusal]);
}

#[test]
fn a_node_of_the_first_release_is_named_and_refused() {
    // The greeting that 0.1.0 makes.
    let greeting = b"xa\x01\xda\x8f\xd2\xec\x08\x05front\x01\x01\x04back\0\0\0\0\x3a\xfa\xf0\x76";
    let mut net = Net::new(&["back"]);
    let Site { node, scheduler, .. } = net.at("back");
    node.receive(scheduler, 0, greeting);
    let text = node.next_incident().unwrap().to_string();
    assert!(text.starts_with("refused input from front: that node runs xactor 0.1.0"), "{text}");
    assert_eq!(node.next_deadline(), None);
}

#[test]
fn a_later_protocols_greeting_is_answered_in_this_one() {
    let mut net = Net::new(&["a"]);
    let far = net.at("a").import("b", "server");
    net.tick();
    let mut greeting = net.history[0].bytes.clone();
    // It speaks up to version 9, and says more after its header.
    greeting[3] = 9;
    greeting.splice(greeting.len() - 4..greeting.len() - 4, *b"more terms");
    reseal(&mut greeting);
    net.loss = 100;
    net.tick();
    let server = net.start("b").serve("server");
    assert_eq!(feed(&mut net, "b", &greeting), []);
    net.loss = 0;
    net.at("a").send(far, numbers(0..1));
    net.pass(10 * TICK);
    assert_eq!(server.messages(), numbers(0..1));
}
