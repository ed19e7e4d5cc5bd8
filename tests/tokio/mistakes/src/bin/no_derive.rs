enum Msg {
    Go,
}

fn main() {
    let (mut host, handle) = xactor::Host::<Msg>::new();
    handle.try_send(xactor::ActorRef::from_address(1), Msg::Go).unwrap();
    host.run();
}
