//! What the coordinator makes of results that it should not believe.

use super::{SHORT, play_locally};
use crate::common::nats::Cluster;
use crate::common::tap::{Results, Tap};

#[test]
#[ignore = "needs nats-server"]
fn malformed_unfit_and_repeated_results_are_dropped_and_reported() {
    let (local, cluster) = (play_locally(SHORT), Cluster::start());
    let tap = Tap::on(&cluster.url);
    let mut heard = tap.listen("runner.*.results");
    let worker = cluster.worker("a", "");
    cluster.finish("recorded", cluster.play("recorded", SHORT));
    drop(worker);
    let genuine = heard.drain().iter().map(Results::read).find(|results| results.batch == 1).unwrap();

    let run = cluster.play("run", SHORT);
    let id = tap.next_run();
    cluster.await_words("run", "No worker can play this run");
    let whole = genuine.bytes();
    for payload in [b"not a result".to_vec(), Vec::new(), whole[..whole.len() / 2].to_vec()] {
        assert_eq!(tap.deliver(&id, payload), Err("it is malformed".into()));
    }
    let refused = |spoil: fn(&mut Results), why: &str| {
        let mut results = genuine.clone();
        spoil(&mut results);
        let said = tap.deliver(&id, results.bytes()).unwrap_err();
        assert!(said.contains(why), "{said}");
    };
    refused(|results| results.batch = 999, "no such job");
    refused(|results| results.jobs[0].opening ^= 1, "another opening");
    refused(|results| results.jobs[0].games.truncate(1), "wrong number of games");
    refused(|results| results.jobs[0].games[0].plies.swap(0, 1), "a move is illegal");
    refused(|results| results.jobs[0].games[0].plies.truncate(3), "does not follow");
    refused(
        |results| results.jobs[0].games[1].result = (results.jobs[0].games[1].result + 1) % 3,
        "does not follow",
    );
    refused(
        |results| results.jobs[0].games[0].plies[0].pv = vec![results.jobs[0].games[0].plies[1].played],
        "line is illegal",
    );
    assert_eq!([(); 2].map(|()| tap.deliver(&id, whole.clone())), [Ok(()), Ok(())]);

    let _worker = cluster.worker("b", "");
    let warnings = cluster.ends_like("run", run, &local)["warnings"].to_string();
    for report in ["a malformed result", "does not fit its job", "a repeated result"] {
        assert!(warnings.contains(report), "{warnings}");
    }
}
