//! What stands for `entities` in a build without them.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::{Output, Runtime};
use crate::ActorRef;
use crate::target::Lookup;

pub struct Hosted<M>(Infallible, PhantomData<M>);

impl<M> Hosted<M> {
    pub(super) fn was_evicted(&self, _: ActorRef) -> bool {
        match self.0 {}
    }
}

impl<M: 'static> Runtime<M> {
    pub(super) fn reach(&mut self, _: Lookup) {}

    pub fn maintain_entities(&mut self, _commits: bool) {}

    pub(super) fn entities_deadline(&self) -> Option<u64> {
        None
    }

    pub(super) fn next_eviction(&self) -> Option<u64> {
        None
    }

    pub(super) fn is_entity(&self, _: ActorRef) -> bool {
        false
    }

    pub(super) fn is_storing(&self) -> bool {
        false
    }

    pub(super) fn next_entity_output(&mut self) -> Option<Output<M>> {
        None
    }

    pub(super) fn close_entities(&mut self) {}
}
