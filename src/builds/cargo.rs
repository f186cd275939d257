//! Recognizing a Cargo package with one binary.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::git::Repository;
use super::recipe::{Detected, Fit};
use super::revision::Revision;
use crate::base::{Error, os};

pub(super) const MANIFEST: &str = "Cargo.toml";
/// A manifest may need the compiler that these choose.
const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    default_run: Option<String>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

pub(super) fn detect(
    repository: &Repository,
    revision: &Revision,
    binary: Option<&Path>,
) -> Result<Fit, Error> {
    if revision.read(repository, MANIFEST)?.is_none() {
        return Ok(Err(format!("it has no {MANIFEST}")));
    }
    let folder = os::private_folder().map_err(|cause| Error::cannot_write(&std::env::temp_dir(), cause))?;
    write_outline(repository, revision, folder.path())?;
    Ok(metadata(folder.path()).and_then(|metadata| choose(&metadata.packages, binary)))
}

/// The manifests and empty source files, which are all that cargo needs to list the binaries.
fn write_outline(repository: &Repository, revision: &Revision, folder: &Path) -> Result<(), Error> {
    for path in revision.files(repository)? {
        let content =
            if path.ends_with(MANIFEST) || TOOLCHAIN_FILES.iter().any(|name| path == Path::new(name)) {
                revision.read(repository, &path.to_string_lossy())?.unwrap_or_default()
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                Vec::new()
            } else {
                continue;
            };
        let file = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&file, content))
            .map_err(|cause| Error::cannot_write(&file, cause))?;
    }
    Ok(())
}

fn metadata(folder: &Path) -> Result<Metadata, String> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(folder).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cargo does not run ({cause})"))?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        format!("cargo cannot read its {MANIFEST} ({})", String::from_utf8_lossy(&output.stderr).trim())
    })
}

fn choose(packages: &[Package], wanted: Option<&Path>) -> Fit {
    let targets =
        packages.iter().flat_map(|package| package.targets.iter().map(move |target| (package, target)));
    let is_library = |target: &Target| target.kind.iter().any(|kind| kind == "cdylib");
    // A library is the engine only if it is asked for, or if there is no program.
    let has_program = targets.clone().any(|(_, target)| target.kind == ["bin"]);
    let wants_library = wanted.map_or(!has_program, os::is_library_name);
    let all: Vec<_> = targets
        .filter(|(_, target)| if wants_library { is_library(target) } else { target.kind == ["bin"] })
        .collect();
    let path = |target: &Target| {
        let library = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", target.name.replace('-', "_"));
        PathBuf::from("target/release").join(if wants_library { &library } else { &target.name })
    };
    let is_engine = |(package, target): &&(&Package, &Target)| match (wanted, &package.default_run) {
        (Some(wanted), _) => wanted == path(target),
        (None, Some(default)) => *default == target.name,
        // A tuner or a data generator is often behind a feature.
        (None, None) => all.len() == 1 || target.required_features.is_empty(),
    };
    let [(package, target)] = all.iter().filter(is_engine).collect::<Vec<_>>()[..] else {
        let paths: Vec<_> = all.iter().map(|(_, target)| path(target).display().to_string()).collect();
        return Err(match paths.join(" or ") {
            none if none.is_empty() => format!("its {MANIFEST} has no binary"),
            paths => format!("its {MANIFEST} needs --bin to be {paths}"),
        });
    };
    let features = target.required_features.join(",");
    // The user's Cargo settings may name another folder, which both revisions would share.
    let mut words = vec!["cargo", "build", "--release", "--target-dir", "target"];
    words.extend(if wants_library { vec!["--lib"] } else { vec!["--bin", &target.name] });
    if packages.len() > 1 {
        words.extend(["--package", &package.name]);
    }
    if !features.is_empty() {
        words.extend(["--features", &features]);
    }
    // Such words need no quoting, which differs between shells.
    let is_plain =
        |word: &&str| word.chars().all(|letter| letter.is_alphanumeric() || "-_+./,".contains(letter));
    if let Some(name) = words.iter().find(|word| !is_plain(word)) {
        return Err(format!("its {MANIFEST} has a name that no shell takes as it is (`{name}`)"));
    }
    let command = words.join(" ");
    Ok(Detected { command, binary: path(target), file: MANIFEST.into() })
}
