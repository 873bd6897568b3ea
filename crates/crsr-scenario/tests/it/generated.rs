//! Suites written from random requests to random policies.

use crsr_scenario::model::Model;
use crsr_scenario::request::RequestForm;
use crsr_scenario::run::{Counts, Options};
use crsr_scenario::suite::write_suite;
use crsr_scenario::yaml::Node;
use crsr_scenario::{Inputs, Suite};
use crsr_testkit::random::{self, Shape};
use crsr_xacml::response::{Case, Expectation};
use crsr_xacml::{Outcome, Pdp, Policy, Request, Source};

use crate::support::folder;

const REQUESTS: usize = 8;

/// Writes the suite of a seed, edits its text, and runs it.
fn run(seed: u64, expect: fn(Outcome) -> Expectation, edit: fn(String) -> String) -> Counts {
    let policy = random::policy(seed, Shape::varied(seed));
    let (pdp, read) = (Pdp::new(&policy), policy.attributes());
    let cases = random::requests(seed, REQUESTS).into_iter().enumerate().map(|(id, mut request)| {
        request.attributes.retain(|held| read.iter().any(|attribute| held.answers(attribute)));
        Case { id: id.to_string(), expected: Some(expect(pdp.decide(&request))), request, place: None }
    });
    let text = write_suite("random", "univ.xml", &policy, &cases.collect::<Vec<_>>()).expect("a suite");
    let folder = folder(&[("s.yaml", &edit(text))]);
    let suite =
        Suite::read(&folder.path().join("s.yaml"), Inputs { load: &|_| Ok(policy.clone()), now: None });
    let suite = suite.unwrap_or_else(|errors| panic!("seed {seed}: {}", errors[0]));
    suite.run(&Options::default()).expect("a report").counts
}

#[test]
fn a_written_suite_reads_back_with_the_same_responses() {
    for seed in 0..30 {
        assert_eq!(run(seed, Expectation::response, |text| text).pass, REQUESTS, "seed {seed}");
    }
}

#[test]
fn always_is_never_proved_where_a_counterexample_is_known() {
    let deny_it = |text: String| text.replace("request:", "always:").replace("expect: ", "expect: not ");
    let mut refuted = 0;
    for seed in 0..12 {
        let counts = run(seed, |outcome| Expectation::decision(outcome.decision), deny_it);
        assert_eq!((counts.pass, counts.error), (0, 0), "seed {seed}");
        refuted += counts.fail;
    }
    assert!(refuted > 12 * REQUESTS * 9 / 10, "only {refuted} were refuted");
}

#[test]
fn an_xpath_expression_keeps_its_category_and_namespaces() {
    let xml = r#"<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="p" Version="1"
      RuleCombiningAlgId="urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:deny-overrides"><Target/>
      <Rule RuleId="r" Effect="Permit"/></Policy>"#;
    let json = r#"{"Request": {"Resource": {"Attribute": {"AttributeId": "urn:example:node", "DataType": "xpathExpression",
      "Value": {"XPathCategory": "urn:example:c", "Namespaces": [{"Prefix": "m", "Namespace": "urn:m"}], "XPath": "m:a"}}}}}"#;
    let (policy, request) = (Policy::from_xml(xml).unwrap(), Request::from_json(json).unwrap());
    let case = Case { id: "x".into(), request: request.clone(), expected: None, place: None };
    let written =
        Node::parse(Source::new("s.yaml", write_suite("s", "p.xml", &policy, &[case]).unwrap())).unwrap();
    let folder = folder(&[("m.yaml", "model: m\npolicy: p.xml"), ("p.xml", xml)]);
    let model = Model::read(&folder.path().join("m.yaml"), Inputs::default()).unwrap();
    let attributes = written.get("scenarios").unwrap().items()[0].get("request").unwrap();
    let form = RequestForm::read(attributes, &model.scope, &model.policies).unwrap();
    assert_eq!(form.request(0, &form.values(Default::default()).unwrap()), Ok(request));
}
