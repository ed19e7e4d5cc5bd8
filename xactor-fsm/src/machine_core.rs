//! All of a machine that is not the user's.

use crate::chart::{Chart, Part};
use crate::info::StateKind;
use crate::store::clock::{Timer, Timing, Wait};
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

pub struct Core<T: Chart> {
    pub active: T::Active,
    pub memory: T::Memory,
    pub histories: T::Histories,
    pub(crate) phase: T::Phase,
    pub(crate) clock: T::Clock,
    pub(crate) held: T::Held,
}

impl<T: Chart> Core<T> {
    pub(crate) const fn new() -> Self {
        Self {
            active: T::INITIAL,
            memory: T::MEMORY,
            histories: T::HISTORIES,
            phase: T::Phase::NEW,
            clock: T::Clock::NEW,
            held: T::Held::NEW,
        }
    }

    #[inline]
    pub(crate) fn is_in(&self, state: usize) -> bool {
        let info = &T::INFO.states[state];
        (state..=info.last).contains(&T::index(self.active.as_ref()[info.region]))
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = T::State> + Clone {
        let regions = self.active.as_ref().iter().enumerate();
        regions.filter_map(|(region, &state)| {
            let info = &T::INFO.states[T::index(state)];
            (info.region == region && info.kind != StateKind::Parallel).then_some(state)
        })
    }

    /// Whether a state is active and done.
    pub(crate) fn is_done(&self, state: usize) -> bool {
        let states = T::INFO.states;
        let mut children =
            (state + 1..=states[state].last).filter(|&child| states[child].parent == Some(state));
        match states[state].kind {
            StateKind::Parallel => children.all(|child| self.is_done(child)),
            StateKind::SubChart => {
                let mut is_done = false;
                T::each_sub_chart(&self.memory, &mut |owner, _, part| {
                    is_done |= owner == state && part.is_finished();
                });
                is_done
            }
            _ => children.any(|child| states[child].kind == StateKind::Final && self.is_in(child)),
        }
    }

    /// Makes these states active with no step. What they wait for has yet to begin, and the machine
    /// has yet to settle.
    pub(crate) fn place(&mut self, active: T::Active) {
        self.active = active;
        let outermost = &T::INFO.states[T::index(active.as_ref()[0])];
        if outermost.kind == StateKind::Final && outermost.parent.is_none() {
            return self.phase.set(Phase::Finished);
        }
        self.phase.set(Phase::Unsettled);
        for (place, &state) in T::INFO.dones.iter().enumerate() {
            self.phase.owed_dones()[place] = self.is_done(state);
        }
        for (id, wait) in T::INFO.waits.iter().enumerate() {
            if wait.state.is_none_or(|state| self.is_in(state))
                && let Some(clock) = self.clock.get_mut()
            {
                clock.waits[id] = Wait::New;
            }
        }
        self.clock.get_mut().into_iter().for_each(|clock| clock.time.is_relative = true);
    }

    /// The first timer among those armed up to `order`, and its number.
    #[inline]
    pub(crate) fn first_timer(&self, order: u64) -> Option<(u32, Timer)> {
        let mut first: Option<(u32, Timer)> = None;
        let key = |timer: Timer| (timer.deadline, timer.order);
        self.each_timer(0, &mut |id, timer| {
            if timer.order <= order && first.is_none_or(|(_, first)| key(timer) < key(first)) {
                first = Some((id, timer));
            }
        });
        first
    }
}

impl<T: Chart> Part for Core<T> {
    #[inline(always)]
    fn each_timer(&self, first: u32, visit: &mut dyn FnMut(u32, Timer)) {
        for (wait, id) in self.clock.get().map_or(&[][..], |clock| &clock.waits).iter().zip(first..)
        {
            if let Wait::Armed(timer) = *wait {
                visit(id, timer);
            }
        }
        T::each_sub_chart(&self.memory, &mut |_, id, part| part.each_timer(first + id, visit));
    }

    fn invoked(&self, id: u32) -> Option<u64> {
        if let Some(&Wait::Invoked { order, .. }) = self.clock.get()?.waits.get(id as usize) {
            return Some(order);
        }
        let mut found = None;
        T::each_sub_chart(&self.memory, &mut |_, first, part| {
            found = found.or_else(|| part.invoked(id.checked_sub(first)?));
        });
        found
    }

    fn is_finished(&self) -> bool {
        self.phase.get() == Phase::Finished
    }

    fn each_leaf(&self, visit: &mut dyn FnMut(&'static str)) {
        for leaf in self.leaves().map(T::index) {
            visit(T::INFO.states[leaf].name);
            T::each_sub_chart(&self.memory, &mut |state, _, part| {
                if state == leaf {
                    part.each_leaf(visit);
                }
            });
        }
    }
}

impl<T: Chart<Memory: Clone>> Clone for Core<T> {
    fn clone(&self) -> Self {
        let (memory, clock, held) = (self.memory.clone(), self.clock.clone(), self.held.clone());
        Self { memory, clock, held, ..*self }
    }
}
