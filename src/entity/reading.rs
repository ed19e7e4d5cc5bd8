//! Reading an entity's state with no host.

use serde::de::DeserializeOwned;

use super::addresses::each_tag;
use super::body::{Body, Stored};
use super::logic::take_senders;
use crate::json;
use crate::store::{Record, StoreError, StoreErrorKind};

impl Record {
    /// The entity's state: for a chart its `Machine<T>`, and for an actor its own type. No migration
    /// runs, and an address in it names no actor.
    ///
    /// # Errors
    /// It does not decode as an `L`.
    pub fn state<L: DeserializeOwned>(&self) -> Result<L, StoreError> {
        let decode = || {
            let mut state = Body::parse(&self.body)?.state;
            each_tag(&mut state, &mut |address| *address = 0.into());
            if !self.states.is_empty() {
                take_senders(&mut state)?;
            }
            json::from_value(state)
        };
        decode().map_err(|error| {
            let version = self.version;
            let why = format!("the record, of version {version}, does not decode: {error}");
            StoreError::new(StoreErrorKind::Damaged, why)
        })
    }
}
