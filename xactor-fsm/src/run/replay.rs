//! Holding deferred messages, and replaying them. `settle!` expands it among its own functions.

pub const CAN_HOLD: &str = "a chart with `defer` can hold messages";

macro_rules! replay {
    ($($async:ident, $await:ident)?) => {
        #[inline(always)]
        fn held<'f, T: Step<M, H, C>, M, H, C: ?Sized>(
            frame: &'f mut Frame<'_, T, M, H, C>,
        ) -> &'f mut Held {
            frame.core.held.get_mut().expect(crate::run::replay::CAN_HOLD)
        }

        /// Holds the frame's input, even if that is one too many, so that it becomes a dead letter.
        fn hold<T: Step<M, H, C>, M, H: Host<M>, C: ?Sized>(
            frame: &mut Frame<'_, T, M, H, C>,
            raised: bool,
        ) -> Result<(), Error> {
            let (kind, place) = ((frame.index, frame.outcome_of()), park(frame, raised, None));
            held(frame).push(kind, place, raised);
            let Held { count, limit, .. } = *held(frame);
            frame.agenda.held = count;
            if count > limit { Err(Error::HeldLimit(limit)) } else { Ok(()) }
        }

        /// Drops the held outcomes of work that has been cancelled.
        #[inline(always)]
        fn void_outcomes<T: Step<M, H, C>, M, H: Host<M>, C: ?Sized>(
            frame: &mut Frame<'_, T, M, H, C>,
        ) {
            while const { T::DEFERS && T::INFO.invokes() }
                && let core = &*frame.core
                && let Some(void) = core.held.get().and_then(|held| {
                    held.works().find(|it| core.invoked(it.id) != Some(it.order))
                })
            {
                for ticket in held(frame).take_outcomes(void) {
                    ticket.parked.map(|place| T::unpark(&mut frame.core.memory, place));
                    ticket.deferred.into_iter().for_each(|deferred| frame.host.void(deferred));
                }
                frame.agenda.held = held(frame).count;
            }
        }

        /// Puts the frame's input away. The machine may have a `copy` of it already.
        #[inline]
        fn park<T: Step<M, H, C>, M, H: Host<M>, C: ?Sized>(
            frame: &mut Frame<'_, T, M, H, C>,
            raised: bool,
            copy: Option<usize>,
        ) -> (Option<usize>, Option<xactor_core::Deferred>) {
            let memory = &mut frame.core.memory;
            let lease = &frame.core.held.get().expect(crate::run::replay::CAN_HOLD).lease;
            // A raised event is the chart's own, and no mail.
            if H::KEEPS_MAIL && !raised && matches!(frame.input, Input::Message(_)) {
                let copy = copy.or_else(|| T::park_copy(memory, frame.input));
                return (copy, frame.host.defer(lease, frame.input.take_message()));
            }
            let place = T::park(memory, core::mem::replace(frame.input, Input::Taken));
            (Some(place), frame.host.defer(lease, None))
        }

        /// Replays the oldest message that is no longer deferred, again and again. `last` is how the
        /// step before went.
        ///
        /// Until a row has fired, only the oldest of each variant is tried. Otherwise building up a
        /// backlog that a guard reads would take quadratic time.
        $($async)? fn replay_held<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            last: Offer,
        ) -> Stepped<(), T::Error> {
            let (mut fired, mut steps) = (matches!(last, Offer::Fired), frame.steps);
            held(frame).restart_search();
            if matches!(last, Offer::Deferred) {
                held(frame).pass_newest();
            }
            while frame.is_running()
                && let Some(queue) = held(frame).next_in_search()
            {
                let deferred = held(frame).current(queue).deferred.take();
                fired |= recall!(frame, deferred, |frame, message| {
                    replay_one(data, frame, (queue, message), fired, &mut steps)$(.$await)?
                })?;
            }
            held(frame).shrink_if_empty();
            Ok(())
        }

        /// Offers the message that the search has come to, and says whether a row took it.
        #[inline(always)]
        $($async)? fn replay_one<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            (queue, message): (usize, Option<M>),
            has_fired: bool,
            steps: &mut u32,
        ) -> Stepped<bool, T::Error> {
            let raised = held(frame).current(queue).raised;
            let input = match message {
                Some(message) => Input::Message(message),
                None => {
                    let place = held(frame).current(queue).parked.take();
                    T::unpark(&mut frame.core.memory, place.ok_or(Error::MachineFailed)?)
                }
            };
            held(frame).count -= 1;
            frame.agenda.held = held(frame).count;
            // Each message has a limit of its own, and what it raised shares that.
            (frame.steps, frame.inspected) = (if raised { *steps } else { 0 }, false);
            let work = held(frame).work_of(queue);
            frame.set_outcome_of(work.map(|work| work.id));
            let offer = offer(data, frame, input, raised)$(.$await)??;
            frame.set_outcome_of(None);
            if offer == Offer::Deferred {
                let copy = held(frame).current(queue).parked;
                let (place, alone) = (park(frame, raised, copy), frame.inspected && has_fired);
                let held = held(frame);
                let ticket = held.current(queue);
                (ticket.parked, ticket.deferred) = place;
                held.count += 1;
                held.pass(queue, alone);
                return Ok(false);
            }
            if let Some(copy) = held(frame).remove(queue) {
                T::unpark(&mut frame.core.memory, copy);
            }
            run_agenda(data, frame)$(.$await)??;
            held(frame).restart_search();
            *steps = if raised { frame.steps } else { *steps };
            Ok(true)
        }
    };
}

/// Runs the step of a held message in a frame of its own, with its sender and its execution.
macro_rules! under_its_cause {
    ($outer:ident, $deferred:ident, |$frame:ident, $message:ident| $step:block) => {{
        let (core, context) = (&mut *$outer.core, &mut *$outer.context);
        $outer.host.recall(
            $deferred,
            #[inline(always)]
            |host, $message| {
                crate::run::frame::open_frame!($frame = core, host, context, T::RAISES);
                $step
            },
        )
    }};
}

/// An async chart runs alone, where a message has no cause.
macro_rules! in_this_frame {
    ($outer:ident, $deferred:ident, |$frame:ident, $message:ident| $step:block) => {{
        let ($frame, $message, _) = (&mut *$outer, None, $deferred);
        $step
    }};
}

pub(super) use {in_this_frame, replay, under_its_cause};
