//! Writing a snapshot.

use serde::ser::{Error as _, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::format::{Snapshot, VERSION, shape, table};
use super::lists::Listed;
use super::names::name;
use super::waits::Moment;
use super::{dones, histories, waits};
use crate::chart::Chart;
use crate::machine::Machine;
use crate::machine_core::Core;
use crate::store::clock::{Clock, Timing};
#[cfg(feature = "alloc")]
use crate::store::held::NOT_COPIED;
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

/// A chart with the option `serde`.
#[diagnostic::on_unimplemented(
    message = "a machine of `{Self}` cannot be saved",
    label = "cannot be saved",
    note = "give its `#[state_machine(…)]` the option `serde`"
)]
pub trait Save: Chart + Serialize {
    /// Writes each active state's data under the state's name.
    fn save_data<S: SerializeMap>(
        memory: &Self::Memory,
        moment: Moment<'_>,
        map: &mut S,
    ) -> Result<(), S::Error>;

    /// Writes a held payload.
    fn save_parked<S: SerializeSeq>(
        _: &Self::Memory,
        _place: usize,
        _raised: bool,
        _: &mut S,
    ) -> Result<(), S::Error> {
        unreachable!("the chart has no `defer`")
    }
}

impl<T: Save> Serialize for Machine<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let now = self.core.clock.get().map_or(0, Clock::present);
        Saving(self, Moment { now, whole: &self.core }).serialize(serializer)
    }
}

/// A machine or a sub-chart, and when it is saved.
pub struct Saving<'a, T: Chart>(pub &'a Machine<T>, pub Moment<'a>);

impl<T: Save> Serialize for Saving<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.write(serializer, false)
    }
}

/// A machine whose owner stores it. It has its deadlines for the time that is left, and null for a
/// held message that only the scheduler has.
pub struct Stored<'a, T: Chart>(pub &'a Machine<T>);

impl<T: Save> Serialize for Stored<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saving(self.0, Moment { now: 0, whole: &self.0.core }).write(serializer, true)
    }
}

impl<T: Save> Saving<'_, T> {
    fn write<S: Serializer>(&self, serializer: S, leaves_gaps: bool) -> Result<S::Ok, S::Error> {
        let Self(Machine { data, core }, moment) = *self;
        if core.phase.get() == Phase::Failed {
            return Err(S::Error::custom(
                "the machine has failed in a step, so it cannot be saved",
            ));
        }
        let started = core.phase.get() != Phase::New;
        let snapshot = Snapshot {
            format: VERSION,
            shape: const { shape(T::INFO) },
            settled: (core.phase.get() != Phase::Unsettled).then_some(const { table(T::INFO) }),
            started,
            states: Listed(core.leaves().map(|leaf| name::<T>(T::index(leaf)))),
            data,
            state_data: StateData(core, moment),
            histories: Listed(histories::list(core)),
            waits: Listed(waits::list(core, moment).filter(move |_| started)),
            done: Listed(dones::list(core).filter(move |_| started)),
            held_limit: held_limit(core),
            held: HeldInputs { core, leaves_gaps },
        };
        snapshot.serialize(serializer)
    }
}

#[cfg(feature = "alloc")]
fn held_limit<T: Chart>(core: &Core<T>) -> Option<u64> {
    let limit = core.held.get()?.limit;
    (limit != crate::store::held::HELD_LIMIT).then_some(limit as u64)
}

#[cfg(not(feature = "alloc"))]
fn held_limit<T: Chart>(_: &Core<T>) -> Option<u64> {
    None
}

struct StateData<'a, T: Chart>(&'a Core<T>, Moment<'a>);

impl<T: Save> Serialize for StateData<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(core, moment) = *self;
        let states = T::INFO.states.iter().enumerate().filter(|_| core.phase.get() != Phase::New);
        let count =
            states.filter(|(state, info)| info.data.is_some() && core.is_in(*state)).count();
        let mut map = serializer.serialize_map(Some(count))?;
        T::save_data(&core.memory, moment, &mut map)?;
        map.end()
    }
}

struct HeldInputs<'a, T: Chart> {
    core: &'a Core<T>,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "nothing is held"))]
    leaves_gaps: bool,
}

impl<T: Save> Serialize for HeldInputs<'_, T> {
    #[cfg(feature = "alloc")]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tickets = self.core.held.get().map(|held| held.in_order()).unwrap_or_default();
        let mut list = serializer.serialize_seq(Some(tickets.len()))?;
        for ticket in tickets {
            match ticket.parked {
                Some(place) => T::save_parked(&self.core.memory, place, ticket.raised, &mut list)?,
                None if self.leaves_gaps => list.serialize_element(&())?,
                None => return Err(S::Error::custom(NOT_COPIED)),
            }
        }
        list.end()
    }

    #[cfg(not(feature = "alloc"))]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_seq(Some(self.core.held.count()))?.end()
    }
}
