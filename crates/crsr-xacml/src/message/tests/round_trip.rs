use proptest::prelude::*;
use proptest::sample::select;

use super::random::{damage, meaning, outcome, request, seeded};
use crate::message::*;
use crate::response::Status;

fn format() -> impl Strategy<Value = Format> {
    select(vec![Format::Xml(Dialect::V1), Format::Xml(Dialect::V2), Format::Xml(Dialect::V3), Format::Json])
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_written_request_reads_back(request in request(), format in format()) {
        for text in [write_request(&request, format), write_request_line(&request)] {
            let read = read_requests(&Source::new("r", text)).unwrap();
            prop_assert_eq!(read.iter().map(meaning).collect::<Vec<_>>(), [meaning(&request)]);
        }
    }

    #[test]
    fn a_written_response_reads_back(mut outcomes in prop::collection::vec(outcome(), 1..3), format in format()) {
        let text = write_response(&outcomes, format);
        // Only XACML 3.0 says in full which attribute is missing.
        for outcome in outcomes.iter_mut().filter(|_| text.contains(":context")) {
            if let Some(Status::MissingAttribute(missing)) = &mut outcome.status {
                *missing = None;
            }
        }
        prop_assert_eq!(&read_response(&Source::new("r", text)).unwrap(), &outcomes);
        prop_assert_eq!(read_response(&Source::new("r", write_response_line(&outcomes))).unwrap(), outcomes);
    }

    #[test]
    fn a_damaged_message_is_read_or_refused_with_a_line(
        request in request(), outcome in outcome(), format in format(), damage in damage(),
    ) {
        let decoded = |text: String| Source::decode("r", &damage.apply(&text));
        let request = decoded(write_request(&request, format)).and_then(|source| read_requests(&source));
        let response = decoded(write_response(&[outcome], format)).and_then(|source| read_response(&source));
        for error in [request.err(), response.err()].into_iter().flatten() {
            prop_assert!(error.place().is_some_and(|place| place.line > 0), "{}", error);
        }
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn the_fast_path_agrees_with_the_full_reader(request in request(), format in format(), damage in damage(), prefixes in 0..3) {
        let text = write_request(&request, format);
        let text = [text.clone(), prefixed(&text), mixed(&text)];
        let text = String::from_utf8_lossy(&damage.apply(&text[prefixes as usize])).into_owned();
        if let Some(fast) = read_plain_request(&text) {
            prop_assert_eq!(xml::request::read(&Source::new("r", text), &|_| false), Ok(vec![fast]));
        }
    }
}

fn prefixed(xml: &str) -> String {
    let xml = xml.replace('<', "<ns2:").replace("<ns2:/", "</ns2:").replace("<ns2:?", "<?");
    xml.replacen("xmlns=", "xmlns:ns2=", 1)
}

/// With a prefix for the values, and none or another for the rest.
fn mixed(xml: &str) -> String {
    xml.replace("AttributeValue", "v:AttributeValue")
        .replace("<Content", "<c:Content")
        .replace("</Content", "</c:Content")
}

#[test]
fn the_fast_path_reads_content_with_the_namespaces_around_it() {
    let read = |content: &str| {
        let text = format!(
            "<Request xmlns:a='1'><Attributes xmlns:b='2' Category='c'>{content}</Attributes></Request>"
        );
        let fast = read_plain_request(&text)?;
        assert_eq!(xml::request::read(&Source::new("r", text), &|_| false), Ok(vec![fast.clone()]));
        Some(fast.contents[0].xml.clone())
    };
    let declared = r#"<a:x xmlns:a="1" xmlns:b="2" xmlns:c="3" b:y='' c:z=''/>"#;
    assert_eq!(read("<b:Content xmlns:c='3'><a:x b:y='' c:z=''/></b:Content>").unwrap(), declared);
    let others = ["<Content><Content></Content></Content>", "<Content><!--</Content>--></Content>"];
    assert_eq!(others.map(read), [None, None]);
    assert_eq!(read(&"<Content></Content>".repeat(2)), None);
}

#[test]
fn the_fast_path_takes_what_the_writer_writes() {
    let request = Request::default().with(crate::names::SUBJECT, "role", "R&D <1>").with(
        crate::names::ACTION,
        "n",
        crate::Value::Integer(1),
    );
    for dialect in [Dialect::V1, Dialect::V2, Dialect::V3] {
        let text = write_request(&request, Format::Xml(dialect));
        assert_eq!(read_plain_request(&text), Some(request.clone()));
        assert_eq!(read_plain_request(&prefixed(&text)), Some(request.clone()));
        assert_eq!(read_plain_request(&mixed(&text)), Some(request.clone()));
        assert_eq!(read_plain_request(&text.replace("oasis:names:tc:xacml", "oasis:names:tc:SAML")), None);
    }
}
