//! The list of runs, and an engine's progress.

use regex::Regex;

use super::{ENDLESS, SHORT};
use crate::common::Ran;
use crate::common::service::Service;

fn ids_in(page: &str) -> Vec<u64> {
    Regex::new(r#"<tr id="run-(\d+)""#)
        .unwrap()
        .captures_iter(page)
        .map(|found| found[1].parse().unwrap())
        .collect()
}

#[test]
fn a_waiting_run_has_its_expected_start_and_can_be_moved_to_the_top() {
    let service = Service::start("--concurrency 1");
    service.scratch.write("lab/runner.toml", "name = 'Attic <lab>'");
    for line in ["match --tc 60+1 --games 1000", ENDLESS, SHORT] {
        service.submit(line);
    }
    let page =
        service.await_page("/", &["Playing <small>1", "about <time", "after those above", "id=\"stop-3\""]);
    assert!(
        page.contains("<title>Runs · Attic &lt;lab&gt;</title>")
            && page.contains("href=\"data:image/svg+xml,")
    );
    assert_eq!(service.post("/runs/3/top", "back=%2F%3Fpage%3D1").headers["location"], "/?page=1");
    assert_eq!(service.json("runs/3")["priority"], 1);
}

#[test]
fn a_search_finds_an_id_whole_and_shows_its_filters_and_its_count() {
    let service = Service::start("--concurrency 1");
    (0..12).for_each(|_| _ = service.submit(ENDLESS));
    assert_eq!(ids_in(&service.page("/?q=%231")), [1]);
    let page = service.page("/?user=tester&kind=match");
    assert!(
        ["12 runs found", "user: tester ×", "kind: match ×"].iter().all(|text| page.contains(text)),
        "{page}"
    );
}

#[test]
#[ignore = "needs git"]
fn progress_follows_the_commits_of_one_engine_whatever_its_folder_is_called() {
    let service = Service::start("");
    let project = super::project_of(&service, "presets.stc.nodes = 50\npresets.ltc.nodes = 60");
    let commit_on = |day, version| {
        format!("export GIT_COMMITTER_DATE='{day} 12:00 +0000'; sed -i 's/uci .*/uci {version}/' serve.sh")
    };
    project.commit(&commit_on("2020-01-01", "random"), "Old");
    project.commit(&format!("git tag old; {}", commit_on("2020-02-01", "v1")), "Middle");
    project.commit(&format!("git tag v1.0; {}", commit_on("2020-03-01", "v3")), "New");
    project
        .shell(".", "git clone -q repo other; git -C other remote set-url origin git@github.com:me/fork.git");
    let submit = |folder, line: &str| {
        let mut submit = service.command(&format!("submit --wait {line} --max-moves 60 --seed 1"));
        Ran::of(submit.current_dir(project.0.path(folder))).code
    };
    for (folder, candidate, games) in [("repo", "HEAD", 20), ("other", "v1.0", 20), ("other", "HEAD", 30)] {
        submit(folder, &format!("match --candidate {candidate} --base HEAD~3 --nodes 50 --games {games}"));
    }
    assert_eq!(submit("repo", "--preset stc,ltc match --candidate HEAD --base old --sprt 0,100"), Some(0));
    assert_eq!(submit("repo", "match --candidate v1.0 --base old --nodes 50 --sprt 0,100"), Some(0));
    assert_eq!(submit("repo", "match --candidate v1.0 --base HEAD --nodes 50 --sprt 0,100"), Some(1));

    let weakened =
        "--engine rev=HEAD name=candidate option.QueenMobilityMg=20 nodes=1 --engine rev=HEAD name=base";
    assert_eq!(submit("repo", &format!("match {weakened} --nodes 50 --sprt 0,100")), Some(1));

    let page = service.page("/progress");
    assert_eq!(ids_in(&page), [3, 2, 5], "{page}");
    let elo = |id| service.json(&format!("runs/{id}"))["summary"]["elo"].as_f64().unwrap();
    let gain = format!("since 2020-02-01</dt><dd>{:+.1} ", elo(3) - elo(2));
    for text in [&gain, "<b>v1.0</b>", "https://github.com/me/fork/commit/", "2020-03-01 12:00 UTC"] {
        assert!(page.contains(text), "no {text} in {page}");
    }
    assert!(
        !page.contains("<option value=\"fork\"") && ids_in(&service.page("/progress?days=30")).is_empty()
    );
}
