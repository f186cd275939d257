//! The Slurm script on a cluster of one node, run from Debian's packages as unpacked in `SLURM_ROOT`.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::{LOSE_A_SHARD, Site};
use crate::common::{Ran, Running, eventually, in_repository};

fn root() -> PathBuf {
    std::env::var_os("SLURM_ROOT").expect("SLURM_ROOT is set by .ci/pipelines").into()
}

fn libraries() -> String {
    format!("{}/usr/lib/{}-linux-gnu", root().display(), std::env::consts::ARCH)
}

fn slurm(site: &Site, program: &str) -> Command {
    let (scratch, root) = (&site.project.0, root());
    let mut command = site.tool(program, ".");
    let path = std::env::var("PATH").unwrap();
    command.env(
        "PATH",
        format!("{}:{1}/usr/bin:{1}/usr/sbin:{path}", scratch.path("bin").display(), root.display()),
    );
    command.env("LD_LIBRARY_PATH", format!("{0}:{0}/slurm-wlm", libraries()));
    command.env("SLURM_CONF", scratch.path("slurm/slurm.conf"));
    command
}

/// Nothing outside the test's network can reach the daemons, so they need no munge. They leave cgroups alone.
fn start_cluster(site: &Site) -> [Running; 2] {
    site.project.shell(".", "mkdir -p slurm/state slurm/spool");
    let (folder, plugins) = (site.project.0.path("slurm"), libraries());
    let folder = folder.display();
    let config = format!(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nAuthType=auth/none\nCredType=cred/none
         PluginDir={plugins}/slurm-wlm\nPlugStackConfig=/dev/null\nMailProg=/bin/true
         StateSaveLocation={folder}/state\nSlurmdSpoolDir={folder}/spool
         SlurmctldPidFile={folder}/slurmctld.pid\nSlurmdPidFile={folder}/slurmd.pid
         SlurmctldLogFile={folder}/slurmctld.log\nSlurmdLogFile={folder}/slurmd.log
         ProctrackType=proctrack/pgid\nTaskPlugin=task/none\nSelectType=select/cons_tres\nSelectTypeParameters=CR_CPU
         SchedulerParameters=batch_sched_delay=0\nSlurmdParameters=config_overrides
         NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
         PartitionName=all Nodes=node Default=YES\n"
    );
    site.project.0.write("slurm/slurm.conf", config);
    site.project.0.write("slurm/cgroup.conf", "CgroupPlugin=cgroup/v1\n");
    let stepd = root().join("usr/sbin/slurmstepd-wlm");
    let daemons =
        [("slurmctld-wlm", vec![]), ("slurmd-wlm", vec!["-N", "node", "-d", stepd.to_str().unwrap()])];
    let daemons = daemons.map(|(program, arguments)| {
        let mut daemon = slurm(site, program);
        Running(Some(
            daemon.arg("-D").args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
        ))
    });
    eventually("an idle node", || Ran::of(slurm(site, "sinfo").args(["-h", "-o", "%T"])).stdout == "idle\n");
    daemons
}

#[test]
#[ignore = "needs root and Slurm"]
fn a_loss_fails_through_job_arrays_despite_a_lost_shard_and_an_interruption() {
    let site = Site::new("v1", "random");
    let _cluster = start_cluster(&site);
    Ran::of(&mut site.project.command("repo", "--base main --config gate.toml --prepare --out '../the run'"))
        .exits(3);
    let script = |waves: &str, option: &str| {
        let mut script = slurm(&site, in_repository("examples/ci/slurm.sh").to_str().unwrap());
        Ran::of(script.args(["the run", "2", option]).env("WAVES", waves))
    };

    script("1", "--partition=absent").exits(4).says("invalid partition");
    site.before_runner(LOSE_A_SHARD);
    script("1", "--cpus-per-task=2").exits(3).says("a shard of job");
    script("5", "--cpus-per-task=2").exits(1).prints("failed (H0)");
    assert!(site.project.0.read("calls").contains(" 2/2 --max-time "));
    site.assert_as_local("the run");
}
