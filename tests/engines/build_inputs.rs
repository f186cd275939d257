//! A build is made from the files that the author means, and is not reused once they differ.

use std::fs;

use rustix::process::Signal;

use crate::common::project::{Project, networks};
use crate::common::{Ran, Running, eventually};

/// The networks that a run plays with.
fn play(project: &Project, line: &str, variables: &[(&str, &str)]) -> (Vec<String>, Ran) {
    let _ = fs::remove_dir_all(project.0.path("run"));
    let ran =
        Ran::of(project.briefly(&format!("{line} --out ../run")).envs(variables.iter().copied())).exits(0);
    (networks(&project.0.path("run")), ran)
}

#[test]
#[ignore = "needs git and make"]
fn a_network_that_a_variable_or_the_command_names_is_built_in_and_rebuilt_when_retrained() {
    let project = Project::with_network();
    let net = project.0.path("my net").display().to_string();
    for (flags, variables) in [
        (String::new(), [("EVALFILE", &*net)]),
        (String::new(), [("EVALFILE", "../my net")]),
        ("--build make".into(), [("EVALFILE", &net)]),
        (format!("--build 'make EVALFILE=\"{net}\"'"), [("UNUSED", "")]),
        (format!("--build 'EVALFILE=\"{net}\" make'"), [("UNUSED", "")]),
        ("--build 'make EVALFILE=\"$WEIGHTS\"'".into(), [("WEIGHTS", &net)]),
    ] {
        for version in ["v3", "v2"] {
            project.0.write("my net", version);
            assert_eq!(
                play(&project, &format!("selfplay --candidate HEAD {flags}"), &variables).0,
                [version],
                "{flags}"
            );
        }
    }
    Ran::of(project.briefly("match --base HEAD").env("EVALFILE", net + "s")).exits(2).says("no such file");
}

#[test]
#[ignore = "needs git and make"]
fn a_relative_network_is_the_revisions_own_if_it_has_one() {
    let project = Project::with_network();
    project.commit("echo v2 > other.net", "Bench: 1001");
    project.shell("repo", "echo v3 > other.net; echo random > new.net");
    assert_eq!(play(&project, "match --base HEAD", &[("EVALFILE", "other.net")]).0, ["v3", "v2"]);
    assert_eq!(play(&project, "match --base HEAD", &[("EVALFILE", "new.net")]).0, ["random", "random"]);

    let net = "git init -q ../nets; cd ../nets; echo v1 > a; git add .; git commit -qm old; cd ../repo";
    project.commit(
        &format!("{net}; git -c protocol.file.allow=always submodule -q add ../nets; ln -s default.net link"),
        "old",
    );
    project.commit("echo v3 > nets/a; git -C nets commit -qam new; ln -sf other.net link", "new");
    for path in ["nets/a", "link"] {
        assert_eq!(play(&project, "match --base HEAD^", &[("EVALFILE", path)]).0, ["v3", "v1"], "{path}");
    }
}

#[test]
#[ignore = "needs git and make"]
fn the_compilers_override_the_makefiles_and_only_the_usual_build_is_parallel() {
    let project = Project::plain();
    let seen = project.0.path("seen");
    let rule = format!(
        "echo '$(CC),$(CXX),$(findstring -j,$(MAKEFLAGS))' > '{}'; cp serve.sh $(EXE)",
        seen.display()
    );
    project.0.write("repo/Makefile", format!("CC = cc\nCXX = c++\nEXE = mine\nall:\n\t{rule}\n"));
    project.commit("", "first");
    for (flags, jobs) in [("--candidate HEAD", "-j"), ("--build make", "")] {
        let variables = [("CC", "ccache clang"), ("CXX", "clang++"), ("MAKEFLAGS", "")];
        Ran::of(project.briefly(&format!("selfplay {flags}")).envs(variables)).exits(0);
        assert_eq!(project.0.read("seen"), format!("ccache clang,clang++,{jobs}\n"));
    }
}

#[test]
#[ignore = "needs git and make"]
fn gcc_stands_in_for_a_clang_that_is_missing_and_a_new_compiler_builds_anew() {
    let project = Project::plain();
    project.commit(r"printf 'CXX := clang++\nall: ; cp serve.sh $(EXE)\n' > Makefile", "first");
    project.shell(".", "mkdir tools; for tool in git make sh cp; do ln -s $(command -v $tool) tools; done");
    let build = || {
        Ran::of(
            project
                .briefly("selfplay --candidate HEAD")
                .env("PATH", project.0.path("tools"))
                .env_remove("CXX"),
        )
    };
    build().exits(0).says("`make EXE=runner-engine CXX=g++`");
    project.0.write_script("tools/clang++", "");
    build().exits(0).says("`make EXE=runner-engine`");
    build().exits(0).says("Using the cached");
    project.0.write_script("tools/clang++", "# upgraded");
    build().exits(0).says("Building the");
}

#[test]
#[ignore = "needs git and make"]
fn an_edit_during_the_wait_for_another_builder_reaches_neither_the_run_nor_the_cache() {
    let project = Project::with_network();
    project.0.write("repo/default.net", "v2");
    let (began, go) = (project.0.path("began"), project.0.path("go"));
    let flags = format!(
        "--build 'touch {}; until [ -e {} ]; do sleep 0.05; done; make'",
        began.display(),
        go.display()
    );
    let start = |name: &str| {
        let mut command = project.briefly(&format!("selfplay {flags} --out ../{name}"));
        Running(
            command.stderr(fs::File::create(project.0.path(&format!("{name}.log"))).unwrap()).spawn().ok(),
        )
    };
    let first = start("first");
    eventually("the first build", || began.exists());
    let second = start("second");
    project.0.await_text("second.log", "Waiting for another process");
    project.0.write("repo/default.net", "v3");
    first.signal(Signal::INT);
    first.wait().exits(130);
    project.0.write("go", "");
    second.wait().exits(0);
    assert_eq!(networks(&project.0.path("second")), ["v2"]);
    project.0.write("repo/default.net", "v2");
    let (played, ran) = play(&project, &format!("selfplay {flags}"), &[]);
    assert_eq!((played, ran.stderr.contains("Using the cached")), (vec!["v2".into()], true));
}

#[test]
#[ignore = "needs git and make"]
fn a_network_that_changes_during_the_build_is_not_cached_as_the_old_one() {
    let project = Project::with_network();
    let (net, new) =
        (project.0.path("net").display().to_string(), project.0.path("new").display().to_string());
    project.0.write("repo/build.sh", format!("[ -e {new} ] && mv {new} {net}; make"));
    for (contents, expected) in [(&[("net", "v2"), ("new", "v3")][..], "v3"), (&[("net", "v2")], "v2")] {
        contents.iter().for_each(|(file, version)| project.0.write(file, version));
        assert_eq!(play(&project, "selfplay --build 'sh build.sh'", &[("EVALFILE", &net)]).0, [expected]);
    }
}

#[test]
#[ignore = "needs git and make"]
fn what_the_checkout_leaves_out_reaches_the_candidate_as_it_does_the_base() {
    let project = Project::with_network();
    // As Git LFS does, it commits a pointer and keeps the content in the repository's own folder.
    project.shell(
        "repo",
        r#"git config filter.lfs.clean 'cat > /dev/null; echo version https://git-lfs'
           git config filter.lfs.smudge 'cat > /dev/null; echo v3'"#,
    );
    project.commit("echo '*.net filter=lfs' > .gitattributes; git add --renormalize .", "Bench: 1003");
    for leave_out in [
        "git show HEAD:default.net > default.net",
        "git update-index --skip-worktree default.net; rm default.net",
    ] {
        project.shell("repo", &format!("{leave_out}; touch untracked"));
        assert_eq!(play(&project, "match --base HEAD", &[]).0, ["v3", "v3"], "{leave_out}");
    }
    project.shell("repo", "git config filter.lfs.smudge cat; echo v3 > default.net");
    Ran::of(project.briefly("match --base HEAD").env("GIT_LFS_SKIP_SMUDGE", "1")).exits(4).says("pointer");
    project.shell("repo", "rm default.net");
    project.shell("repo", "git config --remove-section filter.lfs; rm -r ../cache");
    let mut without_lfs = project.briefly("match --base HEAD");
    Ran::of(without_lfs.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]))
        .exits(4)
        .says("default.net is only a Git LFS pointer");
}

#[test]
#[ignore = "needs git and make"]
fn a_cached_build_that_was_damaged_is_made_again() {
    let project = Project::with_network();
    play(&project, "selfplay --candidate HEAD", &[]);
    for damage in [
        "rm default.net",
        ": > runner-engine",
        "cp -p default.net ../old; echo v2 > default.net; touch -r ../old default.net",
    ] {
        project.shell(".", &format!("cd cache/chess-runner/builds/*/tree; {damage}"));
        for progress in ["Building the", "Using the cached"] {
            assert_eq!(
                play(&project, "selfplay --candidate HEAD", &[]).1.says(progress).code,
                Some(0),
                "{damage}"
            );
        }
    }
    // Nor does what an engine has learnt in one run reach the next.
    for _ in 0..2 {
        play(&project, "selfplay --build make --each writes=memory", &[]).1.says("Building the");
    }
}

#[test]
#[ignore = "needs git"]
fn a_build_is_limited_in_time_and_output() {
    let project = Project::plain();
    project.commit("", "first");
    project.play("selfplay --build 'sleep 600' --build-timeout 0.2").exits(4).says("took over 0.2 s");
    project.play("selfplay --build yes").exits(4).says("printed over 64 MiB");
}

#[test]
#[ignore = "needs git"]
fn a_failed_builds_escapes_do_not_reach_the_terminal() {
    let project = Project::plain();
    project.commit(r"printf '\033[31mred\033[0m\033]0;title\007 \302\233\010end\n' > log", "first");
    let ran = project.play("selfplay --build 'cat log; false'").exits(4).says("\nred end\n");
    assert!(!ran.stderr.contains(|letter: char| letter.is_control() && letter != '\n'), "{:?}", ran.stderr);
}
