//! Each example prints exactly what it should.
#![cfg(not(target_family = "wasm"))]

#[path = "support/example.rs"]
mod support;

#[track_caller]
fn assert_prints(example: &str, expected: &[&str]) -> String {
    let output = support::example(example).output().expect("the example starts");
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{errors}");
    assert_eq!(Vec::from_iter(String::from_utf8_lossy(&output.stdout).lines()), expected);
    errors
}

#[test]
fn quick_start() {
    assert_prints("quick_start", &["delivered 7 messages", "total 6"]);
}

#[test]
fn fuel() {
    let relay = [
        "relay: fuel 3",
        "relay: fuel 2",
        "relay: fuel 1",
        "relay: fuel 0",
        "relay: refused, resource_limit",
    ];
    let expected = [
        &relay[..],
        &["delivered 4, relay is active"],
        &relay,
        &["execution 1 has 0 left, execution 2 has 0 left"],
        &["worker is error (resource_limit), execution 3 has 0 left"],
    ];
    assert_prints("fuel", &expected.concat());
}

#[test]
fn timers() {
    let expected = [
        "timers 2, next deadline 100",
        "timers 2, next deadline 120",
        "whistle at 130",
        "timers 1, next deadline 150",
        "boiled at 200",
        "timers 0, next deadline none",
        "timers 1, next deadline 320",
        "whistle at 400",
        "timers 0, next deadline none",
    ];
    assert_prints("timers", &expected);
}

#[test]
fn lifecycle() {
    let expected = [
        "actor 1: active",
        "actor 2: done",
        "actor 3: error",
        "actor 4: active",
        "actor 2 finished with 42",
        "actor 3 failed with invalid_argument",
        "stopped: 4 1",
        "actor 1: stopped",
        "actor 2: done",
        "actor 3: error",
        "actor 4: stopped",
        "delivered to a stopped actor: 0",
    ];
    assert_prints("lifecycle", &expected);
}

#[test]
fn drivers() {
    let expected = [
        "test_driver: 5 steps",
        "  #1 to 1 from 0, fuel 100",
        "  #2 to 2 from 1, fuel 99",
        "  #3 to 1 from 2, fuel 98",
        "  #4 to 2 from 1, fuel 97",
        "  #5 to 1 from 2, fuel 96",
        "fifo_driver: run_turn(2) delivered 2, idle false",
        "fifo_driver: run_until_idle delivered 3, idle true",
        "the two logs are equal: true",
    ];
    assert_prints("drivers", &expected);
}

#[test]
fn async_driver() {
    let expected = [
        "register 1 = 1",
        "5: Cool at 0 degrees",
        "105: Cool at 40 degrees",
        "register 2 = 1",
        "205: Hot at 70 degrees",
        "register 2 = 0",
        "305: Cool at 45 degrees",
        "register 1 = 0",
    ];
    assert_prints("async_driver", &expected);
}

#[test]
#[cfg(feature = "serde")]
fn checkout() {
    let expected = [
        "bank: asked for 200",
        "cancelled",
        "bank: asked for 1000",
        "saved in Deposit, holding 1",
        "bank: asked for 1000",
        "paid 1000",
        "bank: asked for 4000",
        "paid 4000",
        "Complete",
    ];
    assert_prints("checkout", &expected);
}

#[test]
fn testing() {
    assert_eq!(assert_prints("testing", &[]).lines().last(), Some("No errors detected."));
}

#[test]
fn turnstile() {
    let expected = [
        "turnstile: locked",
        "turnstile: unlocked",
        "turnstile: locked",
        "turnstile: unlocked",
        "visitor: alarm",
        "visitor: refund",
    ];
    assert_prints("turnstile", &expected);
}
