//! Fills the slider attack tables, which would take seconds of every compilation as constants.

use std::{env, fmt::Write, fs, path::PathBuf};

#[path = "src/chess/magics.rs"]
mod magics;
#[path = "src/chess/rays.rs"]
mod rays;

/// The attack sets in the order of the magic index, and in that of the blockers' own bits.
#[derive(Default)]
struct Tables {
    by_magic: Vec<u64>,
    by_bits: Vec<u64>,
}

/// Appends one slider's attack sets, and returns the source of its 64 index entries.
fn fill(tables: &mut Tables, steps: rays::Steps, magics: [u64; 64]) -> String {
    let table = &mut tables.by_magic;
    let mut entries = String::new();
    for (square, magic) in magics.into_iter().enumerate() {
        let mask = rays::blocker_mask(square, steps);
        let shift = 64 - mask.count_ones();
        let offset = table.len();
        table.resize(offset + (1 << mask.count_ones()), 0);
        let mut cases = rays::cases(square, steps);
        cases.sort_unstable();
        tables.by_bits.extend(cases.iter().map(|&(_, attacks)| attacks));
        for (blockers, attacks) in cases {
            let slot = &mut table[offset + (blockers.wrapping_mul(magic) >> shift) as usize];
            assert!(*slot == 0 || *slot == attacks, "the magic of square {square} collides");
            *slot = attacks;
        }
        writeln!(entries, "Magic {{ mask: {mask}, factor: {magic}, offset: {offset}, shift: {shift} }},")
            .expect("a string accepts any text");
    }
    entries
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src/chess/magics.rs");
    println!("cargo::rerun-if-changed=src/chess/rays.rs");

    // Windows gives a main thread 1 MiB, and `runner uci` searches on it.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc");
        println!(
            "cargo::rustc-link-arg-bins={}{}",
            if is_msvc { "/STACK:" } else { "-Wl,--stack," },
            8 << 20
        );
    }

    let mut tables = Tables::default();
    let bishops = fill(&mut tables, rays::BISHOP_STEPS, magics::BISHOP);
    let rooks = fill(&mut tables, rays::ROOK_STEPS, magics::ROOK);
    let source = format!(
        "pub(super) const TABLE_LEN: usize = {};\n\
         pub(super) static BISHOP_MAGICS: [Magic; 64] = [{bishops}];\n\
         pub(super) static ROOK_MAGICS: [Magic; 64] = [{rooks}];\n",
        tables.by_magic.len()
    );
    let big_endian = env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|order| order == "big");
    let encode = if big_endian { u64::to_be_bytes } else { u64::to_le_bytes };
    let bytes = |table: Vec<u64>| table.into_iter().flat_map(encode).collect::<Vec<u8>>();

    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("slider_index.rs"), source)?;
    fs::write(folder.join("by_magic.bin"), bytes(tables.by_magic))?;
    fs::write(folder.join("by_bits.bin"), bytes(tables.by_bits))
}
