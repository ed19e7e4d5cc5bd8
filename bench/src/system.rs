//! A scheduler for a workload, bare or inside a host on tokio.

use std::ops::{Deref, DerefMut};
use std::pin::pin;

use futures_lite::future::poll_once;
use tokio::runtime::{Builder, Runtime};
use xactor::{Handle, Host, Message, Scheduler};

#[derive(Clone, Copy)]
pub enum Place {
    Bare,
    OnTokio,
}

pub enum System<M: 'static> {
    Bare(Box<Scheduler<M>>),
    OnTokio { host: Box<Host<M>>, runtime: Runtime, _handle: Handle<M> },
}

impl<M: Message + 'static> System<M> {
    pub fn new(place: Place) -> Self {
        let Place::OnTokio = place else { return Self::Bare(Box::default()) };
        let (host, _handle) = Host::new();
        let runtime = Builder::new_current_thread().enable_time().build().unwrap();
        Self::OnTokio { host: Box::new(host), runtime, _handle }
    }

    /// Runs until no mail waits, and frees the actors that have ended.
    pub fn settle(&mut self) {
        match self {
            Self::Bare(scheduler) => {
                scheduler.run_until_idle();
                scheduler.reap();
            }
            Self::OnTokio { host, runtime, .. } => runtime.block_on(async {
                while !host.scheduler().is_idle() {
                    poll_once(pin!(host.run_tokio())).await;
                    tokio::task::yield_now().await;
                }
            }),
        }
    }
}

impl<M> Deref for System<M> {
    type Target = Scheduler<M>;

    fn deref(&self) -> &Scheduler<M> {
        match self {
            Self::Bare(scheduler) => scheduler,
            Self::OnTokio { host, .. } => host.scheduler(),
        }
    }
}

impl<M> DerefMut for System<M> {
    fn deref_mut(&mut self) -> &mut Scheduler<M> {
        match self {
            Self::Bare(scheduler) => scheduler,
            Self::OnTokio { host, .. } => host.scheduler_mut(),
        }
    }
}
