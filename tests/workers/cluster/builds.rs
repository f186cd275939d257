//! Workers that build the revisions for themselves.

use crate::common::nats::Cluster;
use crate::common::project::Project;
use crate::common::{RUNNER, Running};

/// Its build "compiles" the version that a file names, with `$COMPILER`. The candidate is not committed.
fn project(bench: &str) -> Project {
    let project = Project::plain();
    let engine = format!("#!/bin/sh\n[ \"$1\" = bench ] && {bench}\nexec '{RUNNER}' uci VERSION\n");
    project.shell("repo", "mkdir source");
    project.0.write("repo/source/engine.in", engine);
    project.0.write(
        "repo/compile",
        "#!/bin/sh\necho compiling $1; sed s/VERSION/$1/ link > engine; chmod +x engine\n",
    );
    project.0.write("repo/runner.toml", "build = '${COMPILER:-./compile} $(cat version)'\nbin = 'engine'\n");
    project.commit("chmod +x compile; ln -s source/engine.in link; ln -s ../../outside source/unused; ln -s ../version source/near; echo v1 > version", "first");
    project.shell("repo", "echo v2 > version");
    project
}

fn play(cluster: &Cluster, project: &Project, name: &str, flags: &str) -> Running {
    let (out, cache) = (cluster.scratch.path(name), project.0.path("cache"));
    let line = format!(
        "runner match --base HEAD --nodes 50 --games 200 --seed 1 --out '{}' --cache '{}' {flags}",
        out.display(),
        cache.display()
    );
    cluster.spawn(name, cluster.program(&line).current_dir(project.0.path("repo")))
}

#[test]
#[ignore = "needs nats-server and git"]
fn workers_build_each_revision_once_and_one_that_cannot_says_so() {
    let with_bench = format!("exec '{RUNNER}' bench VERSION");
    for (bench, signature) in [(&*with_bench, "a bench of"), ("exit", "the fixed search")] {
        let (project, cluster) = (project(bench), Cluster::start());
        let local = cluster.finish("local", play(&cluster, &project, "local", ""));
        let flags = format!("--cluster {} --build-on-workers", cluster.url);
        let run = play(&cluster, &project, "run", &flags);
        let _bad = [("broken", "no-such-compiler"), ("wrong", "./compile v3")]
            .map(|(name, compiler)| cluster.worker_with(name, "--allow-engines", &[("COMPILER", compiler)]));
        for (worker, words) in
            [("broken", "no-such-compiler: not found"), ("wrong", signature), ("wrong", "compiling v3")]
        {
            [worker, "run"].iter().for_each(|side| cluster.await_words(side, words));
        }
        let workers = ["a", "b"].map(|name| cluster.worker(name, "--allow-engines"));
        cluster.ends_like("run", run, &local);
        cluster.ends_like("again", play(&cluster, &project, "again", &flags), &local);
        assert!(!cluster.scratch.read("run/summary.json").contains("compiling v3"));
        assert!(cluster.players("run").iter().all(|name| name == "a" || name == "b"));
        assert!(["a", "b"].iter().all(|name| cluster.words(name).matches("Building the ").count() == 2));

        std::fs::remove_dir_all(project.0.path("repo")).unwrap();
        let _late = cluster.worker("late", "--allow-engines");
        drop(workers);
        let resumed = cluster.spawn("run", &mut cluster.program("runner resume run --games 220"));
        assert_eq!(cluster.finish("run", resumed)["games"], 220);
    }
}

#[test]
fn the_flag_needs_a_cluster_and_a_revision() {
    let scratch = crate::common::Scratch::new();
    scratch.run("match --base HEAD --build-on-workers").exits(2).says("--cluster");
    for command in ["match", "gate"] {
        let line =
            format!("{command} --engine v1 --engine v2 --cluster nats://127.0.0.1:1 --build-on-workers");
        scratch.run(&line).exits(2).says("needs a revision");
    }
}

#[test]
#[ignore = "needs nats-server, git and make"]
fn a_network_that_the_build_names_goes_to_the_workers() {
    let (project, cluster) = (Project::with_network(), Cluster::start());
    project.0.write("net", "v3");
    let line = format!(
        "runner selfplay --candidate HEAD --games 4 --cluster {} --build-on-workers --nodes 9 --out ../run",
        cluster.url
    );
    let mut command = cluster.program(&line);
    command
        .current_dir(project.0.path("repo"))
        .env("EVALFILE", project.0.path("net"))
        .env("HOME", project.0.path(""));
    let run = cluster.spawn("run", &mut command);
    cluster.await_words("run", "waiting for one");
    std::fs::remove_file(project.0.path("net")).unwrap();
    let _worker = cluster.worker("a", "--allow-engines");
    assert_eq!(Cluster::exit_code(run), Some(0));
    cluster.scratch.shell("cat a-cache/builds/*/tree/runner-engine").prints("uci v3");
}
