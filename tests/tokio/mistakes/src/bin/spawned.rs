#[derive(xactor::Message)]
enum Msg {
    Go,
}

#[tokio::main]
async fn main() {
    let (mut host, _handle) = xactor::Host::<Msg>::new();
    tokio::spawn(host.run_tokio());
}
