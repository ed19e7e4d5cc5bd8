//! The page, in headless Chromium. `CHROMIUM` names the browser, if it is not `chromium`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use xactor::sim::Trace;

use crate::turnstile::*;

/// What the page showed each time that `actions` called `see`.
pub fn browse(name: &str, trace: &Trace, actions: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("page-{name}"));
    fs::create_dir_all(&folder).unwrap();
    // Left there, for a person to look at.
    fs::write(folder.join("run.html"), trace.html()).unwrap();
    let driver =
        format!("<script>{}report(() => {{ {actions} }})</script>", include_str!("page.js"));
    fs::write(folder.join("driven.html"), trace.html() + &driver).unwrap();

    let mut browser = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    browser.args(["--disable-sync", "--window-size=1280,800", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&folder).unwrap()) == 0 {
        // It refuses to start as root otherwise.
        browser.arg("--no-sandbox");
    }
    let output = browser.arg(folder.join("driven.html")).output();
    let output = output.expect("this test needs `chromium` on the PATH, or a browser in CHROMIUM");
    drop(fs::remove_dir_all(folder.join("profile")));

    let shown = String::from_utf8_lossy(&output.stdout);
    let shown = shown.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let report =
        shown.split_once("<html lang=\"en\"><<<").and_then(|(_, rest)| rest.rsplit_once(">>>"));
    let (report, _) =
        report.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(report).unwrap()
}

#[test]
fn a_person_steps_and_filters() {
    let trace = trace_of(2, [Msg::Coin(25), Msg::Coin(30), Msg::Push, Msg::Scrap]);
    let actions = "
        see('#facts dd'); see('#states > *');
        press('next'); hit('ArrowDown'); see('#title, #payload, #notes li'); see('#states dd');
        press('previous'); see('#states dd');
        hit('End'); see('#states dd');
        type('actor', 'Gate#2'); see('#count, .row[role] > :first-child');
        type('actor', ''); type('execution', 'fresh-5'); see('#count, #payload');
        type('execution', 'none'); press('next'); see('#count, #title');
        type('execution', ''); press('first'); document.querySelector('#facts button').click(); see('#count');";
    let expected = [
        "1 ms|outside|Gate#1|fresh-3|50",
        "Gate#1|Open|Gate#2|Locked",
        "Step 3|Push|Open + Push => Locked",
        "Locked|Open",
        "Open|Open",
        "Locked|Scrapped (stopped)",
        "2 of 4 steps|2|4",
        "1 of 4 steps|Push",
        "0 of 4 steps|No step to show",
        "2 of 4 steps",
    ];
    assert_eq!(browse("steps", &trace, actions), expected);
}

#[test]
fn a_payload_stays_text() {
    const TEXT: &str =
        "</script><!--<script><img src=x onerror=alert(1)> &lt; \"{run}\" \u{2028} é";
    let seen = browse(
        "text",
        &trace_of(1, [Msg::Say(Raw(TEXT))]),
        "see('#payload'); see('.row[role] > :nth-child(5)'); seen.push(`${document.images.length}`)",
    );
    assert_eq!(seen, [&format!("Say({TEXT})"), &format!("Say({TEXT})"), "0"]);
}

#[test]
fn a_hundred_thousand_turns_stay_a_small_page() {
    let messages =
        (0..100_000).map(|turn| if turn / 5 % 2 == 0 { Msg::Coin(25) } else { Msg::Push });
    let actions = "
        see('#count');
        scrollList(1); see('.row[role]:last-child > :first-child');
        type('number', '54321'); see('[aria-selected=true] > :first-child, #states dd');
        hit('End'); see('[aria-selected=true] > :first-child');
        type('actor', 'Gate#3'); see('#count');
        seen.push(`${document.querySelectorAll('*').length < 1000}`);";
    let expected = [
        "100000 of 100000 steps",
        "100000",
        "54321|Open|Locked|Locked|Locked|Locked",
        "100000",
        "20000 of 100000 steps",
        "true",
    ];
    assert_eq!(browse("long", &trace_of(5, messages), actions), expected);
}
