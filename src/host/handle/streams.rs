//! A stream as an actor's input.

use std::pin::pin;

use futures_lite::{FutureExt, Stream, StreamExt};

use super::{Handle, SendError};
use crate::host::endings::Waiter;
use crate::host::inbox::Request;
use crate::target::Target;
use crate::{Handles, Host, Recipient};

impl<M: 'static> Handle<M> {
    /// Sends each item of a stream as [`send`](Self::send) does, so that the stream is read no
    /// faster than the actor works. It returns when the stream or the actor has ended, or the host
    /// begins to shut down. A [`Name`](crate::Name) is fed through its restarts.
    ///
    /// # Errors
    /// The host has shut down. An item that it refused is handed back.
    pub async fn feed<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        stream: impl Stream<Item = E>,
    ) -> Result<(), SendError<M>> {
        let (to, mut stream) = (Target::of(&to), pin!(stream));
        let mut ended = pin!(self.end_of(&to));
        let mut closed = pin!(async {
            self.end.shutdown().await;
            None
        });
        // Only the wait for an item is cut short, so none is lost on its way in. One that is ready
        // at a shutdown is handed back, which tells the caller that the stream had more.
        while let Some(item) = ended.as_mut().or(stream.next()).or(closed.as_mut()).await {
            self.send(to.clone(), item).await?;
        }
        Ok(())
    }

    /// Gives `None` once an address has ended. A name or an entity never does.
    async fn end_of<T>(&self, to: &Target) -> Option<T> {
        if let Target::Address(actor) = *to {
            let (follower, ended) = oneshot::channel::<()>();
            let follow =
                move |host: &mut Host<M>| host.add_waiter(actor, Waiter::Follower(follower));
            self.exchange(Request::call(follow), ended).await;
        } else {
            std::future::pending().await
        }
        None
    }
}
