//! OpenBench's convention: `make -j EXE=NAME EVALFILE=NETWORK`, in the folder that has the makefile.

use std::collections::BTreeMap;
use std::path::Path;

use regex::Regex;

use super::git::Repository;
use super::recipe::{Detected, Fit};
use super::revision::Revision;
use super::variables::EVALFILE;
use crate::base::{Error, os};
use crate::engines::bundle::find_program;

pub(super) const FOLDERS: [&str; 4] = ["", "src", "src_files", "build"];
/// In the order in which make looks for them.
const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Unlike `engine`, this is no project's folder or source file.
const EXE: &str = "runner-engine";
/// For a makefile that only prints its help if it is given none.
const GOALS: [&str; 6] = ["openbench", "build", "all", "default", "native", "release"];

pub(super) struct Makefile {
    folder: &'static Path,
    file: String,
    text: String,
}

impl Makefile {
    /// The one beside `binary`, or else the first that mentions `EXE`. One that does not may still pass it on.
    pub(super) fn find(
        repository: &Repository,
        revision: &Revision,
        binary: Option<&Path>,
    ) -> Result<Option<Self>, Error> {
        let mut found = Vec::new();
        for folder in FOLDERS.map(Path::new) {
            for file in NAMES.map(|name| os::with_slashes(&folder.join(name)).display().to_string()) {
                // Not one that git ignores, as it does CMake's.
                let is_copied = || revision.commit().is_some() || revision.holds(repository, file.as_ref());
                if let Some(bytes) = revision.read(repository, &file)?.filter(|_| is_copied()) {
                    found.push(Self { folder, file, text: String::from_utf8_lossy(&bytes).into_owned() });
                    break;
                }
            }
        }
        let rank = |makefile: &Self| {
            (binary.and_then(Path::parent) != Some(makefile.folder), !makefile.mentions_exe())
        };
        Ok(found.into_iter().min_by_key(rank))
    }

    /// Outside its comments.
    pub(super) fn mentions_exe(&self) -> bool {
        let code = self.text.lines().map(|line| line.split('#').next().unwrap_or_default());
        code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
            .any(|word| word == "EXE")
    }

    fn goal(&self) -> Option<&'static str> {
        let rule = Regex::new(r"(?m)^((?:[\w-]|\$\(\w+\))[\w$()./ -]*):(?:[^=\n]*$|[^=\n]*[#;])").ok()?;
        let goals: Vec<_> =
            rule.captures_iter(&self.text).flat_map(|rule| rule.extract::<1>().1[0].split(' ')).collect();
        let chosen = Regex::new(r"(?m)^\.DEFAULT_GOAL\s*:?=\s*(\S+)").ok()?.captures(&self.text);
        let first = chosen.map(|chosen| chosen.extract::<1>().1[0]).or(goals.first().copied())?;
        GOALS.into_iter().find(|goal| first == "help" && goals.contains(goal))
    }

    /// Arguments that name GCC, where it asks for Clang and this machine has none. OpenBench picks either.
    fn compilers(&self) -> Option<String> {
        let clang = Regex::new(r"(?m)^(CC|CXX)\s*[:?]?=\s*(clang(?:\+\+)?)\s*$").ok()?;
        let is_missing = |&[name, program]: &[&str; 2]| {
            std::env::var_os(name).is_none() && find_program(program.as_ref(), Path::new("")).is_none()
        };
        let missing = clang.captures_iter(&self.text).map(|found| found.extract().1).filter(is_missing);
        Some(
            missing
                .map(|[name, program]| format!(" {name}={}", if program == "clang" { "gcc" } else { "g++" }))
                .collect(),
        )
    }

    pub(super) fn fit(makefile: Option<&Self>, binary: Option<&Path>) -> Fit {
        let makefile @ Self { folder, file, .. } = makefile
            .ok_or_else(|| format!("it has no makefile at its root or in {}", FOLDERS[1..].join(", ")))?;
        let name = binary.and_then(Path::file_name).map_or(EXE.into(), |name| name.to_string_lossy());
        // No quoting keeps make and its shell from interpreting anything else.
        if !name.chars().all(|letter| letter.is_alphanumeric() || "-_.+".contains(letter)) {
            return Err(format!("make cannot take `{name}` as EXE"));
        }
        let enter =
            if *folder == Path::new("") { String::new() } else { format!("cd {} && ", folder.display()) };
        let goal = makefile.goal().map(|goal| format!("{goal} ")).unwrap_or_default();
        let compilers = makefile.compilers().unwrap_or_default();
        Ok(Detected {
            command: format!("{enter}make {goal}EXE={name}{compilers}"),
            binary: folder.join(&*name),
            file: file.clone(),
        })
    }
}

/// `MAKEFLAGS`, if it needs anything added. Every make under the command takes its words as arguments, which a
/// makefile cannot override as it does the environment.
pub(super) fn flags(command: &str, variables: &BTreeMap<String, String>) -> Option<String> {
    let own = variables.get("MAKEFLAGS").cloned().unwrap_or_default();
    // Only the convention promises that this is safe. `make clean all` would race.
    let is_conventional =
        Regex::new(r"^(cd \S+ && )?make (\w+ )?EXE=\S+( C\w+=\S+)*$").ok()?.is_match(command);
    let jobs = (is_conventional && !own.contains("-j")).then(|| format!("-j{}", os::cores()));
    let assignment = |name: &str| {
        // Only make can know what the command has set it to by then.
        if Regex::new(&format!(r"(?m)(^|&&|;|\bexport|\benv)\s*(\w+=\S+\s+)*{name}=")).ok()?.is_match(command)
        {
            return Some(format!(
                r"$(if $(filter environment,$(origin {name})),{name}=$(subst $() ,\ ,$({name})))"
            ));
        }
        let value = variables.get(name).filter(|value| !value.is_empty())?;
        let value = if cfg!(windows) { value.replace('\\', "/") } else { value.replace('\\', r"\\") };
        Some(format!("{name}={}", value.replace(' ', r"\ ").replace('$', "$$")))
    };
    let words: Vec<_> =
        jobs.into_iter().chain([EVALFILE, "CC", "CXX"].into_iter().filter_map(assignment)).collect();
    (!words.is_empty()).then(|| format!("{own} {}", words.join(" ")))
}
