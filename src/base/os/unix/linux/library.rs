//! Shared libraries as ELF files.

use elf::ElfBytes;
use elf::abi::{DT_RPATH, DT_RUNPATH, ELFMAGIC, SHT_DYNSYM, STB_GNU_UNIQUE, STB_WEAK};
use elf::endian::AnyEndian;
use elf::file::Class;

use crate::base::os::Linkage;

/// `None` for a file that does not say.
pub(crate) fn linkage(library: &[u8]) -> Option<Linkage> {
    let file = ElfBytes::<AnyEndian>::minimal_parse(library).ok()?;
    let (symbols, names) = file.dynamic_symbol_table().ok()??;
    let imports: Vec<&str> = (symbols.iter().filter(|symbol| symbol.is_undefined()))
        .filter_map(|symbol| names.get(symbol.st_name as usize).ok())
        .collect();
    let has_own_libraries =
        file.dynamic().ok()??.iter().any(|entry| [DT_RPATH, DT_RUNPATH].contains(&entry.d_tag));
    Some(Linkage::of_imports(&imports, has_own_libraries))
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
