//! What this machine has to offer.

use std::hash::{BuildHasher, RandomState};

pub(crate) use super::system::host_name;
pub(crate) use super::system::machine::{available_memory, cores, processor_name};

/// Bits that differ from call to call; not for secrets.
pub(crate) fn entropy() -> u64 {
    RandomState::new().hash_one(std::time::SystemTime::now())
}

/// What a binary must be built for.
pub(crate) fn platform() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS)
}

/// This processor's optional instructions, of those that engines are often built for.
pub(crate) fn cpu_features() -> Vec<String> {
    macro_rules! detected {
        ($test:ident: $($name:tt)*) => { [$(($name, std::arch::$test!($name))),*] };
    }
    let features: &[(&str, bool)] = &cfg_select! {
        target_arch = "x86_64" => detected!(is_x86_feature_detected:
            "popcnt" "lzcnt" "movbe" "ssse3" "sse4.1" "sse4.2" "sse4a" "bmi1" "bmi2" "fma" "gfni" "avx" "avx2" "avxvnni"
            "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl" "avx512vnni" "avx512vbmi" "avx512vbmi2"
            "avx512ifma" "avx512bitalg" "avx512vpopcntdq" "avx512bf16"
        ),
        target_arch = "aarch64" => detected!(is_aarch64_feature_detected: "dotprod" "i8mm" "sve" "sve2"),
        _ => [],
    };
    features.iter().filter(|(_, is_there)| *is_there).map(|&(name, _)| name.into()).collect()
}
