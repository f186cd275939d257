//! How a revision's build is chosen when the flags do not give it.

use crate::common::project::Project;

const MAKEFILE: &str =
    r"printf 'EXE = mine\nall:\n\tcp $(firstword $(wildcard serve.sh ../serve.sh)) $(EXE)\n'";

#[test]
#[ignore = "needs git"]
fn a_cargo_package_needs_no_flags() {
    let project = Project::plain();
    project.shell("repo", "mkdir -p src/bin");
    project.0.write(
        "repo/src/main.rs",
        r#"fn main() { std::process::Command::new("./serve.sh").status().unwrap(); }"#,
    );
    let manifest = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    project.0.write("repo/Cargo.toml", manifest("old"));
    project.commit("echo 'all: ; false' > Makefile", "first");
    project.0.write("repo/Cargo.toml", manifest("new"));
    project.commit("rm Makefile", "rename");
    project
        .play("match --base HEAD^")
        .exits(0)
        .says("--bin new` for target/release/new, from Cargo.toml")
        .says("--bin old` for target/release/old, from Cargo.toml")
        .prints("candidate vs base");

    project.commit("echo 'fn main() {}' > src/bin/tuner.rs", "tuner");
    project.play("selfplay --candidate .").exits(2).says("target/release/new or target/release/tuner");
    project.play("selfplay --bin ./target/release/new").exits(0).says("--bin new`");
    project.commit("echo 'default-run = \"new\"' >> Cargo.toml", "default");
    project.play("selfplay --candidate HEAD").exits(0).says("--bin new`");
    project.commit("echo '[[' >> Cargo.toml", "broken");
    project.play("selfplay --candidate HEAD").exits(2).says("cargo cannot read its Cargo.toml");
}

#[test]
#[ignore = "needs git and make"]
fn an_openbench_makefile_needs_no_flags() {
    let project = Project::plain();
    project.commit(&format!("{MAKEFILE} > makefile"), "at the root");
    project.commit("mkdir src; mv makefile src/Makefile; echo 'docs: ; false' > Makefile", "in src");
    project
        .play("match --base HEAD^")
        .exits(0)
        .says("`cd src && make EXE=runner-engine` for src/runner-engine, from src/Makefile")
        .says("`make EXE=runner-engine` for runner-engine, from makefile");
    project.play("selfplay --bin src/other").exits(0).says("`cd src && make EXE=other`");
    project.play("selfplay --bin 'src/$(shell date)'").exits(2).says("make cannot take");
    project.play("selfplay --build 'make -C src'").exits(0).says("build made src/mine");
    for (from, to) in [("src", "src_files"), ("src_files", "build")] {
        project.commit(&format!("mv {from} {to}"), "moved");
        project
            .play("selfplay --candidate HEAD")
            .exits(0)
            .says(&format!("`cd {to} && make EXE=runner-engine`"));
    }
    project.commit(
        r"rm -r build; printf 'EXE = a\nFLAGS := a:b\nhelp: ; @echo try\nbuild: ; cp serve.sh $(EXE)\n' > Makefile",
        "help",
    );
    project.play("selfplay --candidate HEAD").exits(0).says("`make build EXE=runner-engine`");
}

#[test]
#[ignore = "needs git and make"]
fn a_makefile_that_mentions_exe_comes_before_cargo() {
    let project = Project::plain();
    project.0.write("repo/Cargo.toml", "[package]\nname = \"toy\"\nedition = \"2021\"\n");
    project.commit(&format!("mkdir src; echo broken > src/main.rs; {MAKEFILE} > Makefile"), "both");
    project.play("selfplay --candidate HEAD").exits(0).says("from Makefile");
    project.play("selfplay --bin target/release/toy").exits(4).says("from Cargo.toml");
}

#[test]
#[ignore = "needs git"]
fn in_an_engines_repository_a_test_must_name_its_engines() {
    let project = Project::plain();
    project.commit("", "no build");
    assert!(!project.play("match --sprt 0,5").exits(3).stderr.contains("built-in"));
    for file in ["Makefile", "Cargo.toml", "runner.toml"] {
        project.0.write(&format!("repo/{file}"), "build = 'true'");
        project.play("match --sprt 0,5").exits(2).says("--base").says("--engine v3 --engine v2");
        project.play("tune --only Futility --verify").exits(2).says("--candidate");
        project.play("match --sprt 0,5 --engine v3 --engine v2").exits(3);
        project.play("match").exits(0).says("Playing the built-in v3 and v2");
        project.shell("repo", &format!("rm {file}"));
    }
}

#[test]
#[ignore = "needs git"]
fn the_engine_is_the_new_program_nearest_the_root() {
    let project = Project::plain();
    project.commit("", "first");
    let build = |script| project.play(&format!("selfplay --build '{script}'"));
    for progress in ["Building", "Using the cached"] {
        build("mkdir -p out/deep; for to in out/a out/b.so out/deep/c; do cp serve.sh $to; done")
            .exits(0)
            .says(progress)
            .says("build made out/a");
    }
    build("cp serve.sh a; cp serve.sh b").exits(4).says("several programs (a, b)").says("--bin");
    build("true").exits(4).says("left no program");
    project.play("match --base HEAD").exits(2).says("cannot tell how to build").says("runner.toml");
}

#[test]
#[ignore = "needs git"]
fn each_revision_uses_its_own_runner_toml_or_borrows_one() {
    let project = Project::plain();
    let file = |name| format!("printf 'build = \"cp serve.sh {name}\"\\nbin = \"{name}\"\\n' > runner.toml");
    project.commit("echo 'all: ; false' > Makefile", "without");
    project.commit(&file("a"), "a");
    project.commit(&file("b"), "b");
    project
        .play("match --base HEAD^")
        .exits(0)
        .says("for b, from runner.toml\n")
        .says("for a, from runner.toml\n");
    let a = project.shell("repo", "git rev-parse --short=12 HEAD^");
    project
        .play("match --candidate HEAD^ --base HEAD~2")
        .exits(0)
        .says(&format!("for a, from runner.toml of {a}"));
    project.play("selfplay --candidate HEAD~2").exits(0).says("for b, from runner.toml of the working tree");
    project.play("selfplay --build 'ln -s serve.sh b'").exits(0).says("`ln -s serve.sh b` for b");
    project.play("selfplay --bin serve.sh").exits(0).says("`cp serve.sh b` for serve.sh");

    // The same file serves --config, with or without revisions.
    project.shell("repo", "echo 'seed = 77' >> runner.toml");
    project.play("match --base HEAD").exits(0).says("From runner.toml: --seed 77\n");
    project.play("match --base HEAD --config runner.toml").exits(0).says("seed 77");
    project.play("match --engine v1 --engine v2 --config runner.toml").exits(0).says("seed 77");
}

#[test]
#[ignore = "needs git"]
fn runner_toml_is_read_as_any_text_file() {
    let project = Project::plain();
    let text = "\u{feff}# Größe\r\nbuild = \"true\"\r\nbin = \"serve.sh\"\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        project.0.write("repo/runner.toml", bytes);
        project.commit("", "encoding");
        project.play("selfplay --candidate HEAD").exits(0).says("`true` for serve.sh");
    }
    for (line, cure) in [
        ("build = make", "write TOML, such as build ="),
        ("build = “make”", "curly quotation marks"),
        ("build = [\"make\"]", "give text in quotation marks"),
        ("bin = \"\"", "give text in quotation marks"),
        ("bin = \"../engine\"", "relative to the repository's root"),
    ] {
        project.0.write("repo/runner.toml", format!("# settings\n{line}\n"));
        project
            .play("match --base HEAD")
            .exits(2)
            .says("runner.toml of the working tree, line 2: ")
            .says(cure);
    }
    project.play("match --base HEAD --build true --bin serve.sh").exits(0);
}
