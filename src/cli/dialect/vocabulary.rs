//! Messages from the native code, reworded to name the flags that this dialect has.

/// A longer phrase comes before any that it begins with.
const COUNTERPARTS: &[(&str, &str)] = &[
    (", or drop such openings with `--skip-bad-openings`", ""),
    ("--variant chess960", "-variant fischerandom"),
    ("--variant", "-variant"),
    ("--startup-timeout <SECONDS>", "-startup-ms"),
    ("--startup-timeout", "-startup-ms"),
    ("--start <N>", "-openings start="),
    ("--plies", "-openings plies="),
    ("--sprt <ELO0,ELO1>", "-sprt elo0= elo1="),
    ("--alpha <ALPHA>", "-sprt alpha="),
    ("--beta <BETA>", "-sprt beta="),
    ("--syzygy-pieces <N>", "-tbpieces"),
    ("--openings <FILE>", "-openings file="),
    ("--log <FILE>", "-log file="),
    ("--concurrency", "-concurrency"),
    ("--engine", "-engine"),
    ("--nodes", "nodes="),
    ("--depth", "depth="),
    ("--tc", "tc="),
];

/// An engine's own output follows a message's first line, and is left as it is.
pub(super) fn reworded(message: &str) -> String {
    let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
    COUNTERPARTS.iter().fold(first.to_owned(), |text, (native, own)| text.replace(native, own)) + rest
}
