//! JUnit XML, in the form that CI servers read. The output is well-formed whatever the texts hold.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use crsr_xacml::xml;

/// Tests that belong together.
pub struct TestSuite<'a> {
    /// Its name, which is also the `classname` of its tests.
    pub name: Cow<'a, str>,
    /// Its tests.
    pub cases: Vec<TestCase<'a>>,
}

/// One test and its result.
#[derive(Default)]
pub struct TestCase<'a> {
    /// Its name.
    pub name: Cow<'a, str>,
    /// The file and line that it is about.
    pub place: Option<(Cow<'a, str>, usize)>,
    /// How long it took. Leave it out where the same input must give the same bytes.
    pub time: Option<Duration>,
    /// How it ended.
    pub verdict: Verdict,
}

/// How a test ended. A text's first line is the message, and the whole of it the details.
#[derive(Default)]
pub enum Verdict {
    /// It passed.
    #[default]
    Passed,
    /// It gave the wrong result.
    Failed(String),
    /// It gave no result.
    Error(String),
    /// It was not judged.
    Skipped(String),
}

/// Writes a document that holds `suites`.
pub fn write(out: impl Write, name: &str, suites: &[TestSuite<'_>]) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    open_group(out, "testsuites", name, suites.iter().flat_map(|suite| &suite.cases))?;
    for suite in suites {
        open_group(out, "testsuite", &suite.name, suite.cases.iter())?;
        let class = escape(&suite.name);
        suite.cases.iter().try_for_each(|case| write_case(out, &class, case))?;
        writeln!(out, "</testsuite>")?;
    }
    writeln!(out, "</testsuites>")?;
    out.flush()
}

fn open_group<'a>(
    out: &mut impl Write,
    element: &str,
    name: &str,
    cases: impl Iterator<Item = &'a TestCase<'a>>,
) -> io::Result<()> {
    let [mut passed, mut failures, mut errors, mut skipped] = [0_u64; 4];
    for case in cases {
        *match case.verdict {
            Verdict::Passed => &mut passed,
            Verdict::Failed(_) => &mut failures,
            Verdict::Error(_) => &mut errors,
            Verdict::Skipped(_) => &mut skipped,
        } += 1;
    }
    let (name, tests) = (escape(name), passed + failures + errors + skipped);
    writeln!(
        out,
        r#"<{element} name="{name}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
    )
}

fn write_case(out: &mut impl Write, class: &str, case: &TestCase<'_>) -> io::Result<()> {
    write!(out, r#"  <testcase name="{}" classname="{class}""#, escape(&case.name))?;
    if let Some((file, line)) = &case.place {
        write!(out, r#" file="{}" line="{line}""#, escape(file))?;
    }
    if let Some(time) = case.time {
        write!(out, r#" time="{:.3}""#, time.as_secs_f64())?;
    }
    let (element, text) = match &case.verdict {
        Verdict::Passed => return writeln!(out, "/>"),
        Verdict::Failed(text) => ("failure", text),
        Verdict::Error(text) => ("error", text),
        Verdict::Skipped(text) => ("skipped", text),
    };
    let mut lines = text.lines().map(escape);
    let message = lines.next().unwrap_or_default();
    write!(out, r#"><{element} message="{message}">{message}"#)?;
    lines.try_for_each(|line| write!(out, "\n{line}"))?;
    writeln!(out, "</{element}></testcase>")
}

/// `text` as XML. A character that XML has no way to write becomes U+FFFD.
fn escape(text: &str) -> Cow<'_, str> {
    if xml::can_hold(text) {
        return xml::escape(text);
    }
    let held = text.replace(|character: char| !xml::can_hold(character.encode_utf8(&mut [0; 4])), "\u{fffd}");
    xml::escape(&held).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_counted_and_texts_stay_text() {
        let case =
            |name: &'static str, verdict| TestCase { name: name.into(), verdict, ..TestCase::default() };
        let cases = vec![
            TestCase {
                place: Some(("a&b.yaml".into(), 3)),
                time: Some(Duration::from_millis(1500)),
                ..case("\"<ok>\0", Verdict::Passed)
            },
            case("wrong", Verdict::Failed("</failure>\nand ]]>".to_owned())),
            case("down", Verdict::Error("no answer".to_owned())),
            case("later", Verdict::Skipped("why".to_owned())),
        ];
        let mut written = Vec::new();
        write(&mut written, "all", &[TestSuite { name: "<s>".into(), cases }]).unwrap();
        let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="all" tests="4" failures="1" errors="1" skipped="1">
<testsuite name="&lt;s&gt;" tests="4" failures="1" errors="1" skipped="1">
  <testcase name="&quot;&lt;ok&gt;�" classname="&lt;s&gt;" file="a&amp;b.yaml" line="3" time="1.500"/>
  <testcase name="wrong" classname="&lt;s&gt;"><failure message="&lt;/failure&gt;">&lt;/failure&gt;
and ]]&gt;</failure></testcase>
  <testcase name="down" classname="&lt;s&gt;"><error message="no answer">no answer</error></testcase>
  <testcase name="later" classname="&lt;s&gt;"><skipped message="why">why</skipped></testcase>
</testsuite>
</testsuites>
"#;
        assert_eq!(String::from_utf8(written).unwrap(), expected);
    }
}
