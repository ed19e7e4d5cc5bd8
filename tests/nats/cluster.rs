//! Three servers, of which one is lost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use async_nats::jetstream;
use xactor::remote::nats;

use crate::office::*;
use crate::rig::{Rig, free_address};
use crate::server::Server;

/// They are up, and have yet to elect a leader.
fn cluster() -> [Rig; 3] {
    let addresses = [(); 3].map(|()| free_address());
    let routes = addresses.each_ref().map(|address| format!("\"nats://{address}\"")).join(", ");
    std::array::from_fn(|index| {
        let listen = &addresses[index];
        Rig::on(Server::with(&format!(
            "server_name: \"{index}\"\ncluster {{ name: test, listen: \"{listen}\", routes: [{routes}] }}"
        )))
    })
}

#[test]
fn nothing_is_lost_or_reordered_when_the_leader_is_killed_under_load() {
    let mut rigs = cluster();
    let first = rigs[0].office("first");
    let leader = rigs[0].runtime.block_on({
        let client = rigs[0].client();
        async {
            let stream = jetstream::new(client).get_stream("xactor-mail-test").await.unwrap();
            assert_eq!(stream.cached_info().config.num_replicas, 3);
            stream.cached_info().cluster.clone().unwrap().leader.unwrap().parse::<usize>().unwrap()
        }
    });
    drop(first);
    rigs.swap(0, leader);
    // So `a` has to move to another server too.
    let [doomed, second, third] = &mut rigs;
    let (a, b) = (doomed.office("a"), second.office("b"));
    let (clerk, is_over) = (a.clerk_of("b"), AtomicBool::new(false));
    let sent = thread::scope(|scope| {
        let sender = scope.spawn({
            let (handle, is_over) = (a.handle.clone(), &is_over);
            move || {
                let notes = (0..).take_while(|_| !is_over.load(Ordering::Relaxed));
                notes.map(|note| handle.blocking_send(clerk, Call::Note(note)).unwrap()).count()
            }
        });
        b.assert_notes(0..10_000);
        doomed.server.kill();
        // A node can join while the election goes on.
        let c = Office::open(
            third.runtime.block_on(nats::connect(third.client(), "test", "c")).unwrap(),
        );
        c.assert_echoes(c.clerk_of("a"));
        is_over.store(true, Ordering::Relaxed);
        sender.join().unwrap() as u64
    });
    a.send_notes(clerk, sent..sent + 10_000);
    b.assert_notes(10_000..sent + 10_000);
    a.assert_echoes(clerk);
    assert!(b.noted.try_recv().is_err());
}
