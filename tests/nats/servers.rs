//! Servers as operators set them up.

use std::time::Duration;

use async_nats::jetstream;
use futures_lite::StreamExt;
use xactor::remote::{NodeError, nats};

use crate::office::*;
use crate::rig::{Rig, free_address};
use crate::server::Server;

/// A node can start, be refused its name a second time, talk, and start again.
fn assert_a_whole_life(rig: &Rig) {
    let a = rig.office("a");
    for _ in 0..2 {
        let connection = rig.connect("test", "b").unwrap();
        let (closed, b) = (connection.closed(), Office::open(connection));
        assert!(matches!(rig.connect("test", "b"), Err(NodeError::NameTaken(_))));
        b.assert_echoes(b.clerk_of("a"));
        drop(b);
        rig.runtime.block_on(closed);
    }
    drop(a);
}

fn assert_carries_large_mail(a: &Office, b: &Office) {
    let (clerk, large) = (a.clerk_of("b"), || Call::Text("x".repeat(200_000)));
    a.handle.blocking_send(clerk, large()).unwrap();
    a.send_notes(clerk, 0..5000);
    assert!(b.noted.recv_timeout(PATIENCE) == Ok(large()));
    b.assert_notes(0..5000);
}

#[test]
fn nodes_that_start_together_on_a_new_network_all_get_in() {
    let rig = Rig::new();
    let clients = [(); 4].map(|()| rig.client());
    for network in 0..30 {
        let join = |(name, client)| {
            rig.runtime
                .spawn(async move { nats::connect(client, &format!("n{network}"), name).await })
        };
        for node in Vec::from_iter(["a", "b", "c", "d"].into_iter().zip(clients.clone()).map(join))
        {
            drop(rig.runtime.block_on(node).unwrap().unwrap());
        }
    }
}

#[test]
fn the_permissions_in_the_manual_are_enough() {
    let page = include_str!("../../docs/nats.md");
    let permissions = page.split("```text").nth(1).and_then(|it| it.split("```").next()).unwrap();
    let user = format!("user: node, password: test\n{}", permissions.replace("NETWORK", "test"));
    let rig = Rig::on(Server::with(&format!("authorization {{ users: [{{ {user} }}] }}")));
    assert_a_whole_life(&rig);
    assert_carries_large_mail(&rig.office("c"), &rig.office("b"));
}

#[test]
fn a_subscriber_to_every_subject_holds_no_name() {
    let rig = Rig::new();
    let _everything = rig.runtime.block_on(rig.client().subscribe("xactor.>")).unwrap();
    assert_a_whole_life(&rig);
}

#[test]
fn a_small_max_payload_is_no_limit() {
    let rig = Rig::on(Server::with("max_payload: 1024"));
    assert_carries_large_mail(&rig.office("a"), &rig.office("b"));
}

#[test]
fn nor_is_a_streams_limit_that_is_lowered_later() {
    let rig = Rig::new();
    let (a, b, client) = (rig.office("a"), rig.office("b"), rig.client());
    rig.runtime.block_on(async {
        let context = jetstream::new(client);
        let mut config =
            context.get_stream("xactor-mail-test").await.unwrap().cached_info().config.clone();
        config.max_message_size = 4096;
        context.update_stream(config).await.unwrap();
    });
    assert_carries_large_mail(&a, &b);
}

#[test]
fn a_small_account_that_requires_limits_has_room() {
    let rig = Rig::on(Server::with(
        "accounts { A { users: [{ user: node, password: test }]
                        jetstream { max_file: 16MB, max_bytes_required: true } } }",
    ));
    assert_a_whole_life(&rig);
    let options = nats::Options::new().stream_bytes(1 << 30);
    let error = rig.runtime.block_on(options.connect(rig.client(), "large", "a")).unwrap_err();
    assert!(error.to_string().contains("insufficient storage"), "{error}");
}

#[test]
fn a_leaf_node_reaches_the_hubs_domain_and_cannot_take_a_name_again_in_its_own() {
    let (port, domain) =
        (free_address(), |name| format!("jetstream {{ store_dir: STORE, domain: {name} }}"));
    let hub =
        Rig::on(Server::with(&format!("{}\nleafnodes {{ listen: \"{port}\" }}", domain("hub"))));
    let remotes = format!("leafnodes {{ remotes: [{{ url: \"nats://{port}\" }}] }}");
    let leaf = Rig::on(Server::with(&format!("{}\n{remotes}", domain("leaf"))));
    let _b = hub.office("b");
    for (name, options) in [
        ("a", nats::Options::new().domain("hub")),
        ("c", nats::Options::new().api_prefix("$JS.hub.API.")),
    ] {
        let node = Office::open(
            leaf.runtime.block_on(options.connect(leaf.client(), "test", name)).unwrap(),
        );
        node.assert_echoes(node.clerk_of("b"));
    }
    assert!(matches!(leaf.connect("test", "b"), Err(NodeError::NameTaken(_))));
}

#[test]
fn an_idle_node_leaves_the_api_alone_and_still_mends_its_consumer() {
    let rig = Rig::new();
    let (a, _b, client) = (rig.office("a"), rig.office("b"), rig.client());
    let clerk = a.clerk_of("b");
    a.assert_echoes(clerk);
    let _alone = rig.office("alone");
    rig.runtime.block_on(async {
        let mut calls = client.subscribe("$JS.API.>").await.unwrap();
        let call = tokio::time::timeout(Duration::from_secs(7), calls.next()).await;
        assert!(call.is_err(), "{call:?}");
        jetstream::new(client).delete_consumer_from_stream("b", "xactor-mail-test").await.unwrap();
    });
    a.assert_echoes(clerk);
}

#[test]
fn a_server_with_no_jetstream_is_named() {
    let error = Rig::on(Server::with("# No STORE")).connect("test", "a").unwrap_err();
    assert!(error.to_string().contains("JetStream"), "{error}");
}

#[test]
fn a_node_that_leaves_frees_its_consumer() {
    let rig = Rig::on(Server::with(
        "accounts { A { users: [{ user: node, password: test }], jetstream { max_consumers: 2 } } }",
    ));
    for name in ["a", "b", "c"] {
        let closed = rig.connect("test", name).unwrap().closed();
        rig.runtime.block_on(closed);
    }
}

#[test]
fn a_message_that_the_stream_could_never_hold_is_refused() {
    let rig = Rig::new();
    let connection = nats::Options::new().stream_bytes(100_000).connect(rig.client(), "test", "a");
    let (a, _b) = (Office::open(rig.runtime.block_on(connection).unwrap()), rig.office("b"));
    let answer = a.handle.blocking_ask(a.clerk_of("b"), Call::Text("x".repeat(200_000)), PATIENCE);
    assert!(answer.unwrap_err().to_string().contains("too large"));
}
