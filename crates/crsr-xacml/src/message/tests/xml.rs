use super::{briefs, refusal};
use crate::message::{Format, read_requests, read_response, write_response};
use crate::model::Dialect;
use crate::{Decision, Outcome, Request, Source};

const XSD: &str = "http://www.w3.org/2001/XMLSchema#";

fn attribute(id: &str, data_type: &str, value: &str) -> String {
    format!(
        "<Attribute AttributeId='{id}'><AttributeValue DataType='{XSD}{data_type}'>{value}</AttributeValue></Attribute>"
    )
}

fn section(category: &str, value: &str) -> String {
    format!(
        "<Attributes Category='{category}' xml:id='{value}'>{}</Attributes>\n",
        attribute("id", "string", value)
    )
}

fn request(body: &str) -> String {
    format!("<Request>\n{body}</Request>")
}

fn legacy(element: &str, id: &str, value: &str) -> String {
    let name = element.split(' ').next().unwrap();
    format!(
        "<{element}><Attribute AttributeId='{id}' DataType='{XSD}string'><AttributeValue>{value}</AttributeValue></Attribute></{name}>"
    )
}

#[test]
fn prefixes_comments_entities_and_letter_case_change_nothing() {
    let plain = request(&section("s", "ab"));
    let prefixed =
        plain.replace('<', "<x:").replace("<x:/", "</x:").replacen("Request", "Request xmlns:x='urn:any'", 1);
    let spelt = plain.replace(">ab<", ">&#97;<!-- -->b<");
    for text in
        [&plain, &prefixed, &spelt, &plain.replace("Attribute", "attribute"), &format!("\u{feff}{plain}")]
    {
        assert_eq!(briefs(text), ["s.id='ab'"], "{text}");
    }
}

#[test]
fn a_request_is_found_inside_soap_and_saml() {
    let query = format!(
        "<q:XACMLAuthzDecisionQuery><Issuer>me</Issuer>{}</q:XACMLAuthzDecisionQuery>",
        request(&section("s", "a"))
    );
    assert_eq!(
        briefs(&format!("<e:Envelope><e:Header>x</e:Header><e:Body>{query}</e:Body></e:Envelope>")),
        ["s.id='a'"]
    );
}

#[test]
fn legacy_subjects_add_up_and_legacy_resources_multiply() {
    let id = crate::message::draft::RESOURCE_ID;
    let subjects = [
        legacy("Subject", "role", "a"),
        legacy("Subject", "role", "b"),
        legacy("Subject SubjectCategory='urn:to'", "role", "c"),
    ];
    let text =
        request(&[subjects.concat(), legacy("Resource", id, "1"), legacy("Resource", id, "2")].concat());
    let expected = ["1", "2"]
        .map(|id| format!("subject.role='a' subject.role='b' to.role='c' resource.resource-id='{id}'"));
    assert_eq!(briefs(&text), expected);
    let second = read_requests(&Source::new("r", text)).unwrap().remove(1);
    let outcome = Outcome { attributes: second.attributes[3..].to_vec(), ..Outcome::default() };
    assert!(outcome.attributes[0].include_in_result);
    assert!(write_response(&[outcome], Format::Xml(Dialect::V2)).contains("<Result ResourceId=\"2\">"));
}

#[test]
fn repeated_categories_give_every_combination() {
    let text =
        request(&[section("s", "a"), section("r", "x"), section("s", "b"), section("r", "y")].concat());
    assert_eq!(
        briefs(&text),
        ["s.id='a' r.id='x'", "s.id='a' r.id='y'", "s.id='b' r.id='x'", "s.id='b' r.id='y'"]
    );
    assert_eq!(Request::from_xml(&text).unwrap_err().code(), "several-decisions");
    assert_eq!(
        refusal(&text.replacen("Request", "Request CombinedDecision='true'", 1)).0,
        "unsupported-request"
    );
}

#[test]
fn multi_requests_give_only_what_they_name() {
    let multi = |id: &str| {
        let references =
            format!("<AttributesReference ReferenceId='{id}'/><AttributesReference ReferenceId='x'/>");
        let multi =
            format!("<MultiRequests><RequestReference>{references}</RequestReference></MultiRequests>");
        request(&[section("s", "a"), section("s", "b"), section("r", "x"), multi].concat())
    };
    assert_eq!(briefs(&multi("b")), ["s.id='b' r.id='x'"]);
    assert_eq!(refusal(&multi("c")).0, "invalid-reference");
}

#[test]
fn a_product_past_the_limits_is_refused() {
    let doubled = |count| {
        (0..count).map(|category| section(&format!("c{category}"), "a").repeat(2)).collect::<String>()
    };
    assert_eq!(refusal(&request(&doubled(100))).0, "limit");
    let large =
        format!("<Attributes Category='r'><Content><a>{}</a></Content></Attributes>", "x".repeat(1 << 20));
    assert_eq!(refusal(&request(&(large + &doubled(8)))).0, "limit");
}

#[test]
fn a_content_selector_gives_a_request_for_each_node() {
    let selected = |content: &str| {
        let value = "<AttributeValue DataType='urn:oasis:names:tc:xacml:3.0:data-type:xpathExpression' XPathCategory='r'>//b</AttributeValue>";
        let selector = format!(
            "<Attribute AttributeId='urn:oasis:names:tc:xacml:3.0:multiple:content-selector'>{value}</Attribute>"
        );
        briefs(&request(&format!(
            "<Attributes Category='r'><Content>{content}</Content>{selector}</Attributes>"
        )))
    };
    if cfg!(feature = "xpath") {
        assert_eq!(selected("<a><b/><b/></a>"), ["r.content-selector=//b[1]", "r.content-selector=//b[2]"]);
        assert_eq!(
            selected("<a><b/><c><b/></c></a>"),
            ["r.content-selector=(//b)[1]", "r.content-selector=(//b)[2]"]
        );
    }
}

#[test]
fn what_is_wrong_is_refused_with_its_line() {
    let inside = |body: String| request(&format!("<Attributes Category='s'>\n{body}</Attributes>"));
    let good = inside(attribute("id", "string", "a"));
    let scope = attribute("urn:oasis:names:tc:xacml:2.0:resource:scope", "string", "Descendants");
    for (text, expected) in [
        (String::new(), ("empty-file", 1)),
        ("\nrole,action".to_owned(), ("unknown-format", 2)),
        (good[..good.len() - 10].to_owned(), ("malformed-xml", 3)),
        (good.repeat(2), ("malformed-xml", 3)),
        (inside(attribute("age", "integer", "old")), ("invalid-value", 3)),
        (good.replace("AttributeId='id'", ""), ("missing-xml-attribute", 3)),
        (good.replace("AttributeId=", "Isuer='x' AttributeId="), ("unexpected-xml-attribute", 3)),
        (good.replace("Attributes", "Atributes"), ("unexpected-element", 2)),
        (
            format!("<Requests>{good}<Note/>\n{}</Requests>", good.replace("Request", "Reqest")),
            ("unexpected-element", 4),
        ),
        (inside(scope), ("unsupported-request", 1)),
        ("<Policy/>".to_owned(), ("policy-as-request", 1)),
        ("<Response/>".to_owned(), ("response-as-request", 1)),
        ("<html/>".to_owned(), ("not-a-request", 1)),
    ] {
        assert_eq!(refusal(&text), expected, "{text}");
    }
}

#[test]
fn a_response_is_found_inside_saml_and_needs_its_decision() {
    let read = |result: &str| {
        let assertion =
            format!("<Assertion><Statement><Response>{result}</Response></Statement></Assertion>");
        read_response(&Source::new(
            "r",
            format!(
                "<s:Response xmlns:s='urn:oasis:names:tc:SAML:2.0:protocol'><s:Status/>{assertion}</s:Response>"
            ),
        ))
    };
    assert_eq!(read("<Result><Decision> Deny </Decision></Result>").unwrap()[0].decision, Decision::Deny);
    assert_eq!(read("<Result/>").unwrap_err().code(), "invalid-decision");
    assert_eq!(read("").unwrap_err().code(), "not-a-response");
}
