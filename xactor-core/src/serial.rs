//! An address, for serde.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ActorRef;

impl ActorRef {
    /// An address serialises as a newtype struct of this name around its number, so that a
    /// wrapping serializer can tell it from any other number, and translate it.
    pub const SERDE_NAME: &str = "$xactor::ActorRef";
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "$xactor::ActorRef")]
struct Address(u64);

impl<P> Serialize for ActorRef<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Address(self.address()).serialize(serializer)
    }
}

impl<'de, P> Deserialize<'de> for ActorRef<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Address::deserialize(deserializer).map(|number| ActorRef::from_address(number.0).assume())
    }
}
