//! The form tests what it shows.

use regex::Regex;

use super::project_of;
use crate::common::project::{Project, networks};
use crate::common::service::{Reply, Service};

fn shown(page: &str) -> String {
    Regex::new(r#"name="shown" value="([^"]*)""#).unwrap().captures(page).unwrap()[1].into()
}

fn problem(page: &str, field: &str) -> String {
    let found = Regex::new(&format!(r#"id="{field}-problem"[^>]*>([^<]*)"#)).unwrap().captures(page);
    found.unwrap_or_else(|| panic!("no problem with {field} in {page}"))[1].into()
}

/// Looks at the form, and sends it.
fn queue(service: &Service, fields: &str) -> Reply {
    service.post("/new", &format!("{fields}&shown={}", shown(&service.page(&format!("/new?{fields}")))))
}

fn queued(service: &Service, fields: &str) -> u64 {
    let reply = queue(service, fields);
    assert_eq!(reply.status, 303, "{}", reply.text);
    reply.headers["location"].to_str().unwrap()["/runs/".len()..].parse().unwrap()
}

#[test]
#[ignore = "needs git"]
fn the_newer_of_the_clones_and_origins_branch_is_shown_and_only_what_was_shown_is_queued() {
    let service = Service::start("");
    let (project, fields) = (project_of(&service, ""), "candidate=idea&preset=quick&test=none&games=2");
    project.shell(".", "git clone -q repo origin; cd repo; git remote add origin ../origin");
    project.shell("origin", "git commit -q --allow-empty -m Pushed");
    let page = service.await_page(
        &format!("/new?{fields}"),
        &["</code> Pushed", "</code> First", "2 commits that", "serve.sh | 2 +-"],
    );
    assert!(page.contains("name=\"base\" value=\"main\"") && page.contains("<option value=\"idea\">"));

    project.commit("git merge -q origin/idea", "Not pushed");
    let refused = service.post("/new", &format!("{fields}&shown={}", shown(&page)));
    assert!(refused.status == 400 && refused.text.contains("</code> Not pushed"), "{}", refused.text);
    let run = service.await_state(queued(&service, fields), "finished");
    let played = &run["summary"]["record"]["revisions"][0];
    assert_eq!(
        (&run["id"], &played["subject"], &run["summary"]["games"]),
        (&1.into(), &"Not pushed".into(), &2.into())
    );
    assert!(service.page("/?q=idea").contains("1 run found"));

    project.shell("origin", "git commit -q --allow-empty -m Apart");
    assert!(
        problem(&service.await_page(&format!("/new?{fields}"), &["separate ways"]), "candidate")
            .contains("heads/idea")
    );
    assert!(service.page("/new?candidate=heads/idea").contains("</code> Not pushed"));
}

#[test]
#[ignore = "needs git"]
fn each_mistake_is_told_beside_its_field() {
    let service = Service::start("");
    let _project = project_of(&service, "");
    for (fields, field, words) in [
        ("candidate=", "candidate", "Choose a branch"),
        ("candidate=idae", "candidate", "no branch, tag or commit named idae"),
        ("candidate=idea&base=HEAD", "candidate", "nothing to test"),
        ("candidate=main&candidate_options=Hash%3D2&base_options=hash%3D2", "candidate", "nothing to test"),
        ("candidate=idea&base_options=Hash", "base_options", "NAME=VALUE"),
        ("candidate=idea&base_network=none.nnue", "base_network", "no file none.nnue"),
        ("candidate=idea&test=bounds&bounds=5,0", "bounds", "the lower first"),
        ("candidate=idea&bounds=0,3", "bounds", "Other bounds"),
        ("candidate=idea&games=many", "games", "whole number"),
        ("candidate=idea&test=none&then=ltc", "then", "needs a test"),
        ("candidate=idea&flags=--out+x", "flags", "leave it out"),
        ("candidate=idea&priority=high", "priority", "whole number"),
    ] {
        let reply = queue(&service, fields);
        assert!(
            reply.status == 400 && problem(&reply.text, field).contains(words),
            "{fields}: {}",
            reply.text
        );
    }
    assert!(service.json("runs")["runs"][0].is_null());
    service.scratch.write("lab/runner.toml", "");
    assert!(service.page("/new").contains(&service.scratch.path("lab/runner.toml").display().to_string()));
}

#[test]
#[ignore = "needs git"]
fn a_presets_own_test_stands_unless_another_is_chosen() {
    let service = Service::start("--concurrency 1");
    let _project = project_of(
        &service,
        "presets.wide = { nodes = 50, sprt = [-9, 9] }\npresets.fixed = { nodes = 50, games = 4 }",
    );
    service.submit(&format!("--priority 1 {}", super::ENDLESS));
    assert!(service.page("/new").contains("wide <small>--sprt=-9,9 --nodes 50</small>"));
    for (fields, cost, flag) in [
        ("preset=wide", "a test of [-9, 9]", Some("-9,9")),
        ("preset=quick", "a test of [0, 5]", Some("0,5")),
        ("preset=fixed", "no test", None),
        ("preset=quick&then=fixed", "a test of [0, 5]", Some("0,5")),
        ("preset=wide&test=non-regression", "a test of [-5, 0]", Some("-5,0")),
        ("preset=wide&test=bounds&bounds=[0,+3]", "a test of [0, 3]", Some("0,3")),
        ("preset=wide&test=none", "no test", None),
    ] {
        let fields = format!("candidate=idea&{fields}").replace('[', "%5B").replace(']', "%5D");
        assert!(
            service.page(&format!("/new?{fields}")).contains(&format!("<small>{cost}</small>")),
            "{fields}"
        );
        let command = service.json(&format!("runs/{}", queued(&service, &fields)))["command"].to_string();
        assert!(
            flag.map_or(!command.contains("sprt"), |bounds| command.contains(bounds)),
            "{fields}: {command}"
        );
    }
}

#[test]
#[ignore = "needs git and make"]
fn each_side_has_its_own_options_and_network() {
    let (project, service) = (Project::with_network(), Service::start(""));
    service.scratch.write("lab/runner.toml", format!("repositories.mine = {:?}", project.0.path("repo")));
    project.shell(".", "echo v3 > new.net; echo Hash,2 > repo/small.txt");
    let fields =
        "candidate=main&candidate_network=../new.net&base_options=Hash%3D4&preset=&test=none&games=2";
    let id = queued(&service, &format!("{fields}&flags=--nodes+9+--each+options%3Dsmall.txt"));
    project.0.write("new.net", "v2");
    let conditions = service.await_state(id, "finished")["summary"]["record"]["conditions"].clone();
    assert_eq!(conditions, "N=9 Threads=1 Hash=2MB vs N=9 Threads=1 Hash=4MB");
    assert_eq!(networks(&service.scratch.path("lab/runs/1")), ["v3", "v1"]);
}

#[test]
#[ignore = "needs git"]
fn two_clicks_make_one_run() {
    let service = Service::start("");
    let (_project, fields) = (project_of(&service, ""), "candidate=idea&preset=quick&test=none&games=2");
    let fields = format!("{fields}&shown={}", shown(&service.page(&format!("/new?{fields}"))));
    for (path, fields, run) in [("/new", &*fields, "/runs/1"), ("/runs/1/again", "", "/runs/2")] {
        let click = || assert_eq!(service.post(path, fields).headers["location"], run);
        std::thread::scope(|scope| drop([scope.spawn(click), scope.spawn(click)]));
    }
    assert!(service.json("runs")["runs"][2].is_null());
}

#[test]
#[ignore = "needs git"]
fn an_origin_that_never_answers_holds_up_no_page() {
    let service = Service::start("");
    let project = project_of(&service, "");
    // Git runs this in place of ssh, so nothing is contacted.
    let script = "git remote add origin localhost:mine; git config ssh.variant simple; git config core.sshCommand 'echo >> ../tries; sleep 600 #'";
    project.shell("repo", script);
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| assert!(service.page("/new?candidate=idea").contains("Origin has not answered")));
        }
    });
    queued(&service, "candidate=idea&preset=quick&test=none&games=2");
    assert_eq!(project.0.read("tries"), "\n");
}

#[test]
#[ignore = "needs root and git"]
fn as_root_a_clone_of_another_user_is_used_once_git_is_told_to_trust_it() {
    let mut service = Service::start("");
    let project = project_of(&service, "");
    project.shell(".", "chown -R 65534 repo");
    service.variables = vec![("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")];
    service.restart();
    assert!(problem(&service.page("/new"), "repository").contains("safe.directory"));
    let clone = project.0.path("repo").display().to_string().leak();
    service.variables.extend([
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("GIT_CONFIG_VALUE_0", clone),
    ]);
    service.restart();
    service.await_state(queued(&service, "candidate=idea&preset=quick&test=none&games=2"), "finished");
}
