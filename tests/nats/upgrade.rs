//! Replacing the nodes one by one, under load, by a build with another message enum.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{AskError, Error, Handle, Host, Name, NoAnswer};

use crate::office::PATIENCE;
use crate::rig::Rig;

trait Build: Message + Serialize + DeserializeOwned + Send + 'static {
    fn entry(id: u64) -> Self;
    fn id(&self) -> Option<u64>;
}

#[derive(Debug, Message, Serialize, Deserialize)]
#[message(module = old)]
enum Old {
    Add { number: u64 },
}

impl Build for Old {
    fn entry(number: u64) -> Self {
        Self::Add { number }
    }

    fn id(&self) -> Option<u64> {
        let Self::Add { number } = self;
        Some(*number)
    }
}

#[derive(Debug, Message, Serialize, Deserialize)]
#[message(module = new)]
enum New {
    Audit,
    #[serde(alias = "Add")]
    Deposit {
        #[serde(default)]
        memo: String,
        #[serde(alias = "number")]
        id: u64,
    },
}

impl Build for New {
    fn entry(id: u64) -> Self {
        Self::Deposit { memo: "new".into(), id }
    }

    fn id(&self) -> Option<u64> {
        if let Self::Deposit { id, .. } = self { Some(*id) } else { None }
    }
}

/// Books each entry, and gives a question back.
struct Bank(mpsc::Sender<u64>);

impl<M: Build> ActorLogic<M> for Bank {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        cause.payload.id().map_or(Ok(()), |id| self.0.send(id))?;
        Ok(cause.from.map_or(Ok(()), |_| turn.reply(cause.payload))?)
    }
}

/// A node that has a bank, and follows another's. Dropping it shuts it down.
struct Branch<'a, M: Build> {
    handle: Handle<M>,
    bank: Name,
    close: Option<Box<dyn FnOnce() + 'a>>,
}

impl<'a, M: Build> Branch<'a, M> {
    fn open(rig: &'a Rig, [name, other]: [&'static str; 2], book: &mpsc::Sender<u64>) -> Self {
        let (connection, book) = (rig.connect("test", name).unwrap(), book.clone());
        let closed = connection.closed();
        let set_up = move |host: &mut Host<M>| {
            host.on_incident(drop);
            host.join(connection).unwrap();
            let bank: ActorRef = host.spawn(Bank(book));
            host.export("bank", bank).unwrap();
            host.follow(other, "bank").unwrap()
        };
        let (handle, bank) = Host::on_thread(set_up).unwrap();
        Self { handle, bank, close: Some(Box::new(|| rig.runtime.block_on(closed))) }
    }

    /// Sends and asks from `first` on while `act` runs, and gives the next id.
    fn under_load(&self, first: u64, act: impl FnOnce()) -> u64 {
        let (handle, bank, is_over) = (&self.handle, &self.bank, AtomicBool::new(false));
        thread::scope(|scope| {
            let load = scope.spawn(|| {
                let ids = (first..)
                    .take_while(|&id| id < first + 2000 || !is_over.load(Ordering::Relaxed));
                let enter = |id| match id % 500 {
                    0 => assert_eq!(
                        handle.blocking_ask_any(bank, M::entry(id), PATIENCE).unwrap().id(),
                        Some(id)
                    ),
                    _ => handle.blocking_send(bank, M::entry(id)).unwrap(),
                };
                first + ids.map(enter).count() as u64
            });
            act();
            is_over.store(true, Ordering::Relaxed);
            load.join().unwrap()
        })
    }
}

impl<M: Build> Drop for Branch<'_, M> {
    fn drop(&mut self) {
        self.handle.shutdown();
        self.handle.blocking_join();
        self.close.take().into_iter().for_each(|close| close());
    }
}

#[test]
fn each_entry_is_booked_once_and_in_order() {
    let (rig, (book, booked)) = (Rig::new(), mpsc::channel());
    let expect = |ids: std::ops::Range<u64>| {
        ids.for_each(|id| assert_eq!(booked.recv_timeout(PATIENCE), Ok(id)))
    };
    let (a, b) = (
        Branch::<Old>::open(&rig, ["a", "b"], &book),
        Branch::<Old>::open(&rig, ["b", "a"], &book),
    );

    let mut new_b = None;
    let half = a.under_load(0, || {
        expect(0..1000);
        drop(b);
        new_b = Some(Branch::<New>::open(&rig, ["b", "a"], &book));
    });
    expect(1000..half);

    let (b, mut new_a) = (new_b.unwrap(), None);
    let audit = || b.handle.blocking_ask(&b.bank, New::Audit, PATIENCE);
    assert_eq!(audit().unwrap_err(), AskError::NoAnswer(NoAnswer::Refused(Error::UnknownVariant)));
    let all = b.under_load(half, || {
        expect(half..half + 1000);
        drop(a);
        new_a = Some(Branch::<New>::open(&rig, ["a", "b"], &book));
    });
    expect(half + 1000..all);
    assert!(matches!(audit(), Ok(New::Audit)) && booked.try_recv().is_err());
}
