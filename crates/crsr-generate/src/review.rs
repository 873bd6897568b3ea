//! The Markdown page on which a person reviews a suite.
//!
//! It holds no line numbers and no totals of other rows, so a row changes only if its test does.

use std::fmt::Write;

use crsr_solve::in_words;

use crate::Generated;

const CAUTION: &str = "\
The expected results record what the policy does today, not what it should do. Confirm each row. Where
one is wrong, you have found a fault: correct the expected result, and then the policy.";

/// `text` for a table's cell, where none of it is markup.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '|' => out.push_str("&#124;"),
            '_' if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) => {
                out.push(c)
            }
            '\\' | '`' | '*' | '_' | '~' | '$' => out.extend(['\\', c]),
            // These would make a link.
            '(' if before.ends_with(']') => out.push_str("\\("),
            ':' if after.starts_with("//") => out.push_str("\\:"),
            '.' if before.ends_with("www") => out.push_str("\\."),
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
    }
    out
}

impl Generated {
    /// The page: a row for each test, and the goals that are undecided.
    pub fn review(&self) -> String {
        let (name, description) = (self.strategy.name(), self.strategy.description());
        let mut page = format!(
            "# Generated tests\n\nMade by `crsr generate` with the `{name}` strategy, which {description}.\n\n{CAUTION}\n\n"
        );
        page.push_str("| Test | Request | Expected | Why it is here |\n|---|---|---|---|\n");
        for test in &self.tests {
            let cells = [&test.name, &in_words(&test.request), &test.expected.to_string(), &test.reason];
            let _ = writeln!(page, "| {} |", cells.map(|cell| escaped(cell)).join(" | "));
        }
        if let Some(goals) = self.goals.as_ref().filter(|goals| !goals.undecided.is_empty()) {
            page.push_str("\n## Undecided\n\nFor these, crsr found neither a request nor a proof that there is none.\n\n");
            for undecided in &goals.undecided {
                let _ = writeln!(
                    page,
                    "- A request that {}: {}.",
                    escaped(&undecided.goal),
                    escaped(&undecided.reason)
                );
            }
        }
        page
    }
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn markup_stays_text_and_plain_words_stay_plain() {
        assert_eq!(escaped("rule_1 = \"a.b:c\""), "rule_1 = \"a.b:c\"");
        assert_eq!(escaped("<b>|\\|&\n# _x_"), r"&lt;b&gt;&#124;\\&#124;&amp; # \_x\_");
        assert_eq!(escaped("![a](http://www.b) `*"), r"![a]\(http\://www\.b) \`\*");
    }
}
