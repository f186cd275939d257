//! Fills the slider attack tables, which would take seconds of every compilation as constants.

use std::{env, fmt::Write, fs, path::PathBuf};

#[path = "src/chess/magics.rs"]
mod magics;
#[path = "src/chess/rays.rs"]
mod rays;

/// Appends one slider's attack sets to `table`, and returns the source of its 64 index entries.
fn fill(table: &mut Vec<u64>, steps: rays::Steps, magics: [u64; 64]) -> String {
    let mut entries = String::new();
    for (square, magic) in magics.into_iter().enumerate() {
        let mask = rays::blocker_mask(square, steps);
        let shift = 64 - mask.count_ones();
        let offset = table.len();
        table.resize(offset + (1 << mask.count_ones()), 0);
        for (blockers, attacks) in rays::cases(square, steps) {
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

    let mut table = Vec::new();
    let bishops = fill(&mut table, rays::BISHOP_STEPS, magics::BISHOP);
    let rooks = fill(&mut table, rays::ROOK_STEPS, magics::ROOK);
    let source = format!(
        "const TABLE_LEN: usize = {};\n\
         static BISHOP_MAGICS: [Magic; 64] = [{bishops}];\n\
         static ROOK_MAGICS: [Magic; 64] = [{rooks}];\n",
        table.len()
    );
    let big_endian = env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|order| order == "big");
    let encode = if big_endian { u64::to_be_bytes } else { u64::to_le_bytes };
    let bytes: Vec<u8> = table.into_iter().flat_map(encode).collect();

    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("slider_index.rs"), source)?;
    fs::write(folder.join("slider_table.bin"), bytes)
}
