//! Recordings that release 0.1.0 made of `office`. They must never be made again.
//!
//! Each has concurrent asks, requests, jobs, timers and restarts. The diaries are those of that run.

mod office;

use xactor::remote::InProcess;
use xactor::{Recording, Replayed};

use self::office::{Clerk, Msg};

fn open(sample: &str) -> Recording<Msg> {
    Recording::open(format!("tests/sim/samples/version-1-{sample}.jsonl")).unwrap()
}

fn diary((replayed, clerk): (Replayed<Msg>, xactor::ActorRef<Clerk>)) -> String {
    assert!(!replayed.is_cut_short);
    replayed.host.scheduler().logic::<Clerk>(clerk).unwrap().diary.join(", ")
}

#[test]
fn a_lone_host_replays() {
    assert_eq!(
        diary(open("alone").replay(office::alone).unwrap()),
        "11, 21, 31, lost, lost, lost, lost, 41, at 26, at 52, 91, 101, lost, lost, at 78, 121"
    );
}

#[test]
fn a_node_that_asks_replays() {
    assert_eq!(
        diary(open("front").replay(|host| office::front(host, &InProcess::new())).unwrap()),
        "11, 21, 31, 41, lost, lost, lost, lost, lost, at 26, at 52, 91, 101, lost, lost, at 78, 121"
    );
}

#[test]
fn a_node_that_answers_replays() {
    let (replayed, _) = open("back").replay(|host| office::back(host, &InProcess::new())).unwrap();
    assert_eq!(replayed.log.to_string().matches("Price").count(), 10);
}
