//! The checksum that ends a Syzygy table: CityHash 1.0.3, in its 256-bit CRC form over each 16 MiB,
//! and then in its 128-bit form over those hashes. No crate has the first of the two.

use std::num::Wrapping as W;

const PART: usize = 16 << 20;
/// Past 28 parts the outer hash takes another form; no five-piece table comes near that.
pub(super) const LARGEST: u64 = 28 * PART as u64;
const PRIME: W<u64> = W(0xc3a5_c85c_97cb_3127);
const STRIDE: usize = 40;
const ROUND: usize = 6 * STRIDE;

pub(super) fn of(body: &[u8]) -> [u8; 16] {
    let parts: Vec<u8> =
        body.chunks(PART).flat_map(hash_part).flat_map(|word| word.0.to_le_bytes()).collect();
    cityhash_rs::cityhash_103_128(&parts).rotate_left(64).to_le_bytes()
}

fn word(bytes: &[u8], at: usize) -> W<u64> {
    W(u64::from_le_bytes(std::array::from_fn(|place| bytes[at + place])))
}

fn shift_mix(value: W<u64>) -> W<u64> {
    value ^ (value >> 47)
}

fn combine(low: W<u64>, high: W<u64>) -> W<u64> {
    const MULTIPLIER: W<u64> = W(0x9ddf_ea08_eb38_2d69);
    shift_mix((high ^ shift_mix((low ^ high) * MULTIPLIER)) * MULTIPLIER) * MULTIPLIER
}

fn hash_part(part: &[u8]) -> [W<u64>; 4] {
    let mut padded = [0; ROUND];
    let (bytes, seed) = if part.len() < ROUND {
        padded[..part.len()].copy_from_slice(part);
        (&padded[..], !(part.len() as u32))
    } else {
        (part, 0)
    };
    let length = W(bytes.len() as u64);
    let second = word(bytes, 96) + PRIME;
    let (early, late) = (combine(second, length), word(bytes, 120) * PRIME + length);
    let mut state =
        [word(bytes, 56) + PRIME, second, early, late, word(bytes, 184) + W(seed.into()), early + late];

    // Each of five lanes has a CRC of all the values that it takes.
    let mut lanes: [Vec<u8>; 5] = std::array::from_fn(|_| Vec::with_capacity(bytes.len() / 5 + 8));
    for start in (0..bytes.len()).step_by(STRIDE) {
        let skips_multiply = start < bytes.len() / ROUND * ROUND && start.is_multiple_of(2 * STRIDE);
        let (factor, start) = (if skips_multiply { W(1) } else { PRIME }, start.min(bytes.len() - STRIDE));
        state.rotate_left(1);
        for (lane, rotation) in [41, 27, 41, 33, 25].into_iter().enumerate() {
            state[lane] = W(state[lane].0.rotate_right(rotation ^ u32::from(skips_multiply))) * factor
                + word(bytes, start + 8 * lane);
            lanes[lane].extend_from_slice(&state[lane].0.to_le_bytes());
        }
    }
    let crc =
        |lane: usize| W(u64::from(!crc32c::crc32c_append(!if lane == 0 { seed } else { 0 }, &lanes[lane])));
    let crcs: [W<u64>; 5] = std::array::from_fn(crc);

    let (lower, upper) = (crcs[2] + (crcs[1] << 32), crcs[4] + (crcs[3] << 32));
    let mixed = [
        combine(state[0], upper),
        state[1] + lower,
        combine(state[2], crcs[0]) + crcs[3],
        combine(state[3], state[4] + early),
    ];
    let upper = upper + state[4];
    let sums = [
        combine(mixed[0], mixed[3]) + upper,
        combine(mixed[1], mixed[2]) + mixed[0],
        combine(upper, crcs[3] + combine(lower, state[5])) + mixed[2],
    ];
    let mix = |value: W<u64>| shift_mix(value * PRIME) * PRIME;
    let first = sums[0] + sums[1] + sums[2] + lower;
    let once = mix(mixed[0] + sums[2]) + mixed[1];
    let twice = mix(once) + mixed[2];
    let second = late + once + first;
    [first, second, twice + second, mix(twice + sums[0]) + twice + second]
}
