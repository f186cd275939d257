//! The files outside its tree that a build's command or variables name, such as a network.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};

use super::Recipe;
use crate::base::{Error, os};
use crate::engines::bundle::HashedFile;

/// By the text that names each.
pub(super) struct NamedFiles(pub(super) BTreeMap<String, HashedFile>);

impl NamedFiles {
    pub(super) fn of(recipe: &Recipe) -> Result<Self, Error> {
        let mut files = BTreeMap::new();
        for text in recipe.environment().values().chain([&recipe.command]) {
            for (spelling, path) in paths_in(text) {
                // These describe the machine, and change by themselves. An empty one is a mark or a lock.
                let is_state = ["/proc", "/sys"].iter().any(|folder| path.starts_with(folder));
                if !is_state && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
                    let unreadable = |cause| {
                        Error::input(format!("cannot read {spelling}, which the build names: {cause}"))
                    };
                    let file = HashedFile::read(&path).map_err(unreadable)?;
                    files.insert(spelling, file);
                }
            }
        }
        Ok(Self(files))
    }

    pub(super) fn hashes(&self) -> Vec<&str> {
        self.0.values().map(|file| file.sha256.as_str()).collect()
    }

    pub(super) fn are_untouched(&self) -> bool {
        self.0.values().all(HashedFile::is_untouched)
    }
}

/// Each machine has its own tools, system files and settings, and those may hold keys.
pub(super) fn belongs_to_machine(path: &Path) -> bool {
    let in_home =
        std::env::home_dir().and_then(|home| Some(path.strip_prefix(home).ok()?.iter().next()?.to_owned()));
    let is_setting = in_home
        .is_some_and(|name| name.to_string_lossy().starts_with('.') && name != ".cache" && name != ".local");
    let is_systems = ["/etc", "/run", "/bin", "/usr/bin", "/usr/lib", "/usr/local/bin"]
        .iter()
        .any(|folder| path.starts_with(folder));
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    let is_program =
        [infer::app::is_elf, infer::app::is_exe, infer::app::is_mach].iter().any(|is_kind| is_kind(&start));
    is_setting || is_systems || (is_program && os::is_executable(path) && !os::is_library_name(path))
}

/// Whatever could be a full path that is read, as it is spelt and as a shell would take it.
fn paths_in(text: &str) -> BTreeMap<String, PathBuf> {
    let pattern = |pattern| Regex::new(pattern).expect("the pattern is sound");
    let (output, variable) =
        (pattern(r#"(>+\s*|\btee (-a )?)("[^"]*"|'[^']*'|\S+)"#), pattern(r"^~|\$\{?(\w+)\}?|%(\w+)%"));
    let text = output.replace_all(text, " ");
    let words = os::split_words(&text).unwrap_or_default();
    let bare = text.split(|letter: char| letter.is_whitespace() || "\"'`;&|()<,".contains(letter));
    let pieces = bare.chain(words.iter().map(String::as_str)).chain([&*text]);
    let values =
        pieces.flat_map(|piece| piece.match_indices('=').map(|(at, _)| &piece[at + 1..]).chain([piece]));
    let value_of = |found: &Captures<'_>| match found.get(1).or(found.get(2)).map(|name| name.as_str()) {
        None => std::env::home_dir().unwrap_or_default().display().to_string(),
        Some(name) => std::env::var(name).ok().filter(|_| name != "PWD").unwrap_or_else(|| found[0].into()),
    };
    let spellings =
        values.map(|value| value.trim_end_matches('\\')).filter(|value| value.contains(['/', '\\']));
    let paths = spellings
        .map(|spelling| (spelling.to_owned(), PathBuf::from(&*variable.replace_all(spelling, value_of))));
    paths.filter(|(_, path)| path.is_absolute()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_wherever_a_command_reads_it() {
        for (command, path) in [
            ("make EVALFILE=/nets/a.bin", "/nets/a.bin"),
            ("make 'EVALFILE=/my nets/a.bin' -j", "/my nets/a.bin"),
            (r"cp /my\ nets/a.bin .", "/my nets/a.bin"),
            (r#"cc -DNET=\"/nets/a.bin\" main.c"#, "/nets/a.bin"),
            ("make CFLAGS='-O2 -DNET=/nets/a.bin'", "/nets/a.bin"),
            ("xxd -i </nets/a.bin >net.h;make", "/nets/a.bin"),
            ("make NAME=$(cat /nets/a.bin)", "/nets/a.bin"),
            ("/my nets/a.bin", "/my nets/a.bin"),
            ("make EVALFILE=/nets/epoch=399.nnue", "/nets/epoch=399.nnue"),
        ] {
            assert!(paths_in(command).values().any(|found| found == Path::new(path)), "{command}");
        }
        let in_home = std::env::home_dir().unwrap().join("a.bin");
        for spelling in ["~/a.bin", "$HOME/a.bin", "${HOME}/a.bin"] {
            assert_eq!(paths_in(&format!("make NET={spelling}"))[spelling], in_home);
        }
        for command in ["make >> /logs/a", "make 2>'/my logs/a'", "make | tee -a /logs/a", "cp $PWD/a nets/a"]
        {
            assert_eq!(paths_in(command), BTreeMap::new(), "{command}");
        }
    }

    #[test]
    fn tools_and_settings_stay_on_their_machine() {
        let home = std::env::home_dir().unwrap();
        for path in
            [std::env::current_exe().unwrap(), "/etc/ssl/key.pem".into(), home.join(".ssh/id_ed25519")]
        {
            assert!(belongs_to_machine(&path), "{}", path.display());
        }
        assert!(
            !belongs_to_machine(&home.join("nets/a.bin")) && !belongs_to_machine(&home.join(".cache/a.bin"))
        );
    }
}
