//! Timeouts and `invoke`s, in a snapshot.

use serde::Serialize;
use serde::de::{self, SeqAccess};

use super::format::{NamedWait, Status, row_of};
use super::lists::{Collect, with_next};
use super::names::{Name, Owner, WaitText, is_same_text, misfit, name};
use crate::chart::{Chart, Part};
use crate::info::{WaitInfo, WaitKind};
use crate::machine_core::Core;
use crate::store::clock::{Timer, Timing, Wait};

/// The time of a snapshot, and the outermost machine.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub(super) now: u64,
    pub(super) whole: &'a dyn Part,
}

impl Moment<'_> {
    /// Timeouts that are overdue all have no time left. So they are numbered anew, to fire in the
    /// order of their deadlines.
    fn status(self, Timer { deadline, period, mut order }: Timer) -> Status {
        if deadline <= self.now {
            let own = (deadline, core::mem::take(&mut order));
            self.whole
                .each_timer(0, &mut |_, it| order += u64::from((it.deadline, it.order) <= own));
        }
        Status::Armed { left: deadline.saturating_sub(self.now), period, order }
    }
}

/// Those that are over are listed too, so that a chart's new ones can be told from them.
pub fn list<T: Chart>(
    core: &Core<T>,
    moment: Moment<'_>,
) -> impl Iterator<Item = impl Serialize> + Clone {
    let waits = core.clock.get().map_or(&[][..], |clock| &clock.waits).iter().zip(T::INFO.waits);
    let active = waits.filter(|(_, info)| info.state.is_none_or(|state| core.is_in(state)));
    active.filter_map(move |(wait, info)| {
        let status = match *wait {
            Wait::New => return None,
            Wait::Idle => Status::Over,
            Wait::Invoked { serial: 0, .. } => Status::Invoked,
            Wait::Invoked { serial, .. } => Status::Work(serial),
            Wait::Armed(timer) => moment.status(timer),
        };
        let (state, row) = (info.state.map_or("_", name::<T>), row_of(T::INFO, info));
        Some(NamedWait { state, name: info.text, row, status })
    })
}

/// The waits that the chart still has. The others are `New`.
pub struct Waits<T: Chart> {
    /// Those whose rows are as they were.
    same: T::Clock,
    /// The rest, in the first places that have their names.
    changed: T::Clock,
    /// The `invoke`s of states that have lost one which an entity had begun.
    suspect: T::Clock,
}

/// The first wait in `clock` that is `New` and passes the test.
fn vacancy<T: Chart>(
    clock: &mut T::Clock,
    test: impl Fn(&WaitInfo) -> bool,
) -> Option<(&mut Wait, &'static WaitInfo)> {
    let mut waits = clock.get_mut()?.waits.iter_mut().zip(T::INFO.waits);
    waits.find(|(wait, info)| **wait == Wait::New && test(info))
}

fn is_named(wait: &WaitInfo, state: Option<usize>, text: &str) -> bool {
    wait.state == state && is_same_text(wait.text, text)
}

fn entries<T: Chart>(
    clock: &T::Clock,
) -> impl Iterator<Item = (usize, (&Wait, &'static WaitInfo))> {
    let waits = clock.get().map_or(&[][..], |clock| &clock.waits).iter().zip(T::INFO.waits);
    waits.enumerate().filter(|(_, (wait, _))| **wait != Wait::New)
}

impl<T: Chart> Default for Waits<T> {
    fn default() -> Self {
        let mut clock = T::Clock::NEW;
        clock.get_mut().into_iter().for_each(|clock| clock.waits.fill(Wait::New));
        Self { same: clock.clone(), changed: clock.clone(), suspect: clock }
    }
}

impl<'de, T: Chart> Collect<'de> for Waits<T> {
    fn add_next<A: SeqAccess<'de>>(&mut self, list: &mut A) -> Result<bool, A::Error> {
        with_next(list, |saved: NamedWait<Name<T, Owner>, Name<T, WaitText>>| {
            let (Owner(state), WaitText(text)) = (saved.state.0, saved.name.0);
            let has_name = |info: &WaitInfo| text.is_some_and(|text| is_named(info, state, text));
            let found =
                vacancy::<T>(&mut self.same, |it| has_name(it) && row_of(T::INFO, it) == saved.row)
                    .or_else(|| vacancy::<T>(&mut self.changed, has_name));
            let Some((wait, info)) = found else {
                // Other work has never begun, or begins again in any case.
                let is_lost = matches!(saved.status, Status::Work(_));
                let is_like = |it: &WaitInfo| it.state == state && it.kind == WaitKind::Invoke;
                while is_lost && let Some((wait, _)) = vacancy::<T>(&mut self.suspect, is_like) {
                    *wait = Wait::Idle;
                }
                return Ok(());
            };
            *wait = match (saved.status, info.kind) {
                (Status::Over, _) => Wait::Idle,
                (Status::Invoked, WaitKind::Invoke) => Wait::Invoked { order: 0, serial: 0 },
                (Status::Work(serial), WaitKind::Invoke) => Wait::Invoked { order: 0, serial },
                (
                    Status::Armed { left, period, order },
                    kind @ (WaitKind::After | WaitKind::Every),
                ) if (period > 0) == (kind == WaitKind::Every) && order <= i64::MAX as u64 => {
                    Wait::Armed(Timer { deadline: left, order, period })
                }
                _ => {
                    return Err(misfit(
                        T::INFO.name,
                        format_args!("`{}` cannot stand as it does", info.text),
                    ));
                }
            };
            Ok(())
        })
    }
}

impl<T: Chart> Waits<T> {
    pub fn restore<E: de::Error>(mut self, core: &mut Core<T>, is_started: bool) -> Result<(), E> {
        for (_, (&wait, info)) in entries::<T>(&self.changed) {
            if let Some((place, _)) =
                vacancy::<T>(&mut self.same, |it| is_named(it, info.state, info.text))
            {
                *place = wait;
            }
        }
        for (id, (_, info)) in entries::<T>(&self.suspect) {
            if entries::<T>(&self.same).all(|same| same.0 != id) {
                let why = format_args!(
                    "`{}` may be earlier work under a new name, which must not happen twice; have a \
                     migration rename the old one in `waits`, or remove it there",
                    info.text
                );
                return Err(misfit(T::INFO.name, why));
            }
        }
        for (id, (&wait, info)) in entries::<T>(&self.same) {
            let is_active = is_started && info.state.is_none_or(|state| core.is_in(state));
            let Some(clock) = core.clock.get_mut().filter(|_| is_active) else {
                let (text, state) =
                    (info.text, info.state.map_or("_", |it| T::INFO.states[it].name));
                return Err(misfit(
                    T::INFO.name,
                    format_args!("`{state}` is not active, and waits for `{text}`"),
                ));
            };
            clock.waits[id] = wait;
        }
        let mut last_order = 0;
        core.each_timer(0, &mut |_, timer| last_order = timer.order.max(last_order));
        core.clock.get_mut().into_iter().for_each(|clock| clock.time.last_order = last_order);
        Ok(())
    }
}
