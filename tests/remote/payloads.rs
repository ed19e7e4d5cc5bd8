//! What a message can hold.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::{Node, Settings};

#[derive(Clone, Message, Serialize, Deserialize)]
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
pub fn carry<A, B>(make: impl FnOnce(ActorRef) -> A) -> Result<(B, ActorRef), String>
where
    A: Serialize + DeserializeOwned + 'static,
    B: Serialize + DeserializeOwned + Clone + 'static,
{
    let (Parcel::Holding(value), keeper) = carry_message(|far| Parcel::Holding(make(far)))?;
    Ok((value, keeper))
}

pub fn carry_message<A, B>(make: impl FnOnce(ActorRef) -> A) -> Result<(B, ActorRef), String>
where
    A: Message + Serialize + DeserializeOwned + 'static,
    B: Message + Serialize + DeserializeOwned + Clone + 'static,
{
    let (mut here, mut there) = (Scheduler::<A>::default(), Scheduler::default());
    let mut a = Node::new("a", 1, Settings::default()).unwrap();
    let mut b = Node::<B>::new("b", 1, Settings::default()).unwrap();
    let [_, keeper]: [ActorRef; 2] = [there.spawn(Keeper), there.spawn(Keeper)];
    b.export(&mut there, "keeper", keeper).unwrap();
    let far: ActorRef = a.import(&mut here, "b", "keeper").unwrap();
    assert_ne!(far, keeper);
    here.send::<_, A>(far, make(far)).unwrap();
    for now in 0..10 {
        here.run_until_idle();
        a.poll(&mut here, now);
        std::iter::from_fn(|| a.next_frame()).for_each(|it| b.receive(&mut there, now, &it.bytes));
        there.run_until_idle();
        b.poll(&mut there, now);
        std::iter::from_fn(|| b.next_frame()).for_each(|it| a.receive(&mut here, now, &it.bytes));
    }
    match there.output_of(keeper) {
        Some(message) => Ok((message.clone(), keeper)),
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
    plain: (bool, char, i8, u64, f32, f64, (), String, std::net::IpAddr),
    options: [Option<Option<()>>; 3],
    optional: Option<ActorRef>,
    map: BTreeMap<ActorRef, Vec<Shape>>,
}

fn every_shape(actor: ActorRef) -> Shape {
    let shapes = vec![Shape::Unit, Shape::Newtype(Wrapper(actor)), Shape::Tuple(Marker, actor)];
    let ip = [127, 0, 0, 1].into();
    let all = Everything {
        plain: (true, 'ƿ', -1, u64::MAX, 0.1, 0.1, (), "x".into(), ip),
        options: [None, Some(None), Some(Some(()))],
        optional: Some(actor),
        map: BTreeMap::from([(actor, shapes)]),
    };
    Shape::Struct { all: Box::new(all) }
}

#[track_caller]
fn assert_survives<T>(make: impl Fn(ActorRef) -> T)
where
    T: Serialize + DeserializeOwned + Clone + std::fmt::Debug + PartialEq + 'static,
{
    let (arrived, keeper) = carry::<_, T>(&make).unwrap();
    assert_eq!(arrived, make(keeper));
}

#[test]
fn every_shape_survives_and_every_address_in_it_is_translated() {
    assert_survives(|actor| (every_shape(actor), i128::MIN, u128::MAX));
}

#[test]
fn so_it_does_where_serde_buffers_the_value() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u64),
        Actor(ActorRef),
        Shape(Shape),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Empty,
        Full { shape: Shape },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind", content = "content")]
    enum Adjacent {
        Empty,
        Full(Shape, u8),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Flat {
        first: ActorRef,
        #[serde(flatten)]
        tagged: Tagged,
    }
    assert_survives(|actor| [Untagged::Number(1), Untagged::Actor(actor)]);
    assert_survives(|actor| Untagged::Shape(every_shape(actor)));
    assert_survives(|actor| [Tagged::Empty, Tagged::Full { shape: every_shape(actor) }]);
    assert_survives(|actor| [Adjacent::Empty, Adjacent::Full(every_shape(actor), 1)]);
    assert_survives(|first| Flat { first, tagged: Tagged::Full { shape: every_shape(first) } });
}

#[test]
fn json_survives() {
    assert_survives(
        |_| serde_json::json!({"a": [null, [], [1], [3, 1], -1, 1.0, "x", {}], "b": true}),
    );
}

#[test]
fn a_value_of_another_type_is_refused() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Other {
        each: u8,
    }
    let errors = [
        carry::<_, u32>(|_| -1).err(),
        carry::<_, String>(|_| 1).err(),
        carry::<_, ActorRef>(|_| 1).err(),
        carry::<_, ActorRef>(|_| [1]).err(),
        carry::<_, u64>(|actor| actor).err(),
        carry::<_, serde_json::Value>(|actor| actor).err(),
        carry::<_, Vec<u8>>(|_| Some(1)).err(),
        carry::<_, Option<u8>>(|_| c"\x02\x01".to_owned()).err(),
        carry::<_, Other>(|_| BTreeMap::from([("all".to_string(), 1)])).err(),
    ];
    for error in errors {
        assert!(error.unwrap().contains("could not be decoded"));
    }
}

#[test]
fn a_number_never_becomes_an_address_nor_an_address_a_number() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Either<A, B> {
        First(A),
        Second(B),
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Id(u64);
    fn refusal<T: Serialize + DeserializeOwned + Clone + 'static>(
        make: fn(ActorRef) -> T,
    ) -> String {
        carry::<_, T>(make).err().expect("it is refused")
    }
    let errors = [
        refusal::<Either<ActorRef, u64>>(|_| Either::Second(1)),
        refusal::<Either<Id, ActorRef>>(Either::Second),
        refusal::<Either<(ActorRef, Id), (u64, ActorRef)>>(|actor| Either::Second((1, actor))),
    ];
    for error in errors {
        assert!(error.contains("confuses a number and an address"), "{error}");
    }
}

#[test]
fn an_untagged_message_is_never_read_as_another_variant() {
    #[derive(Clone, Debug, PartialEq, Message, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Twins {
        Ask(u8),
        Answer(u8),
    }
    assert_eq!(carry_message::<_, Twins>(|_| Twins::Ask(1)).unwrap().0, Twins::Ask(1));
    let error = carry_message::<_, Twins>(|_| Twins::Answer(1)).unwrap_err();
    assert!(error.ends_with("it reads as `Ask`, which was not sent"), "{error}");
}

#[test]
fn nesting_is_bounded_alike_on_both_sides() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    enum Chain {
        End,
        Link(Box<Chain>),
    }
    let chain = |length| (1..length).fold(Chain::End, |rest, _| Chain::Link(Box::new(rest)));
    assert!(carry::<_, Chain>(|_| chain(128)).is_ok());
    let error = carry::<_, Chain>(|_| chain(129)).unwrap_err();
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

#[test]
fn skipped_fields_and_tagged_structs_survive() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    struct Tagged {
        actor: ActorRef,
        #[serde(skip_deserializing)]
        cache: Option<ActorRef>,
    }
    let (arrived, actor) =
        carry::<_, Tagged>(|actor| Tagged { actor, cache: Some(actor) }).unwrap();
    assert_eq!(arrived, Tagged { actor, cache: None });
}

#[test]
fn bytes_take_a_byte_each() {
    assert_survives(|_| vec![u8::MAX; 990_000]);
    assert_survives(|_| (Vec::<u8>::new(), std::collections::VecDeque::from([1_u8, 200])));
    assert_eq!(carry::<_, Vec<u32>>(|_| vec![1_u8, 200]).unwrap().0, [1, 200]);
    assert_eq!(
        carry::<_, serde_json::Value>(|_| vec![200_u8]).unwrap().0,
        serde_json::json!([200])
    );
}

#[test]
fn text_that_looks_like_a_list_of_names_stays_text() {
    for text in ["\u{10FFFF}", "\u{10FFFF}a\u{10FFFF}b", "\u{10FFFF}\u{10FFFF}"] {
        assert_survives(|_| (text.to_owned(), serde_json::json!({ text: text })));
    }
    assert_survives(|_| char::MAX);
}
