//! Engines that a gate builds from revisions of a repository.

use std::path::Path;

use rustix::process::Signal;

use crate::common::audit::audit;
use crate::common::project::Project;
use crate::common::{QUICK_GATE, Ran, Running, eventually};

const REVISIONS: &str = "--build 'sh build.sh' --bin out/engine --cache ../cache";

#[test]
#[ignore = "needs git"]
fn revisions_are_built_apart_and_cached() {
    let project = Project::new();
    let gate = format!("--base main {REVISIONS} {QUICK_GATE}");
    project
        .gate(&gate)
        .exits(0)
        .prints("identical")
        .says("Building the candidate")
        .says("cached build of the base");
    Ran::of(project.command("repo", &gate).env("CPPFLAGS", "-DOTHER"))
        .says("Building the candidate")
        .says("the same files");
    project.shell("repo", "echo v3 > search/version");
    project.gate(&gate).exits(0).prints("(H1)").says("Building the candidate, the working tree");
    project
        .shell("repo", "git checkout -qb better; git -C search commit -qam better; git commit -qam better");
    project
        .gate(&format!("--base better --candidate main {REVISIONS} {QUICK_GATE} --out ../run"))
        .exits(1)
        .prints("(H0)");

    let markdown = project.0.read("run/gate.md");
    let command = markdown.lines().find_map(|line| line.strip_prefix("runner gate ")).unwrap();
    assert!(command.contains(project.shell("repo", "git rev-parse better").trim()), "{command}");
    let again = project.gate(&format!("{command} --cache ../cache --json")).exits(1).json();
    assert_eq!(again["fingerprint"], audit(&project.0.path("run"))["fingerprint"]);
}

#[test]
#[ignore = "needs git"]
fn a_clone_without_its_submodule_or_its_base() {
    let project = Project::new();
    project.shell("repo", "git commit -q --allow-empty -m second");
    project.shell(".", "git clone -q --depth 1 \"file://$PWD/repo\" shallow");
    let gate =
        |base| Ran::of(&mut project.command("shallow", &format!("--base {base} {REVISIONS} {QUICK_GATE}")));
    gate("HEAD~1").exits(2).says("--unshallow");
    gate("HEAD").exits(0).prints("identical");
    project.gate(&format!("--base nonesuch {REVISIONS}")).exits(2).says("no revision");
}

#[test]
#[ignore = "needs git"]
fn a_broken_or_interrupted_build_leaves_nothing_behind() {
    let project = Project::new();
    project.gate("--base main --build true --bin engine --cache ../cache").exits(4).says("left no engine");
    project.gate("--base main --build true --bin /bin/sh --cache ../cache").exits(2).says("--bin");
    project.shell("repo", "echo 'echo missing semicolon >&2; exit 1' > build.sh");
    project.shell("repo", "git update-index --assume-unchanged build.sh");
    project.gate(&format!("--base main {REVISIONS} --out ../run")).exits(4).says("missing semicolon");
    assert!(project.0.read("run/junit.xml").contains(r#"errors="1""#));

    let pid_file = project.0.path("pid");
    project.0.write(
        "repo/build.sh",
        format!("echo $$ > '{0}.new'; mv '{0}.new' '{0}'; sleep 600", pid_file.display()),
    );
    let before = project.state();
    let running = Running(project.command("repo", &format!("--base main {REVISIONS}")).spawn().ok());
    eventually("the build", || pid_file.exists());
    running.signal(Signal::INT);
    running.wait().exits(130);
    let status = format!("/proc/{}/stat", project.0.read("pid").trim());
    eventually("its end", || {
        std::fs::read_to_string(Path::new(&status)).map_or(true, |stat| stat.contains(") Z"))
    });
    assert_eq!(project.state(), before);
}

#[test]
#[ignore = "needs git"]
fn each_revision_is_checked_out_by_its_own_attributes() {
    let project = Project::plain();
    // As Git LFS does, it commits a pointer and keeps the content in the repository's own folder.
    project.shell(
        "repo",
        r#"git config filter.large.clean 'cat > "$(git rev-parse --git-dir)/large"; echo pointer'
           git config filter.large.smudge 'cat > /dev/null; cat "$(git rev-parse --git-dir)/large"'"#,
    );
    project
        .commit("mkdir nets; echo 'nets/* filter=large' > .gitattributes; echo weights > nets/a", "filtered");
    assert_eq!(project.shell("repo", "git show HEAD:nets/a"), "pointer\n");
    project.commit("rm .gitattributes; git rm -q --cached nets/a; echo plain > nets/a", "plain");
    let seen = project.0.path("seen");
    let flags = format!("--build 'cat nets/a >> {}' --bin serve.sh", seen.display());
    project.play(&format!("match --base HEAD^ {flags}")).exits(0);
    assert_eq!(project.0.read("seen"), "plain\nweights\n");

    // Nor does a filter of the working tree's reach a revision that has none.
    project.shell("repo", "git checkout -q HEAD^; rm -r ../cache ../seen");
    project.play(&format!("match --base main {flags}")).exits(0);
    assert_eq!(project.0.read("seen"), "weights\nplain\n");
}

/// A git older than 2.45 ignores the variable.
#[test]
#[ignore = "needs git"]
fn a_build_sees_its_head_and_tags_in_either_ref_format() {
    for format in ["files", "reftable"] {
        let project = Project::plain();
        project.commit("", "first");
        project.commit("git tag -am release v1; git tag light", "second");
        let expected = project.shell("repo", "git describe; echo v1; echo changed > notes");
        let flags =
            format!("--build 'git describe --dirty >> {}' --bin serve.sh", project.0.path("seen").display());
        Ran::of(
            project.briefly(&format!("match --base HEAD^ {flags}")).env("GIT_DEFAULT_REF_FORMAT", format),
        )
        .exits(0);
        assert_eq!(project.0.read("seen"), expected, "{format}");
    }
}
