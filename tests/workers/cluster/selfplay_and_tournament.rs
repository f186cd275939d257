//! Self-play, tournaments and tuning.

use crate::common::nats::Cluster;

#[test]
#[ignore = "needs nats-server"]
fn self_play_and_a_tournament_are_the_same_as_on_one_machine() {
    let cluster = Cluster::start();
    let _workers = cluster.three_workers("");
    for (name, flags) in
        [("selfplay", "--positions 5000 --max-start-score 150"), ("tournament", "--rounds 6")]
    {
        let line = format!("{name} --nodes 200 --seed 1 {flags}");
        let local = cluster.scratch.json(&format!("{line} --out local-{name}"));
        let mut command = cluster.program(&format!("runner {line} --cluster {} --out {name}", cluster.url));
        let summary = cluster.finish(name, cluster.spawn(name, &mut command));
        for field in ["fingerprint", "positions", "lopsided_starts", "ratings", "warnings"] {
            assert_eq!(summary[field], local[field], "{name}: {field}");
        }
    }
    let [shared, alone] =
        ["selfplay", "local-selfplay"].map(|name| cluster.scratch.bytes(&format!("{name}/data.vf")));
    assert!(shared == alone);
}

#[test]
#[ignore = "needs nats-server"]
fn a_tuning_is_the_same_as_on_one_machine() {
    let cluster = Cluster::start();
    let _workers = ["a", "b"].map(|name| cluster.worker(name, ""));
    let line = "tune --only . --nodes 100 --games 600 --seed 1";
    let local = cluster.scratch.json(&format!("{line} --out local"));
    let mut command = cluster.program(&format!("runner {line} --cluster {} --out run", cluster.url));
    let summary = cluster.finish("run", cluster.spawn("run", &mut command));
    assert_eq!((&summary["tune"], &summary["fingerprint"]), (&local["tune"], &local["fingerprint"]));
    assert_eq!(cluster.players("run").len(), 2);
}
