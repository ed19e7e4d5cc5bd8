//! `#[derive(Message)]`.

use xactor::{Event, Message};

mod shop {
    #[derive(Debug, PartialEq)]
    pub struct Coin(pub u32);
}

#[derive(Debug, PartialEq)]
pub struct Error(u8);

#[derive(Debug, PartialEq)]
pub struct Job(u8);

#[derive(Message, Debug, PartialEq)]
#[message(derive(Debug, PartialEq))]
enum Msg {
    Coin(shop::Coin),
    #[message(event)]
    Text(String),
    Ask(u32),
    Answer(u32),
    Ok,
    Send {
        to: u8,
        r#type: u8,
    },
    Job(Box<Job>),
    Error(String),
    Failed(Error),
    Batch(Vec<Self>),
}

#[test]
fn variants_are_counted_named_and_indexed() {
    assert_eq!((Msg::COUNT, Msg::NAMES[2], Msg::Answer(0).index()), (10, "Ask", 3));
    assert_eq!(<msg::Send as Event<Msg>>::INDEX, 5);
}

#[test]
fn a_field_can_be_the_event() {
    assert_eq!(Msg::from(shop::Coin(5)), Msg::Coin(shop::Coin(5)));
    assert_eq!(String::take(Msg::Text("a".into())), Ok("a".to_owned()));
}

#[test]
fn take_hands_another_variant_back() {
    assert_eq!(msg::Ask::take(Msg::Ask(1)), Ok(msg::Ask(1)));
    assert_eq!(msg::Ask::take(Msg::Answer(1)), Err(Msg::Answer(1)));
}

#[test]
fn field_types_mean_what_they_mean_beside_the_enum() {
    assert_eq!(Msg::from(msg::Ok), Msg::Ok);
    assert_eq!(Msg::from(msg::Send { to: 1, r#type: 2 }), Msg::Send { to: 1, r#type: 2 });
    assert_eq!(Msg::from(msg::Job(Box::new(Job(1)))), Msg::Job(Box::new(Job(1))));
    assert_eq!(Msg::from(msg::Failed(Error(1))), Msg::Failed(Error(1)));
    assert_eq!(Msg::from(msg::Batch(vec![Msg::Ok])), Msg::Batch(vec![Msg::Ok]));
}

#[derive(Message)]
pub(crate) enum Visible {
    Job(Box<Job>),
    Error(String),
    Failed(Error),
    Vec { items: Vec<shop::Coin> },
}

#[test]
fn so_they_do_in_an_enum_with_a_visibility() {
    assert_eq!(Visible::from(visible::Failed(Error(1))).index(), 2);
    assert_eq!(Visible::from(visible::Job(Box::new(Job(1)))).index(), 0);
}

#[derive(Message)]
#[message(module = events, derive(Clone, Copy))]
enum Generic<'a, T: Iterator, U: ?Sized = str, const N: usize = 2>
where
    T::Item: Copy,
{
    Ask(u32),
    Item(T::Item),
    Text(&'a U),
    Block([u8; N]),
}

#[test]
fn an_event_has_only_the_parameters_that_it_uses() {
    type Bytes<'a> = Generic<'a, std::ops::Range<u8>>;
    let (text, block): (events::Text<'_, str>, events::Block<2>) =
        (events::Text("a"), events::Block([1, 2]));
    let all: [Bytes<'_>; 4] =
        [events::Ask(1).into(), events::Item(1).into(), text.into(), block.into()];
    assert_eq!(all.map(|message| message.index()), [0, 1, 2, 3]);
}

#[test]
fn fields_may_name_types_of_a_function_body() {
    const SIZE: usize = 2;
    struct Local(u8);

    #[derive(Message)]
    enum Private {
        Wrap(Local, [u8; SIZE]),
    }
    #[derive(Message)]
    pub enum Public {
        Local(Local),
        Stop,
    }
    let Private::Wrap(Local(value), _) = private::Wrap(Local(7), [0; 2]).into();
    assert_eq!((value, Public::from(Local(1)).index()), (7, 0));
}

#[test]
fn odd_enums_work() {
    #[derive(Message)]
    enum Empty {}
    #[derive(Message)]
    #[repr(u8)]
    enum Type {
        Late = 9,
        #[cfg(false)]
        Absent,
        Early = 1,
    }
    assert_eq!((Empty::COUNT, Type::from(r#type::Early).index()), (0, 1));
}
