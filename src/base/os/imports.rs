//! Shared libraries as PE or Mach-O files.

use std::path::Path;

use object::{BinaryFormat, File, Object};

use super::Linkage;

/// `None` for a file that does not say.
pub(crate) fn linkage(library: &[u8]) -> Option<Linkage> {
    let file = File::parse(library).ok()?;
    let prefix = if file.format() == BinaryFormat::MachO { "_" } else { "" };
    let (mut names, mut has_own_libraries) = (Vec::new(), false);
    for import in file.imports().ok()? {
        names.extend(str::from_utf8(import.name()).ok().and_then(|name| name.strip_prefix(prefix)));
        has_own_libraries |= !str::from_utf8(import.library()).is_ok_and(is_the_systems);
    }
    Some(Linkage::of_imports(&names, has_own_libraries))
}

fn is_the_systems(library: &str) -> bool {
    let is_in_windows = |root| Path::new(&root).join("System32").join(library).exists();
    ["/usr/lib/", "/System/", "api-ms-"].iter().any(|prefix| library.starts_with(prefix))
        || std::env::var_os("SystemRoot").is_some_and(is_in_windows)
}

/// These formats have no unique symbols, so a copy is left as it is.
pub(crate) fn separate_symbols(_: &mut [u8]) -> Result<(), String> {
    Ok(())
}
