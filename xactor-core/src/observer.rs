use crate::{LogEntry, Notice};

/// Watches a run. `()` sees nothing and costs nothing, and a pair is both of its halves.
pub trait Observer<M> {
    /// A delivery, before its actor handles it. A signal has no `payload`.
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        let _ = (entry, payload);
    }

    /// A notice, if the scheduler records them.
    fn noticed(&mut self, notice: &Notice) {
        let _ = notice;
    }

    /// With `false`, turns run without stopping for [`delivered`](Self::delivered).
    fn wants_deliveries(&self) -> bool {
        true
    }

    /// With `false`, notices stay with the scheduler until somebody takes them.
    fn wants_notices(&self) -> bool {
        true
    }
}

impl<M> Observer<M> for () {
    fn wants_deliveries(&self) -> bool {
        false
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

impl<M, O: Observer<M> + ?Sized> Observer<M> for &mut O {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        O::delivered(self, entry, payload);
    }

    fn noticed(&mut self, notice: &Notice) {
        O::noticed(self, notice);
    }

    fn wants_deliveries(&self) -> bool {
        O::wants_deliveries(self)
    }

    fn wants_notices(&self) -> bool {
        O::wants_notices(self)
    }
}

impl<M, A: Observer<M>, B: Observer<M>> Observer<M> for (A, B) {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        self.0.delivered(entry, payload);
        self.1.delivered(entry, payload);
    }

    fn noticed(&mut self, notice: &Notice) {
        self.0.noticed(notice);
        self.1.noticed(notice);
    }

    fn wants_deliveries(&self) -> bool {
        self.0.wants_deliveries() || self.1.wants_deliveries()
    }

    fn wants_notices(&self) -> bool {
        self.0.wants_notices() || self.1.wants_notices()
    }
}
