//! Running a chart whose actions are `async`.

use xactor_core::Message;

use crate::chart::Chart;
use crate::flags::Yes;
use crate::machine::Machine;
use crate::run::calls::asynchronous as calls;
use crate::run::host::Alone;
use crate::run::step::AsyncStep;

/// The calls of a [`Machine`] whose chart has an `async fn`. It is in the prelude.
///
/// Each is the machine's own call of that name, and fails as that does. A call that is dropped
/// after it has begun has left its step half done, so it fails the machine.
#[expect(async_fn_in_trait, reason = "a future is `Send` if its chart's methods are")]
pub trait RunAsync<T> {
    /// [`Machine::start`].
    async fn start<M: Message, E>(&mut self) -> Result<(), E>
    where
        T: AsyncStep<M, Alone, (), Error = E>,
    {
        self.start_with(&mut ()).await
    }

    /// [`Machine::dispatch`].
    async fn dispatch<M: Message, E>(&mut self, event: impl Into<M>) -> Result<bool, E>
    where
        T: AsyncStep<M, Alone, (), Error = E>,
    {
        self.dispatch_with(&mut (), event).await
    }

    /// [`Machine::advance`].
    async fn advance<M: Message, E>(&mut self, now: u64) -> Result<(), E>
    where
        T: AsyncStep<M, Alone, (), Error = E>,
    {
        self.advance_with(&mut (), now).await
    }

    /// [`Machine::start_with`].
    async fn start_with<M: Message, C: ?Sized, E>(&mut self, context: &mut C) -> Result<(), E>
    where
        T: AsyncStep<M, Alone, C, Error = E>;

    /// [`Machine::dispatch_with`].
    async fn dispatch_with<M: Message, C: ?Sized, E>(
        &mut self,
        context: &mut C,
        event: impl Into<M>,
    ) -> Result<bool, E>
    where
        T: AsyncStep<M, Alone, C, Error = E>;

    /// [`Machine::advance_with`].
    async fn advance_with<M: Message, C: ?Sized, E>(
        &mut self,
        context: &mut C,
        now: u64,
    ) -> Result<(), E>
    where
        T: AsyncStep<M, Alone, C, Error = E>;
}

impl<T: Chart<IsAsync = Yes>> RunAsync<T> for Machine<T> {
    async fn start_with<M: Message, C: ?Sized, E>(&mut self, context: &mut C) -> Result<(), E>
    where
        T: AsyncStep<M, Alone, C, Error = E>,
    {
        calls::start(self, context).await
    }

    async fn dispatch_with<M: Message, C: ?Sized, E>(
        &mut self,
        context: &mut C,
        event: impl Into<M>,
    ) -> Result<bool, E>
    where
        T: AsyncStep<M, Alone, C, Error = E>,
    {
        calls::dispatch(self, context, event).await
    }

    async fn advance_with<M: Message, C: ?Sized, E>(
        &mut self,
        context: &mut C,
        now: u64,
    ) -> Result<(), E>
    where
        T: AsyncStep<M, Alone, C, Error = E>,
    {
        calls::advance(self, context, now).await
    }
}
