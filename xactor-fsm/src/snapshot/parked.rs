//! The payloads of held messages, in a snapshot.

use serde::de::SeqAccess;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize};
use xactor_core::{Ended, Message};

use super::load::{Loaded, refuse_held};
use crate::input::Input;
use crate::store::parking::{Nothing, Parking, Whole};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum HeldInput<M> {
    Message(M),
    Raised(M),
    Ended(Ended),
}

impl<P> Parking<P> {
    pub fn save<S: SerializeSeq>(
        &self,
        place: usize,
        raised: bool,
        list: &mut S,
    ) -> Result<(), S::Error>
    where
        P: SaveParked,
    {
        self.places[place].as_ref().expect("a ticket has its payload").save(raised, list)
    }
}

pub trait SaveParked {
    fn save<S: SerializeSeq>(&self, raised: bool, list: &mut S) -> Result<(), S::Error>;
}

impl<M: Serialize> SaveParked for Whole<M> {
    fn save<S: SerializeSeq>(&self, raised: bool, list: &mut S) -> Result<(), S::Error> {
        list.serialize_element(&match &self.0 {
            Input::Message(message) if raised => HeldInput::Raised(message),
            Input::Message(message) => HeldInput::Message(message),
            Input::Ended(ended) => HeldInput::Ended(*ended),
            Input::Taken => unreachable!("a ticket has its payload"),
        })
    }
}

impl SaveParked for Nothing {
    fn save<S: SerializeSeq>(&self, _: bool, _: &mut S) -> Result<(), S::Error> {
        match *self {}
    }
}

impl<P> Parking<P> {
    pub fn load<'de, A: SeqAccess<'de>>(
        &mut self,
        chart: &str,
        list: &mut A,
    ) -> Result<Option<Loaded>, A::Error>
    where
        P: LoadParked<'de>,
    {
        P::load(self, chart, list)
    }
}

pub trait LoadParked<'de>: Sized {
    fn load<A: SeqAccess<'de>>(
        parking: &mut Parking<Self>,
        chart: &str,
        list: &mut A,
    ) -> Result<Option<Loaded>, A::Error>;
}

impl<'de, M: Message + Deserialize<'de>> LoadParked<'de> for Whole<M> {
    fn load<A: SeqAccess<'de>>(
        parking: &mut Parking<Self>,
        _: &str,
        list: &mut A,
    ) -> Result<Option<Loaded>, A::Error> {
        Ok(list.next_element()?.map(|held: HeldInput<M>| {
            let raised = matches!(held, HeldInput::Raised(_));
            let (index, input) = match held {
                HeldInput::Message(it) | HeldInput::Raised(it) => (it.index(), Input::Message(it)),
                HeldInput::Ended(ended) => (Ended::index::<M>(), Input::Ended(ended)),
            };
            (index, parking.park(input), raised)
        }))
    }
}

impl<'de> LoadParked<'de> for Nothing {
    fn load<A: SeqAccess<'de>>(
        _: &mut Parking<Self>,
        chart: &str,
        list: &mut A,
    ) -> Result<Option<Loaded>, A::Error> {
        refuse_held(chart, list)
    }
}
