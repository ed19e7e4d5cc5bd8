//! Two builds whose messages differ.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::net::IpAddr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;

use crate::payloads::{carry, carry_message};

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

data! {
    #[derive(Message)]
    enum Old {
        Ping,
        Add(u32),
        Move { x: i32, label: Option<String> },
        Pair(u8, u8),
        Order(BTreeMap<IpAddr, Vec<(u8, ActorRef, Option<OldLine>)>>),
    }

    struct OldLine {
        count: u32,
        unit: OldUnit,
    }

    enum OldUnit {
        Kilo,
        Piece,
    }
}

mod new {
    use super::*;

    data! {
        #[derive(Message)]
        pub enum New {
            Fresh(u8),
            Order(BTreeMap<IpAddr, Vec<(u8, ActorRef, Option<Line>)>>),
            Pair(u8, u8, #[serde(default)] u8),
            #[serde(alias = "Move", alias = "Go")]
            Shift {
                #[serde(default)]
                y: i32,
                #[serde(alias = "label")]
                title: Option<String>,
                x: i32,
            },
            #[serde(alias = "Add")]
            Plus(u32),
            Ping {
                #[serde(default)]
                from: Option<ActorRef>,
            },
        }

        pub struct Line {
            pub unit: Unit,
            #[serde(alias = "count")]
            pub amount: u32,
        }

        pub enum Unit {
            Piece,
            #[serde(alias = "Kilo")]
            Kilogram,
        }
    }
}
use new::{Line, New, Unit};

#[track_caller]
fn assert_becomes<A, B>(sent: impl Fn(ActorRef) -> A, expected: impl Fn(ActorRef) -> B)
where
    A: Message + Serialize + DeserializeOwned + 'static,
    B: Message + Serialize + DeserializeOwned + Clone + Debug + PartialEq + 'static,
{
    let (arrived, keeper) = carry_message::<A, B>(sent).unwrap();
    assert_eq!(arrived, expected(keeper));
}

#[track_caller]
fn assert_alike(old: impl Fn(ActorRef) -> Old, new: impl Fn(ActorRef) -> New) {
    assert_becomes(&old, &new);
    assert_becomes(&new, &old);
    assert_becomes(&new, &new);
}

#[test]
fn a_renamed_variant_or_field_is_understood_both_ways() {
    assert_alike(|_| Old::Add(5), |_| New::Plus(5));
    assert_alike(
        |_| Old::Move { x: 1, label: Some("up".into()) },
        |_| New::Shift { x: 1, y: 0, title: Some("up".into()) },
    );
}

#[test]
fn so_is_one_deep_in_a_message() {
    let key = IpAddr::from([127, 0, 0, 1]);
    assert_alike(
        |actor| {
            Old::Order(
                [(key, vec![(1, actor, Some(OldLine { count: 2, unit: OldUnit::Kilo }))])].into(),
            )
        },
        |actor| {
            New::Order(
                [(key, vec![(1, actor, Some(Line { amount: 2, unit: Unit::Kilogram }))])].into(),
            )
        },
    );
}

#[test]
fn a_new_field_has_its_default_or_is_passed_over() {
    assert_alike(|_| Old::Ping, |_| New::Ping { from: None });
    assert_alike(|_| Old::Pair(1, 2), |_| New::Pair(1, 2, 0));
    assert_becomes(|actor| New::Ping { from: Some(actor) }, |_| Old::Ping);
    assert_becomes(|_| New::Pair(1, 2, 3), |_| Old::Pair(1, 2));
    assert_becomes(|_| New::Shift { x: 1, y: 2, title: None }, |_| Old::Move { x: 1, label: None });
}

#[test]
fn so_is_a_new_address_where_serde_buffers_the_value() {
    data! {
        #[serde(tag = "kind")]
        enum Before { Card { owner: ActorRef } }

        #[serde(tag = "kind")]
        enum After { Card { owner: ActorRef, payer: Option<ActorRef> } }
    }
    let (arrived, owner) =
        carry::<_, Before>(|owner| After::Card { owner, payer: Some(owner) }).unwrap();
    assert_eq!(arrived, Before::Card { owner });
}

#[test]
fn only_an_unknown_variant_is_refused() {
    let error = carry_message::<_, Old>(|_| New::Fresh(1)).unwrap_err();
    assert!(error.contains("`Fresh`: unknown variant"), "{error}");
}

#[test]
fn an_alias_belongs_to_its_own_type_whatever_comes_before_it() {
    type Whole<A, B, C> = (Result<u8, String>, std::net::SocketAddr, A, Box<B>, C);
    mod user {
        use super::*;
        data! { pub enum Event { Made { #[serde(alias = "user")] id: Option<u8> } } }
    }
    mod order {
        use super::*;
        data! { pub enum Event { Made { #[serde(alias = "order")] id: Option<u8> } } }
    }
    data! {
        enum Same { Made { id: Option<u8> } }
        enum Before { Made { id: Option<u8>, user: Option<u8>, order: Option<u8> } }
        enum User { Made { user: Option<u8> } }
        enum Order { Made { order: Option<u8> } }
    }
    let (address, id) = (([127, 0, 0, 1], 1).into(), Some(1));
    let sent = |_| {
        (
            Ok(1),
            address,
            user::Event::Made { id },
            Box::new(order::Event::Made { id }),
            Same::Made { id },
        )
    };
    let (arrived, _) = carry::<Whole<_, _, _>, Whole<User, Order, Before>>(sent).unwrap();
    assert_eq!((arrived.2, *arrived.3), (User::Made { user: id }, Order::Made { order: id }));
    assert_eq!(arrived.4, Before::Made { id, user: None, order: None });
}

#[test]
fn a_rename_with_no_alias_is_reported_with_both_names() {
    #[derive(Serialize, Deserialize)]
    struct Titled {
        title: Option<u8>,
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Labelled {
        label: Option<u8>,
    }
    let error = carry::<_, Labelled>(|_| Titled { title: Some(2) }).unwrap_err();
    assert!(error.contains("a field `title` and no `label`"), "{error}");
}
