//! Escaping text from users and engines for Markdown.

/// For the middle of a Markdown line or a table cell.
pub(crate) fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', letter]),
            _ if letter.is_control() => escaped.push(' '),
            plain => escaped.push(plain),
        }
    }
    escaped
}

/// A code block whose fence is longer than any run of backticks inside it.
pub(crate) fn markdown_block(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_syntax_is_escaped() {
        assert_eq!(markdown_text("a|b\n[c](d) <i>"), r"a\|b \[c\](d) &lt;i>");
        assert_eq!(markdown_block("```x"), "````\n```x\n````\n");
    }
}
