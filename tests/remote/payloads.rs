//! What a message can hold.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::{MAX_NESTING, Node, Settings};

#[derive(Message, Serialize, Deserialize)]
enum Parcel<T> {
    Holding(T),
}

struct Keeper;

impl<M: 'static> ActorLogic<M> for Keeper {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        Ok(turn.finish(cause.payload)?)
    }
}

/// Sends what `make` makes of the receiver's address to a node that expects a `B`. Gives what came
/// and the receiver's own address, or what either node reported.
fn carry<A, B>(make: impl FnOnce(ActorRef) -> A) -> Result<(B, ActorRef), String>
where
    A: Serialize + DeserializeOwned + 'static,
    B: Serialize + DeserializeOwned + Clone + 'static,
{
    let (mut here, mut there) = (Scheduler::<Parcel<A>>::default(), Scheduler::default());
    let mut a = Node::new("a", 1, Settings::default()).unwrap();
    let mut b = Node::<Parcel<B>>::new("b", 1, Settings::default()).unwrap();
    let [_, keeper]: [ActorRef; 2] = [there.spawn(Keeper), there.spawn(Keeper)];
    b.export(&mut there, "keeper", keeper).unwrap();
    let far: ActorRef = a.import(&mut here, "b", "keeper").unwrap();
    assert_ne!(far, keeper);
    here.send::<_, Parcel<A>>(far, Parcel::Holding(make(far))).unwrap();
    for now in 0..10 {
        here.run_until_idle();
        a.poll(&mut here, now);
        std::iter::from_fn(|| a.next_frame()).for_each(|it| b.receive(&mut there, now, &it.bytes));
        there.run_until_idle();
        b.poll(&mut there, now);
        std::iter::from_fn(|| b.next_frame()).for_each(|it| a.receive(&mut here, now, &it.bytes));
    }
    match there.output_of(keeper) {
        Some(Parcel::Holding(value)) => Ok((value.clone(), keeper)),
        None => Err(a.next_incident().or(b.next_incident()).expect("a report").to_string()),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Unit,
    Newtype(Wrapper),
    Tuple(Marker, ActorRef),
    Struct { all: Box<Everything> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapper(ActorRef);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Everything {
    plain: (bool, char, i8, u64, i128, u128, f32, f64, (), String, std::net::IpAddr),
    options: [Option<Option<()>>; 3],
    optional: Option<ActorRef>,
    map: BTreeMap<ActorRef, Vec<Shape>>,
}

#[test]
fn every_shape_survives_and_every_address_in_it_is_translated() {
    let make = |actor| {
        let shapes = vec![Shape::Unit, Shape::Newtype(Wrapper(actor)), Shape::Tuple(Marker, actor)];
        let ip = [127, 0, 0, 1].into();
        let all = Everything {
            plain: (true, 'ƿ', -1, u64::MAX, i128::MIN, u128::MAX, 0.1, 0.1, (), "x".into(), ip),
            options: [None, Some(None), Some(Some(()))],
            optional: Some(actor),
            map: BTreeMap::from([(actor, shapes)]),
        };
        Shape::Struct { all: Box::new(all) }
    };
    let (arrived, keeper) = carry::<_, Shape>(make).unwrap();
    assert_eq!(arrived, make(keeper));
}

#[test]
fn fields_that_differ_between_builds_are_refused() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Other {
        each: u8,
    }
    let errors = [
        carry::<_, u32>(|_| -1).err(),
        carry::<_, String>(|_| 1).err(),
        carry::<_, ActorRef>(|_| 1).err(),
        carry::<_, u64>(|actor| actor).err(),
        carry::<_, Other>(|_| BTreeMap::from([("all".to_string(), 1)])).err(),
    ];
    for error in errors {
        assert!(error.unwrap().contains("could not be decoded"));
    }
}

#[test]
fn a_type_that_would_hide_an_address_is_refused() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Actor(ActorRef),
    }
    assert!(carry::<_, Loose>(Loose::Actor).unwrap_err().contains("untagged"));
}

#[test]
fn nesting_is_bounded_alike_on_both_sides() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    enum Chain {
        End,
        Link(Box<Chain>),
    }
    let chain = |length| (1..length).fold(Chain::End, |rest, _| Chain::Link(Box::new(rest)));
    assert!(carry::<_, Chain>(|_| chain(MAX_NESTING)).is_ok());
    let error = carry::<_, Chain>(|_| chain(MAX_NESTING + 1)).unwrap_err();
    assert_eq!(error, "`Holding` was not sent to node `b`: its values nest more than 128 deep");
}

#[test]
fn a_serde_impl_that_panics_is_reported() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Touchy(#[serde(serialize_with = "explode")] u8);
    fn explode<S: serde::Serializer>(_: &u8, _: S) -> Result<S::Ok, S::Error> {
        panic!("on purpose")
    }
    assert!(carry::<_, Touchy>(|_| Touchy(0)).unwrap_err().contains("panicked"));
}
