//! What a run remembers of itself, and the block for a commit message.

use serde_json::json;

use crate::common::Scratch;
use crate::common::project::Project;

#[test]
fn a_run_records_its_command_its_times_and_its_note() {
    let scratch = Scratch::new();
    let summary = scratch.json("match --games 4 --nodes 20 --note '<b>null</b> move' --out 'my run'");
    let record = &summary["record"];
    assert_eq!(record["command"], "runner match --games 4 --nodes 20 --json");
    assert_eq!(record["repeat"], "runner repeat 'my run'");
    assert_eq!(record["note"], "<b>null</b> move");
    assert!(record["machine"].as_str().unwrap().contains(std::env::consts::ARCH));
    let [started, ended] =
        ["started", "ended"].map(|key| record[key].as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    assert!(started <= ended && ended <= jiff::Timestamp::now());
    let report = scratch.read("my run/report.html");
    assert!(
        report.contains("&lt;b&gt;null&lt;/b&gt; move") && report.contains("runner repeat &#39;my run&#39;")
    );
    assert_eq!(scratch.json("resume 'my run' --games 6")["record"]["note"], record["note"]);
}

#[test]
fn a_test_prints_the_block_that_openbench_users_know() {
    let scratch = Scratch::new();
    let test =
        "match --engine v2 --engine v1 --each option.Hash=2 --nodes 200 --sprt 0,100 --seed 1 --out run";
    let printed = scratch.run(test).exits(0).stdout;
    let summary = scratch.read_json("run/summary.json");
    let number = |value: &serde_json::Value| format!("{:.2}", value.as_f64().unwrap());
    let pairs: Vec<u64> = serde_json::from_value(summary["pentanomial"].clone()).unwrap();
    let block = format!(
        "\n\nElo   | {} +- {} (95%)\nSPRT  | N=200 Threads=1 Hash=2MB\nLLR   | {} (-2.94, 2.94) [0.00, 100.00]\n\
         Games | N: {} W: {} L: {} D: {}\nPenta | {pairs:?}\nBook  | runner's own\nDev   | v2\nBase  | v1\nTest  | passed\n",
        number(&summary["elo"]),
        number(&summary["elo_error"]),
        number(&summary["sprt"]["llr"]),
        summary["counted_games"],
        summary["wins"],
        summary["losses"],
        summary["draws"],
    );
    assert!(printed.ends_with(&block), "{printed}");
    let uneven = "match --engine v1 tc=40/8+0.125 --engine v1 tc=0.25 option.Hash=4 --games 2 --max-moves 1";
    scratch
        .run(uneven)
        .exits(0)
        .prints("Conf  | 40/8.0+0.125s Threads=1")
        .prints(" vs 0.25+0.00s Threads=1 Hash=4MB\n");
}

#[test]
#[ignore = "needs git"]
fn each_revision_is_recorded_with_its_names_and_its_bench() {
    let project = Project::with_network();
    project.shell("repo", "git tag v1.0; git checkout -qb idea");
    project.commit("echo v2 > default.net", "Try a new net\n\nBench: 1002");
    project.shell("repo", "echo v3 > default.net; touch .env");
    let [head, base] = ["HEAD", "main"]
        .map(|name| project.shell("repo", &format!("git rev-parse {name}")).trim().to_owned());
    let ran = project
        .play("match --base main --out ../run")
        .exits(0)
        .says("untracked files with your changes: .env");
    ran.prints(&format!("Dev   | uncommitted work on {head:.8} (idea)\nBase  | {base:.8} (main)\n"));
    assert_eq!(
        project.0.read_json("run/summary.json")["record"]["revisions"],
        json!([
            { "engine": "candidate", "name": ".", "commit": head, "branch": "idea", "subject": "Try a new net",
              "bench": 1003, "uncommitted": true, "patch": "uncommitted.patch" },
            { "engine": "base", "name": "main", "commit": base, "branch": "main", "subject": "Bench: 1001",
              "bench": 1001, "uncommitted": false, "patch": null },
        ])
    );
    assert_eq!(
        project.shell(
            "repo",
            "git checkout -q .; rm .env; git apply ../run/uncommitted.patch; cat .env default.net"
        ),
        "v3\n"
    );
    project
        .play("match --candidate HEAD --base v1.0 --out ../tagged")
        .exits(0)
        .prints(&format!("{base:.8} (v1.0)"));
    let listed = project.0.run("list . --find TRY").exits(0).stdout;
    assert!(
        listed.contains(&format!("match uncommitted work on {head:.8} (idea) vs {base:.8} (main)")),
        "{listed}"
    );
}
