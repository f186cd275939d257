//! Finds the multipliers of the slider tables, from a fixed seed.
//!
//! `cargo run --release --example find_magics` prints `src/chess/magics.rs`.

#[path = "../src/chess/rays.rs"]
mod rays;

struct Xorshift(u64);

impl Xorshift {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0.wrapping_mul(0xd6e8_feb8_6659_fd93)
    }
}

fn find(square: usize, steps: rays::Steps, random: &mut Xorshift) -> u64 {
    let cases = rays::cases(square, steps);
    let shift = 64 - cases.len().ilog2();
    // Each slot remembers the candidate that wrote it, which saves clearing the table.
    let mut slots = vec![(0, 0); cases.len()];
    loop {
        // Multipliers with few bits set succeed far more often.
        let magic = random.next() & random.next() & random.next();
        let fits = cases.iter().all(|&(blockers, attacks)| {
            let slot = &mut slots[(blockers.wrapping_mul(magic) >> shift) as usize];
            if slot.0 != magic || slot.1 == 0 {
                *slot = (magic, attacks);
            }
            slot.1 == attacks
        });
        if fits {
            return magic;
        }
    }
}

fn main() {
    let mut random = Xorshift(0x0072_756e_6e65_7221);
    println!("//! The output of `examples/find_magics.rs`, read by the build script.");
    for (name, steps) in [("BISHOP", rays::BISHOP_STEPS), ("ROOK", rays::ROOK_STEPS)] {
        println!("\n#[rustfmt::skip]\npub const {name}: [u64; 64] = [");
        for row in 0..16 {
            let magics = [0, 1, 2, 3].map(|column| find(row * 4 + column, steps, &mut random));
            println!("    {},", magics.map(|magic| format!("{magic:#018x}")).join(", "));
        }
        println!("];");
    }
}
