//! `runner bisect`, and a tournament over a range.

use serde_json::Value;

use crate::common::nats::Cluster;
use crate::common::project::Project;
use crate::common::{RUNNER, Ran};

const FLAGS: &str = "--build 'sh build.sh' --bin engine --nodes 100 --max-moves 60 --seed 1";

/// A commit for each word, the first of them tagged `good`. A built-in version builds a script of its own that serves
/// that version, `broken` does not build, and `same` changes nothing.
fn history(words: &str) -> Project {
    let project = Project::plain();
    for (place, word) in words.split(' ').enumerate() {
        project.0.write_script("repo/next", &format!("# {place}\nexec '{RUNNER}' uci {word}"));
        let script = match word {
            "broken" => "rm next; echo false > build.sh",
            "same" => "rm next",
            _ => "mv next serve.sh; echo 'cp serve.sh engine' > build.sh",
        };
        project.commit(script, &format!("Change <b>{place}</b>"));
    }
    project.shell("repo", "git tag good $(git rev-list --max-parents=0 HEAD)");
    project
}

fn run(project: &Project, line: &str) -> Ran {
    let mut command = project.0.command(line);
    Ran::of(command.current_dir(project.0.path("repo")).env("XDG_CACHE_HOME", project.0.path("cache")))
}

fn bisect(project: &Project, folder: &str, flags: &str) -> Ran {
    run(project, &format!("bisect --good good --bad main {FLAGS} --out ../{folder} {flags}"))
}

fn summary(project: &Project, folder: &str) -> Value {
    project.0.read_json(&format!("{folder}/summary.json"))
}

fn hash(project: &Project, place: usize) -> String {
    project.shell("repo", "git rev-list --reverse main").lines().nth(place).unwrap().into()
}

#[test]
fn it_names_the_commit_by_the_same_games_at_any_concurrency_and_after_a_resume() {
    let project = history("v3 broken v3 same v3 random same random");
    let culprit = hash(&project, 5);
    let ran =
        bisect(&project, "whole", "--concurrency 1").exits(0).prints(&format!("{culprit} Change <b>5</b>"));
    ran.prints("7 commits after the good one; 1 did not build; 2 left the engine as it was");
    let whole = summary(&project, "whole");
    assert!(
        whole["bisect"]["commit"] == *culprit && whole["bisect"]["probability"].as_f64().unwrap() >= 0.95
    );
    assert!(whole["elo"].is_null() && whole["ratings"].is_null());
    assert_eq!(run(&project, "analyze ../whole --json").json()["counted_games"], whole["counted_games"]);
    let page = project.0.read("whole/report.html");
    assert!(page.contains(&format!("Commit {culprit:.8} lost")) && page.contains("Change &lt;b&gt;5"));

    bisect(&project, "parts", "--concurrency 3 --games 70")
        .exits(3)
        .prints("Likeliest")
        .prints("No commit is named");
    let part = summary(&project, "parts");
    assert!(part["games"] == 70 && part["bisect"]["commit"].is_null());
    for _ in 0..2 {
        let resumed = run(&project, "resume ../parts --games 10000 --json").json();
        assert_eq!((&resumed["bisect"], &resumed["fingerprint"]), (&whole["bisect"], &whole["fingerprint"]));
    }
}

#[test]
fn it_names_none_of_the_commits_that_a_failed_build_hides() {
    let project = history("v3 v3 broken broken random random");
    let range = format!("{:.8}..{:.8}", hash(&project, 1), hash(&project, 4));
    bisect(&project, "run", "").exits(3).prints(&range).prints("any of them may have made it");
    let found = &summary(&project, "run")["bisect"];
    assert!(found["commit"].is_null() && found["outcome"] == "unbuilt");
    let is_suspected = |commit: &Value| commit["probability"].as_f64().unwrap() > 0.3;
    let suspected = Vec::from_iter(found["commits"].as_array().unwrap().iter().map(is_suspected));
    assert_eq!(suspected, [false, false, true, true, true, false]);
}

#[test]
fn it_says_when_there_is_no_loss_and_shows_no_match() {
    let same = history("v1 same same");
    bisect(&same, "run", "").exits(3).prints("The ends do not differ");
    assert!(
        summary(&same, "run")["games"] == 0
            && same.0.read("run/report.html").contains("The ends do not differ")
    );
    let gain = history("random v3");
    bisect(&gain, "run", "").exits(3).prints("the bad commit is stronger");
    let found = summary(&gain, "run");
    assert!(["elo", "wins", "pentanomial"].iter().all(|field| found[field].is_null()));
    assert!(found["bisect"]["ends"]["score"].as_f64().unwrap() > 0.7);
}

#[test]
fn a_pair_that_any_commits_have_played_before_is_no_evidence() {
    let project = history("v3 v3 v3 v3");
    project.0.write("book.epd", "4k3/pppp4/8/8/8/8/4PPPP/4K3 w - -\n4k3/ppp5/8/8/8/8/5PPP/4K3 w - -\n");
    bisect(&project, "run", "--openings ../book.epd").exits(3);
    let found = summary(&project, "run");
    assert!(found["status"] == "out_of_openings" && found["counted_games"] == 4);
    assert_eq!(
        (&found["bisect"]["outcome"], &found["bisect"]["ends"]["games"]),
        (&"undecided".into(), &4.into())
    );
}

#[test]
fn a_tournament_over_a_range_plots_its_ratings_in_order() {
    let project = history("v1 random v3 v1");
    run(&project, &format!("tournament --engine rev=good..main {FLAGS} --rounds 3 --out ../run")).exits(0);
    let page = project.0.read("run/report.html");
    let section = page.split("Rating along the history").nth(1).unwrap().split("</section>").next().unwrap();
    let places = [1, 2, 3].map(|place| section.find(&format!("Change &lt;b&gt;{place}")).unwrap());
    assert!(places.is_sorted() && section.contains("class=\"band\""));
}

#[test]
#[ignore = "needs nats-server"]
fn it_plays_the_same_games_on_a_cluster() {
    let (project, cluster) = (history("v3 v3 v3 random random"), Cluster::start());
    let _workers = ["a", "b"].map(|name| cluster.worker(name, "--allow-engines"));
    bisect(&project, "local", "").exits(0);
    bisect(&project, "shared", &format!("--cluster {}", cluster.url)).exits(0);
    let [local, shared] = ["local", "shared"].map(|folder| summary(&project, folder));
    assert_eq!((&shared["bisect"], &shared["fingerprint"]), (&local["bisect"], &local["fingerprint"]));
}
