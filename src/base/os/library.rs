//! Shared libraries as files.

use std::path::Path;

use elf::ElfBytes;
use elf::abi::{DT_RPATH, DT_RUNPATH, ELFMAGIC, SHT_DYNSYM, STB_GNU_UNIQUE, STB_WEAK};
use elf::endian::AnyEndian;
use elf::file::Class;

pub(crate) fn is_library_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["so", "dylib", "dll"].iter().any(|known| extension == *known))
}

/// Functions of the C library whose hidden state all copies of an engine share.
const STATEFUL: [&str; 6] = ["rand", "random", "drand48", "lrand48", "mrand48", "strtok"];

/// What a library takes from outside itself.
#[derive(Clone, Default)]
pub(crate) struct Linkage {
    /// It may leave a destructor with a thread, which would run after the code is unloaded. Rust's do.
    pub(crate) outlives_unloading: bool,
    /// It finds libraries of its own, which are loaded once for the whole process, by name.
    pub(crate) has_own_libraries: bool,
    pub(crate) stateful_function: Option<&'static str>,
}

impl Linkage {
    /// `None` for a file that does not say.
    pub(crate) fn of(library: &[u8]) -> Option<Self> {
        let file = ElfBytes::<AnyEndian>::minimal_parse(library).ok()?;
        let (symbols, names) = file.dynamic_symbol_table().ok()??;
        let imports: Vec<&str> = (symbols.iter().filter(|symbol| symbol.is_undefined()))
            .filter_map(|symbol| names.get(symbol.st_name as usize).ok())
            .collect();
        Some(Self {
            outlives_unloading: imports.contains(&"pthread_key_create"),
            has_own_libraries: file
                .dynamic()
                .ok()??
                .iter()
                .any(|entry| [DT_RPATH, DT_RUNPATH].contains(&entry.d_tag)),
            stateful_function: STATEFUL.into_iter().find(|name| imports.contains(name)),
        })
    }
}

/// Makes a copy of a library keep its variables to itself.
///
/// g++ marks inline and template variables as unique, and the loader then gives all libraries the first
/// one's, so two builds of an engine would share their tuned values.
pub(crate) fn separate_symbols(library: &mut [u8]) -> Result<(), String> {
    if !library.starts_with(&ELFMAGIC) {
        return Ok(());
    }
    let damaged = |cause| format!("it is cut short or damaged ({cause})");
    let file = ElfBytes::<AnyEndian>::minimal_parse(library).map_err(damaged)?;
    let Some(symbols) =
        file.section_headers().into_iter().flatten().find(|section| section.sh_type == SHT_DYNSYM)
    else {
        return Ok(());
    };
    file.section_data(&symbols).map_err(damaged)?;
    let (size, binding_at) = if file.ehdr.class == Class::ELF64 { (24, 4) } else { (16, 12) };
    for symbol in library[symbols.sh_offset as usize..][..symbols.sh_size as usize].chunks_exact_mut(size) {
        if symbol[binding_at] >> 4 == STB_GNU_UNIQUE {
            symbol[binding_at] = symbol[binding_at] & 0xf | STB_WEAK << 4;
        }
    }
    Ok(())
}
