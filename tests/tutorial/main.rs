//! The tutorial. Each of its Rust blocks is a file of `blocks/`, which runs here as in its reader's
//! crate `seats`.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

const PAGE: &str = include_str!("../../docs/tutorial.md");

#[path = "blocks/1_lib.rs"]
#[expect(dead_code, reason = "only a library's fields count as read")]
mod alone;
#[path = "blocks/2_lib.rs"]
mod answering;
#[path = "blocks/6_lib.rs"]
mod durable;

/// A block, with the version of the library that it is written against.
macro_rules! step {
    ($name:ident: $library:ident, $file:literal $(, $($more:item)*)?) => {
        mod $name {
            use crate::$library as seats;

            include!($file);
            $($($more)*)?
        }
    };
}

step!(actor: answering, "blocks/2_actor.rs");
step!(supervised: answering, "blocks/4_supervised.rs");
step!(fixed: durable, "blocks/5_simulated.rs", include!("blocks/5_search.rs"););

step! {
    simulated: answering, "blocks/5_simulated.rs",

    #[test]
    fn the_search_tells_the_story_that_the_page_shows() {
        let failure = two_buyers().search(0..10_000).unwrap_err().to_string();
        let shown = crate::blocks("text").next().unwrap();
        assert!(shown.lines().all(|line| failure.contains(line.trim())), "{failure}");
    }
}

step! {
    served: answering, "blocks/3_main.rs",

    const _: fn() -> Result<(), BoxError> = main;

    #[test]
    fn only_the_first_buyer_holds_the_seat() {
        let paths = ["/hold/ada", "/hold/bob", "/pay/ada"];
        assert_eq!(crate::post_all(app().unwrap(), paths), [200, 409, 200]);
    }
}

step! {
    stored: durable, "blocks/6_main.rs",

    const _: fn() -> Result<(), BoxError> = main;

    #[test]
    fn a_hold_outlives_the_service() {
        let directory = tempfile::tempdir().unwrap();
        let open = |name| Sqlite::open(directory.path().join(name)).unwrap();
        assert_eq!(crate::post_all(app(open("seats.db")).unwrap(), ["/A1/hold/ada"]), [200]);
        // The first host lives on for its timer, so the second gets what a crash would leave.
        open("seats.db").backup(directory.path().join("left.db")).unwrap();
        let paths = ["/A1/hold/bob", "/A1/pay/bob", "/A2/hold/bob", "/A1/pay/ada"];
        assert_eq!(crate::post_all(app(open("left.db")).unwrap(), paths), [409, 409, 200, 200]);
    }
}

/// Serves for as long as these requests take, and gives their statuses.
fn post_all<const N: usize>(app: axum::Router, paths: [&str; N]) -> [u16; N] {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    runtime.spawn(axum::serve(listener, app).into_future());
    paths.map(|path| post(address, path))
}

fn post(address: SocketAddr, path: &str) -> u16 {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "POST {path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response.split(' ').nth(1).unwrap().parse().unwrap()
}

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn each_rust_block_of_the_page_is_in_a_file_that_runs_here() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tutorial/blocks"));
    let read = |file: std::fs::DirEntry| std::fs::read_to_string(file.path()).unwrap();
    let files = Vec::from_iter(folder.unwrap().flatten().map(read));
    for block in blocks("rust") {
        assert!(files.iter().any(|file| file.contains(block)), "no file has this:\n{block}");
    }
    assert!(blocks("rust").count() >= files.len());
}
