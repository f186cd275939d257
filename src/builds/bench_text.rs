//! Reading a bench's figures from a commit message, and from an engine's output.

use regex::Regex;

/// The last claim of a message. Unlike OpenBench, this passes over prose such as "go nodes 5000" or
/// "bench 3% faster", since here the line is optional.
pub(super) fn claimed_nodes(message: &str) -> Option<u64> {
    let pattern = |pattern| Regex::new(pattern).expect("the pattern is sound");
    // Of `OLD -> NEW`, it takes the new one.
    let claim = pattern(
        r"(?i)(?:\bbench|^\W*nodes)[ \t:=]+(?:[0-9,]+\s*[-=]>\s*)?([0-9]{1,3}(?:[,._' ][0-9]{3})+\b|[0-9][0-9,]*)(.*)",
    );
    let unit = pattern(
        r"(?i)^(?:\w|[.,][0-9]|\s*[%/]|\s+(?:[mun]?s|sec\w*|milli\w*|min\w*|[km]?nps|[kmx]|times|pos\w*)\b)",
    );
    let end = pattern(r"(?i)^\s*(?:$|[.,;()\[\]*`]|nodes\b)");
    let of_line = |line: &str| {
        let found = claim.captures_iter(line).last()?;
        let (from, rest) = (found.get_match().start(), &found[2]);
        let number: u64 = found[1].replace(|letter: char| !letter.is_ascii_digit(), "").parse().ok()?;
        let (begins_line, ends_line) = (!line[..from].contains(char::is_alphanumeric), end.is_match(rest));
        if unit.is_match(rest) {
            // The bench's own last line, pasted.
            return counted_nodes(rest);
        }
        // A small number in a sentence is a depth or the like.
        ((begins_line && ends_line) || (number >= 1000 && (begins_line || ends_line))).then_some(number)
    };
    message.lines().rev().find_map(of_line)
}

/// From the last line that has `N nodes`, `nodes N` or `nodes searched N`.
pub(super) fn counted_nodes(output: &str) -> Option<u64> {
    let count = Regex::new(r"(?i)(?:time|depth)[\W_]+[0-9]+\s+nodes[\W_]+([0-9]+)|([0-9]+)[\W_]+nodes|nodes(?:[\W_]searched)?[\W_]+([0-9]+)").ok()?;
    let found = output.lines().rev().find_map(|line| count.captures(line))?;
    found.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

/// From the line with the bench's `nodes`, or a later one, since earlier lines are of single positions.
pub(super) fn reported_speed(output: &str, nodes: u64) -> Option<u64> {
    let after_count =
        &output[output[..output.rfind(&nodes.to_string())?].rfind('\n').map_or(0, |at| at + 1)..];
    [r"(?i)(?:\bnps|nodes/sec(?:ond)?)[ \t:=]+([0-9]+)(?:\s|$)", r"(?i)(?:^|\s)([0-9]+)[ \t]*nps"]
        .iter()
        .find_map(|pattern| {
            let found = Regex::new(pattern).ok()?.captures(after_count)?;
            found[1].parse().ok().filter(|&speed| speed != nodes && speed > 0)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_are_read_in_each_spelling() {
        for message in [
            "Tune\n\nBench: 1234567\n",
            "Tune\r\n\r\nbench 1,234,567\r\n",
            "Tune (BENCH=1234567)",
            "Bench: 5\n\nNodes: 1234567",
            "Bench: 1234567.\nObey go nodes 5000",
            "Bench: 250 ms 1234567 nodes 1656000 nps",
            "Bench: 1234567 nodes 1656000 nps",
            "Bench: 7654321 -> 1234567",
            "Bench 1 234 567 (unchanged)",
            "Bench: 1234567\nBench: 2500 ms",
        ] {
            assert_eq!(claimed_nodes(message), Some(1_234_567), "{message}");
        }
        for message in [
            "Tune",
            "bench 30% faster",
            "bench 1.5x",
            "OpenBench 2",
            "Bench: 99999999999999999999",
            "Bench: 2500 ms",
            "Bench: 2500ms",
            "Bench: 1656000 nps",
            "Bench: 4.5M",
            "bench 16 1 13",
            "Make the default bench 13",
            "Make bench 2 times as fast",
        ] {
            assert_eq!(claimed_nodes(message), None, "{message}");
        }
    }

    #[test]
    fn counts_are_read_in_each_layout() {
        for output in [
            "[# 1] 20 cp 17 nodes 5 nps\nOVERALL: 900 ms 4321 nodes 77 nps\n",
            "depth 9 time 900 nodes 4321 nps 77\n",
            "Nodes searched  : 4321\nNodes/second    : 77\n",
            "TIME:  900 milliseconds\nNODES: 4321\nNPS:   77\n",
        ] {
            assert_eq!(counted_nodes(output), Some(4321), "{output}");
            assert_eq!(reported_speed(output, 4321), Some(77), "{output}");
        }
        for output in ["info nodes 9 nps 5\n4321 nodes\n", "4321 nodes 1,077 nps", "nodes 4321 nps 1.5M"] {
            assert_eq!(reported_speed(output, 4321), None, "{output}");
        }
        assert_eq!(counted_nodes("Unknown command: bench"), None);
    }
}
