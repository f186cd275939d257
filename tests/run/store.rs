//! What the folders of copies and of builds forget.

use std::fs::{self, File, FileTimes};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use crate::common::project::Project;
use crate::common::{Ran, Scratch, scripted};

const MONTH: u64 = 31 * 24 * 60;

fn minutes_ago(minutes: u64) -> FileTimes {
    let time = SystemTime::now() - Duration::from_secs(60 * minutes);
    FileTimes::new().set_accessed(time).set_modified(time)
}

#[test]
fn copies_go_by_age_and_by_size_and_the_least_used_first() {
    let scratch = Scratch::new();
    let play = || {
        let line = format!("match {} --engine v1 --nodes 1 --games 2 --max-moves 1", scripted("a", ""));
        Ran::of(scratch.command(&line).env("XDG_CACHE_HOME", scratch.path("cache"))).exits(0)
    };
    play();
    let paths = [10, 30, 120, 180, MONTH].map(|minutes| {
        let path = scratch.path(&format!("cache/chess-runner/copies/{minutes:064}"));
        File::create(&path).unwrap().set_times(minutes_ago(minutes)).unwrap();
        path
    });
    for (large, kept) in [(4, 4), (2, 3), (0, 2)] {
        File::options().write(true).open(&paths[large]).unwrap().set_len(8 << 30).unwrap();
        play();
        assert_eq!(paths.each_ref().map(|path| path.exists()), [0, 1, 2, 3, 4].map(|place| place < kept));
    }
}

#[test]
#[ignore = "needs git"]
fn builds_are_private_and_go_by_age_and_leave_the_users_files_alone() {
    let project = Project::plain();
    project.commit("", "first");
    let build = |number| {
        project.play(&format!("selfplay --build 'true {number}' --bin serve.sh --cache ../builds")).exits(0)
    };
    build(1);
    let slot = fs::read_dir(project.0.path("builds")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(slot.metadata().unwrap().permissions().mode() & 0o077, 0);
    let own = project.0.path(&format!("builds/{:064}", 0));
    for file in [&slot.join("built"), &own] {
        File::create(file).unwrap().set_times(minutes_ago(MONTH)).unwrap();
    }
    // As an earlier release left it.
    let older = project.0.path(&format!("builds/{:032}", 0));
    fs::create_dir(&older).and_then(|()| fs::write(older.join("build.log"), "")).unwrap();
    build(2);
    assert_eq!(older.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(own.exists() && !slot.exists());
}
