//! Counts in words, and other programs' text made fit for a message.

/// `1,234,567`
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// What a noun ends in, after this number.
pub(crate) fn plural(number: u64) -> &'static str {
    if number == 1 { "" } else { "s" }
}

/// `1 game`, `2,000 games`
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), plural(number))
}

/// The start of `text`, without the control characters that could upset a terminal or a log.
pub(crate) fn printable(text: &str, length: usize) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(length).collect()
}
