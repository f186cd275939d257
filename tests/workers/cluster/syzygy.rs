//! Syzygy tables on workers.

use crate::common::nats::Cluster;
use crate::common::tables::{MATCH, furnish, shared, verdicts};

#[test]
#[ignore = "needs nats-server, and tables in SYZYGY_PATH"]
fn only_a_worker_with_the_tables_takes_the_run() {
    let cluster = Cluster::start();
    furnish(&cluster.scratch);
    let _unfit = [cluster.worker("bare", ""), cluster.worker("partial", "--syzygy tables")];
    let run = cluster.play("run", &format!("{MATCH} --games 6 --syzygy {}", shared()));
    cluster.await_words("run", "started without --syzygy");
    cluster.await_words("run", "not those that the run began with");
    let _fit = cluster.worker("fit", &format!("--syzygy {}", shared()));
    cluster.finish("run", run);
    assert_eq!(verdicts(&cluster.scratch, "run"), "1-0 0-1 1/2-1/2");
    assert!(cluster.scratch.rows("run").iter().all(|row| row["worker"] == "fit"));
}
