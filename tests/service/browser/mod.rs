//! The pages, as people use them.

mod visitor;

use rustix::process::Signal;
use visitor::Visitor;

use super::{ENDLESS, SHORT, project_of};
use crate::common::Running;
use crate::common::service::Service;

/// It changes all the time, and leaves the cores to the browser.
const LIGHT: &str =
    "match --engine v2 --engine v1 --st 0.002 --each timemargin=60000 --max-moves 20 --games 999999";

fn queues_watches_steers_and_finds(mut visitor: Visitor) {
    let service = Service::start("--concurrency 1");
    let _project = project_of(&service, "");
    visitor.visit(&format!("{}/?page=1", service.url));
    assert_eq!(
        visitor.eval("[...document.querySelectorAll('input')].filter((input) => input.offsetWidth).length"),
        1
    );
    visitor.sign_in(&service.token);
    visitor.sees("There are no runs yet");
    visitor.follow("nav a[href='/new']");
    visitor.sees("Allow ");
    for (name, value) in [("candidate", "idea"), ("preset", "quick"), ("test", "none"), ("games", "x")] {
        visitor.fill(name, value);
    }
    visitor.sees("Give the games as a whole number");
    visitor.fill("games", "999998");
    visitor.sees("999,998 games");
    visitor.sees("serve.sh | 2");
    visitor.point("#queue", &[true, false, true, false]);
    visitor.sees("How the games ended");
    visitor.sees("See <b>draws</b>");
    assert!(service.json("runs")["runs"][1].is_null());
    visitor.point("#copy-result", &[true, false]);
    visitor.sees("Copied");

    visitor.fill("priority", "-7");
    visitor.follow("#priority button");
    visitor.sees("priority -7");
    visitor.follow("#game-2 a");
    visitor.await_true("document.querySelectorAll('#board use').length >= 2");
    visitor.sees("Next game");
    visitor.follow("nav a[href='/machines']");
    visitor.sees("games a minute");
    visitor.follow("nav a[href='/']");
    visitor.follow("#stop-1 button");
    visitor.sees("Stopped");
    service.submit(&format!("--note needle {SHORT}"));
    visitor.await_true("$('#found #run-2') != null");
    visitor.fill("q", "NEEDLE");
    visitor.follow("#search button");
    visitor.sees("1 run found");
    visitor.follow("#found .name");
    visitor.point("#lengths .value rect", &[]);
    visitor.await_true("getComputedStyle($('#lengths .value text')).visibility == 'visible'");
    visitor.point("#again-2 button", &[true, false, true, false]);
    visitor.await_true("location.pathname == '/runs/3'");
    assert!(service.json("runs")["runs"][3].is_null());
    visitor.follow("nav a[href='/progress']");
    visitor.sees("Changes that passed");
    if let Visitor::Chromium(browser) = &visitor {
        let is_for_sign_in = |complaint: &&serde_json::Value| complaint.to_string().contains("status of 401");
        assert_eq!(browser.complaints().into_iter().find(|complaint| !is_for_sign_in(complaint)), None);
        assert!(
            browser.requests().iter().all(|url| url.starts_with(&service.url) || url.starts_with("data:"))
        );
    }
}

fn reads_undisturbed(mut visitor: Visitor) {
    let service = Service::start("--concurrency 1");
    service.await_games(service.submit(LIGHT), 30);
    visitor.arrive(&service, "/runs/1");
    visitor.point("#more summary", &[true, false]);
    visitor.point("[name=note]", &[true, false]);
    visitor.fill("note", "half typed");
    visitor.await_updates();
    assert_eq!(
        visitor
            .eval("$('#more').open && document.activeElement.name == 'note' && document.activeElement.value"),
        "half typed"
    );

    let place = "Math.round($('#every-game').getBoundingClientRect().top)";
    let before =
        visitor.eval(&format!("document.activeElement.blur(), $('#every-game').scrollIntoView(), {place}"));
    service.run(&format!("queue note 1 '{}'", "A long note pushes all else down. ".repeat(20))).exits(0);
    visitor.sees("pushes all else down");
    assert!((visitor.eval(place).as_i64().unwrap() - before.as_i64().unwrap()).abs() <= 1);

    let selected =
        visitor.eval("getSelection().selectAllChildren($('#state .games')), String(getSelection())");
    service.run("queue stop 1").exits(0);
    visitor.sees("Stopped");
    assert_eq!(visitor.eval("String(getSelection())"), selected);
    let games = service.json("runs/1")["summary"]["games"].to_string();
    visitor.eval("getSelection().removeAllRanges()");
    visitor.await_true(&format!("$('#state .games').innerText.replace(',', '').startsWith('{games} of')"));

    // A run that comes in above moves the link from under a pointer that has pressed it.
    service.run("queue resume 1").exits(0);
    service.submit(&format!("--priority -2 {ENDLESS}"));
    visitor.visit(&service.url);
    visitor.await_true("$('#playing #run-1') != null");
    visitor.point("#run-2 .name", &[true]);
    service.submit(&format!("--priority -1 {ENDLESS}"));
    visitor.await_updates();
    assert_eq!(visitor.eval("$('#run-3') == null"), true);
    visitor.point("#run-2 .name", &[false]);
    visitor.await_true("location.pathname == '/runs/2'");
}

fn keeps_ten_pages_live(mut visitor: Visitor) {
    let service = Service::start("--concurrency 1");
    service.submit(ENDLESS);
    service.run("queue stop 1").exits(0);
    visitor.arrive(&service, "/");
    visitor.eval(
        "void (window.others = [...Array(10)].map(() => open('/runs/1', '', 'popup,width=400,height=300')))",
    );
    for note in ["first news", "second news"] {
        service.run(&format!("queue note 1 '{note}'")).exits(0);
        let shows = format!("!other.document.hidden && other.document.body.innerText.includes('{note}')");
        visitor.await_true(&format!("window.others.every((other) => {shows})"));
    }
    visitor.follow("nav a[href='/machines']");
}

fn is_told_of_a_hang_and_of_a_revoked_token(mut visitor: Visitor) {
    let mut service = Service::start("");
    let _project = project_of(&service, "");
    visitor.arrive(&service, "/new");
    visitor.fill("note", "long thought about");
    visitor.eval("scrollTo(0, 9999)");
    let is_in_view = |id| {
        format!(
            "((box) => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight + 1)($('#{id}').getBoundingClientRect())"
        )
    };
    service.process.signal(Signal::STOP);
    visitor.await_true(&is_in_view("connection"));
    service.process = Running(None);
    service.restart();
    visitor.await_true("$('#connection').hidden");

    service.scratch.run("token remove tester --dir lab").exits(0);
    visitor.await_true(&format!("{} && $('#connection').hidden", is_in_view("signed-out")));
    visitor.follow("#signed-out a");
    visitor.sign_in(&service.add_token("again"));
    assert_eq!(visitor.eval("$('[name=note]').value"), "long thought about");
}

macro_rules! in_both_browsers {
    ($($scene:ident),*) => {$(
        mod $scene {
            #[test]
            #[ignore = "needs Chromium and git"]
            fn in_chromium() {
                super::$scene(super::Visitor::chromium([1280, 900], "light"));
            }

            #[test]
            #[ignore = "needs Firefox and git"]
            fn in_firefox() {
                super::$scene(super::Visitor::firefox());
            }
        }
    )*};
}

in_both_browsers!(
    queues_watches_steers_and_finds,
    reads_undisturbed,
    keeps_ten_pages_live,
    is_told_of_a_hang_and_of_a_revoked_token
);

#[test]
#[ignore = "needs Chromium and git"]
fn every_page_fits_a_phone() {
    queues_watches_steers_and_finds(Visitor::chromium([360, 740], "dark"));
}
