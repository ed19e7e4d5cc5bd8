//! Reading a snapshot, and checking that it fits the chart.

use core::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::dones::Raised;
use super::format::{Snapshot, shape, table};
use super::histories::Histories;
use super::lists::{Collect, Collected, with_next};
use super::names::{Name, State, about, misfit};
use super::waits::Waits;
use crate::chart::Chart;
use crate::machine::Machine;
use crate::machine_core::Core;
use crate::run::sub_chart::SubChart;
use crate::selection::Selection;
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

/// A chart with the option `serde`.
#[diagnostic::on_unimplemented(
    message = "a machine of `{Self}` cannot be restored",
    label = "cannot be restored",
    note = "give its `#[state_machine(…)]` the option `serde`"
)]
pub trait Load<'de>: Chart + Deserialize<'de> {
    fn has_data(memory: &Self::Memory, state: usize) -> bool;

    /// Reads the map's next value as the data of a state that has some.
    fn load_data<A: MapAccess<'de>>(
        memory: &mut Self::Memory,
        state: usize,
        map: &mut A,
    ) -> Result<(), A::Error>;

    /// Reads the list's next held input.
    fn load_parked<A: SeqAccess<'de>>(
        _: &mut Self::Memory,
        list: &mut A,
    ) -> Result<Option<Loaded>, A::Error> {
        refuse_held(Self::INFO.name, list)
    }

    /// Moves the payloads of held messages.
    fn move_parked(_from: &mut Self::Memory, _to: &mut Self::Memory) {}
}

/// A held input's payload index, its place, and whether it was raised.
pub type Loaded = (usize, usize, bool);

pub fn refuse_held<'de, A: SeqAccess<'de>>(
    chart: &str,
    list: &mut A,
) -> Result<Option<Loaded>, A::Error> {
    match list.next_element::<IgnoredAny>()? {
        Some(_) => Err(misfit(chart, "it holds deferred messages, and no row defers any")),
        None => Ok(None),
    }
}

type Read<T> = Snapshot<
    Collected<Selection<T>>,
    T,
    StateData<T>,
    Collected<Histories<T>>,
    Collected<Waits<T>>,
    Collected<Raised<T>>,
    Collected<HeldInputs<T>>,
>;

impl<'de, T: Load<'de>> Deserialize<'de> for Machine<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = Read::<T>::deserialize(deserializer)?;
        let (Collected(mut states), Collected(mut held)) = (read.states, read.held);
        let mut core = Core::<T> { memory: read.state_data.0, held: held.order, ..Core::new() };
        T::move_parked(&mut held.memory, &mut core.memory);
        #[cfg(feature = "alloc")]
        if let Some((held, limit)) = core.held.get_mut().zip(read.held_limit) {
            held.limit = limit.try_into().unwrap_or(usize::MAX);
        }
        if let Some(state) = states.complete().filter(|_| read.shape == const { shape(T::INFO) }) {
            return Err(about::<T, _>(state, "or one beside it has to be active, and none is"));
        }
        let is_initial = states.states.as_ref() == T::INITIAL.as_ref();
        if read.started {
            core.histories = read.histories.0.0;
            core.place(states.states);
            read.done.0.restore(&mut core);
            if read.settled == Some(const { table(T::INFO) })
                && core.phase.get() == Phase::Unsettled
            {
                core.phase.set(Phase::Restored);
            }
        } else if !is_initial && read.shape == const { shape(T::INFO) } || core.held.count() > 0 {
            return Err(misfit(T::INFO.name, "it has not started, and yet has left its start"));
        }
        for state in (0..T::STATES.len()).filter(|&state| T::INFO.states[state].data.is_some()) {
            match (read.started && core.is_in(state), T::has_data(&core.memory, state)) {
                (true, false) => {
                    return Err(about::<T, _>(state, "is active, and its data is missing"));
                }
                (false, true) => return Err(about::<T, _>(state, "has data, and is not active")),
                _ => {}
            }
        }
        read.waits.0.restore(&mut core, read.started)?;
        Ok(Self { data: read.data, core })
    }
}

/// Reads the map's next value as a sub-chart.
pub fn next_sub_chart<'de, T: Load<'de>, A: MapAccess<'de>>(
    map: &mut A,
) -> Result<SubChart<T>, A::Error> {
    let machine: Machine<T> = map.next_value()?;
    if machine.core.phase.get() == Phase::New || machine.held() > 0 {
        return Err(misfit(T::INFO.name, "a sub-chart has started, and holds no messages itself"));
    }
    Ok(SubChart::around(machine))
}

impl<'de, T: Chart> Collect<'de> for Selection<T> {
    fn add_next<A: SeqAccess<'de>>(&mut self, list: &mut A) -> Result<bool, A::Error> {
        with_next(list, |Name::<T, _>(State(state), _)| {
            self.add(state).map_err(|conflict| misfit(T::INFO.name, conflict))
        })
    }
}

struct StateData<T: Chart>(T::Memory);

impl<'de, T: Load<'de>> Deserialize<'de> for StateData<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(T::MEMORY))
    }
}

impl<'de, T: Load<'de>> Visitor<'de> for StateData<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from states to their data")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(Name::<T, _>(State(state), _)) = map.next_key()? {
            let info = &T::INFO.states[state];
            if info.data.is_none() || T::has_data(&self.0, state) {
                return Err(about::<T, _>(state, "has no place for the data that it is given"));
            }
            T::load_data(&mut self.0, state, &mut map).map_err(|error| {
                misfit::<A::Error>(
                    T::INFO.name,
                    format_args!("in the data of `{}`: {error}", info.name),
                )
            })?;
        }
        Ok(self)
    }
}

struct HeldInputs<T: Chart> {
    memory: T::Memory,
    order: T::Held,
}

impl<T: Chart> Default for HeldInputs<T> {
    fn default() -> Self {
        Self { memory: T::MEMORY, order: T::Held::NEW }
    }
}

impl<'de, T: Load<'de>> Collect<'de> for HeldInputs<T> {
    fn add_next<A: SeqAccess<'de>>(&mut self, list: &mut A) -> Result<bool, A::Error> {
        let loaded = T::load_parked(&mut self.memory, list)?;
        #[cfg(feature = "alloc")]
        if let Some(((index, place, raised), held)) = loaded.zip(self.order.get_mut()) {
            held.push((index, None), (Some(place), None), raised);
        }
        Ok(loaded.is_some())
    }
}
