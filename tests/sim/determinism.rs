use std::collections::{BTreeSet, HashSet};
use std::fmt::Debug;
use std::time::Instant;

use xactor::prelude::*;
use xactor::remote::Settings;
use xactor::sim::{Link, Simulation, Size, Violation};

use crate::support::*;

/// An actor that sends these numbers to another node, under faults.
fn sending<I: IntoIterator<Item = u64>>(
    numbers: impl Fn() -> I + Copy + 'static,
) -> Simulation<'static, Msg> {
    Simulation::new(move |world| {
        let far = sink(world, "far").0;
        let (near, sender) = world.node("near", move |node| {
            let sink: xactor::ActorRef = node.import("far", "sink");
            node.spawn(does(move |turn, _| {
                Ok(numbers().into_iter().try_for_each(|it| turn.send(sink, Msg::Number(it)))?)
            }))
        });
        world.send(0..=1000, near, sender, Msg::Go);
        world.links(Link::lossy(1..=100, 30));
        world.may_crash(far, 0..=2000, 1..=100);
        world.may_partition(0..=2000, 1..=100);
    })
}

#[test]
fn an_ordered_set_passes() {
    assert_eq!(sending(|| BTreeSet::from_iter(0..20)).check_determinism(0..20).unwrap().runs, 20);
}

#[test]
fn a_hash_set_is_caught_at_the_first_envelope_that_differs() {
    let failure =
        sending(|| HashSet::<u64>::from_iter(0..64)).check_determinism(0..20).unwrap_err();
    let Violation::Nondeterministic(difference) = failure.violation() else { panic!("{failure}") };
    assert_ne!(difference.left, difference.right);
    for step in [&difference.left, &difference.right] {
        assert!(step.as_ref().unwrap().contains("near/Does#2 -> far/Does#1: Number("), "{failure}");
    }
    assert_eq!(failure.trace().len(), difference.step);
}

#[test]
fn a_clock_is_caught() {
    let start = Instant::now();
    let failure = sending(move || [start.elapsed().as_nanos() as u64]).check_determinism(0..50);
    assert!(matches!(failure.unwrap_err().violation(), Violation::Nondeterministic(_)));
}

/// The generator and the order of the draws are part of what a seed means.
#[test]
fn a_seed_gives_the_same_run_everywhere() {
    let expected = include_str!("samples/seed-1.txt");
    let simulation = Simulation::new(|world| {
        for name in ["a", "b", "c"] {
            let (node, sink, _) = sink(world, name);
            (0..3).for_each(|number| world.send(0..=3, node, sink, Msg::Number(number)));
            world.send(0..=u64::MAX, node, sink, Msg::Go);
            world.may_crash(node, 0..=1000, 1..=1000);
            world.may_partition(0..=1000, 1..=1000);
        }
    });
    let story = simulation.trace(1).to_string();
    assert_eq!(Vec::from_iter(story.lines()), Vec::from_iter(expected.lines()));
}

/// A message's size in memory differs between platforms.
#[test]
fn when_mail_for_a_missing_name_overflows_does_not_depend_on_its_size_in_memory() {
    #[derive(Debug, Message, serde::Serialize, serde::Deserialize)]
    enum Padded<T> {
        Mail(Option<T>),
    }
    struct Sender(ActorRef);
    impl<T: 'static> ActorLogic<Padded<T>> for Sender {
        fn handle(&mut self, turn: &mut Turn<Padded<T>>, _: Envelope<Padded<T>>) -> Handled {
            // More than an input may put into a full buffer.
            Ok((0..7).try_for_each(|_| turn.send(self.0, Padded::Mail(None)))?)
        }
    }
    fn sends_to_overflow<T: Debug + serde::Serialize + serde::de::DeserializeOwned + 'static>()
    -> Size {
        let simulation = Simulation::new(|world| {
            world.node("far", |_| ());
            let (near, sender) = world.node("near", |node| {
                let missing = node.import("far", "missing");
                node.spawn(Sender(missing))
            });
            (0..20).for_each(|_| world.send(0..=0, near, sender, Padded::<T>::Mail(None)));
        });
        let failure =
            simulation.settings(Settings::default().buffer_bytes(500)).search(0..1).unwrap_err();
        assert!(matches!(failure.violation(), Violation::Mail { .. }), "{failure}");
        failure.shrunk_to().unwrap()
    }
    assert_eq!(sends_to_overflow::<u8>(), sends_to_overflow::<[u64; 32]>());
}
