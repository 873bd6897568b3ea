//! The policy reader: versions, spans, what bends the schema, and what is refused.

use crsr_xacml::Decision::{Deny, NotApplicable, Permit};
use crsr_xacml::fragment::Writer;
use crsr_xacml::model::{Dialect, NodeId};
use crsr_xacml::{Loader, Pdp, Policy, Request, Source, Span, Value, xml};

use crate::sketch::*;

const HOSPITAL: &str = include_str!("../../../../policies/hospital.xml");

pub const VERSION_1: &str = r#"<Policy xmlns="urn:oasis:names:tc:xacml:1.0:policy" PolicyId="p"
    RuleCombiningAlgId="urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:deny-overrides">
  <Target><Subjects><AnySubject/></Subjects><Resources><AnyResource/></Resources><Actions><AnyAction/></Actions></Target>
  <Rule RuleId="r" Effect="Permit">
    <Target>
      <Subjects><Subject><SubjectMatch MatchId="urn:oasis:names:tc:xacml:1.0:function:regexp-string-match">
        <AttributeValue DataType="http://www.w3.org/2001/XMLSchema#string">^nurse</AttributeValue>
        <SubjectAttributeDesignator AttributeId="role" DataType="http://www.w3.org/2001/XMLSchema#string"/>
      </SubjectMatch></Subject></Subjects>
      <Resources><AnyResource/></Resources><Actions><AnyAction/></Actions>
    </Target>
    <Condition FunctionId="urn:oasis:names:tc:xacml:1.0:function:string-is-in">
      <AttributeValue DataType="http://www.w3.org/2001/XMLSchema#string">signed</AttributeValue>
      <SubjectAttributeDesignator SubjectCategory="code" AttributeId="state" DataType="http://www.w3.org/2001/XMLSchema#string"/>
    </Condition>
  </Rule>
  <Obligations><Obligation ObligationId="log" FulfillOn="Permit">
    <AttributeAssignment AttributeId="level" DataType="http://www.w3.org/2001/XMLSchema#integer">3</AttributeAssignment>
  </Obligation></Obligations>
</Policy>"#;

#[test]
fn xacml_1_is_read_with_its_subject_categories_and_obligations() {
    assert_eq!(Policy::from_xml(VERSION_1).unwrap().warnings(), []);
    let request = subject("role", "nurse-1");
    assert_eq!(outcome(VERSION_1, &request).decision, NotApplicable);
    assert_eq!(
        outcome(VERSION_1, &request.with("code", "state", "signed")).to_string(),
        "Permit with obligation log(level = 3)"
    );
}

#[test]
fn without_a_namespace_the_version_is_that_of_the_elements() {
    let dialect = |xml: &str| {
        Policy::from_xml(&xml.replace("xmlns=", "xmlns:unused=")).unwrap().node(NodeId::ROOT).dialect
    };
    assert_eq!((dialect(VERSION_1), dialect(HOSPITAL)), (Dialect::V1, Dialect::V3));
}

#[test]
fn a_span_is_exactly_its_element() {
    for text in [HOSPITAL, VERSION_1, &format!("\u{feff}{}", HOSPITAL.replace('\n', "\r\n"))] {
        let policy = Policy::from_xml(text).unwrap();
        let check = |span: Span, name: &str| {
            let element = Source::new("part", &policy.source(span).unwrap().text()[span.range()]);
            let (mut cursor, root) = xml::Cursor::open(&element).unwrap();
            cursor.skip().unwrap();
            assert!(
                root.name.ends_with(name) && root.start == 0 && cursor.position() == element.text().len(),
                "{element:?}"
            );
        };
        for (_, node) in policy.nodes() {
            check(node.span, node.element());
            for (_, test) in node.target.matches() {
                check(test.span, "Match");
                check(test.value_span, "AttributeValue");
                check(test.attribute_span, "AttributeDesignator");
            }
            node.expressions().flat_map(|expr| expr.parts()).for_each(|part| check(part.span, ""));
        }
    }
}

#[test]
fn a_rule_written_as_a_fragment_reads_back_the_same() {
    for text in [HOSPITAL, VERSION_1] {
        let policy = Policy::from_xml(text).unwrap();
        for (id, node, rule) in policy.rules() {
            let mut rewritten = text.to_owned();
            rewritten.replace_range(
                node.span.range(),
                &Writer::new(node.dialect, "").indented("\n", " ").rule(node),
            );
            let again = Policy::from_xml(&rewritten).unwrap();
            assert_eq!(again.warnings(), []);
            assert!(again.node(id).target.matches().eq(node.target.matches()));
            assert_eq!(again.node(id).rule().unwrap().condition, rule.condition);
            assert!(
                again
                    .node(id)
                    .directives
                    .iter()
                    .map(|one| &one.assignments)
                    .eq(node.directives.iter().map(|one| &one.assignments))
            );
        }
    }
}

#[test]
fn equal_attributes_share_one_allocation() {
    let reordered = is("role", "b")
        .replace(r#" MustBePresent="false""#, "")
        .replace("Category", r#"MustBePresent="true" Category"#);
    let policy = Policy::from_xml(&permit(&target(&(is("role", "a") + &reordered)))).unwrap();
    let tests: Vec<_> =
        policy.node(NodeId(1)).target.matches().map(|(_, test)| &test.attribute.attribute).collect();
    assert!(std::sync::Arc::ptr_eq(tests[0], tests[1]));
}

#[test]
fn any_text_survives_escaping() {
    for text in [" padded ", "a\r\nb\rc\td", "<&>\"']]>", "", "é😀"] {
        let xml = permit(&target(&is(&format!("x{}x", xml::escape(text)), &xml::escape(text))));
        assert_eq!(outcome(&xml, &subject(&format!("x{text}x"), text)).decision, Permit, "{text:?}");
    }
    let spelt_out = permit(&target(&is("role", "a<![CDATA[<]]><!-- no -->&#x62;&amp;\r\n")));
    assert_eq!(outcome(&spelt_out, &subject("role", "a<b&\n")).decision, Permit);
}

#[test]
fn every_encoding_gives_a_source_that_is_valid_as_utf_8() {
    let declared = |label: &str| {
        format!("<?xml version='1.0' encoding='{label}'?>{}", permit(&target(&is("role", "médecin"))))
    };
    let utf_16 = |text: String, to_bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
    };
    for bytes in [
        format!("\u{feff}{}", declared("utf-8")).into_bytes(),
        utf_16(format!("\u{feff}{}", declared("UTF-16")), u16::to_le_bytes),
        utf_16(declared("UTF-16"), u16::to_be_bytes),
        declared("utf-16").into_bytes(),
        declared("ISO-8859-1").chars().map(|c| c as u8).collect(),
    ] {
        let written = Source::decode("p.xml", &bytes).unwrap().text().to_owned();
        assert!(written.to_uppercase().starts_with("<?XML VERSION='1.0' ENCODING='UTF-8'"), "{written}");
        assert_eq!(outcome(&written, &subject("role", "médecin")).decision, Permit);
    }
    let error = Source::decode("p.xml", b"<a>\n\xe9</a>").unwrap_err();
    assert_eq!((error.code(), error.place().unwrap().line), ("encoding", 2));
}

#[test]
fn what_bends_the_schema_but_is_plain_loads_with_one_warning() {
    let sound = permit(&target(&is("role", "nurse")));
    for (old, new, code) in [
        ("rule-combining", "policy-combining", "algorithm-id"),
        ("RuleCombiningAlgId", "PolicyCombiningAlgId", "algorithm-id"),
        ("1.0:function", "3.0:function", "function-id"),
        (r#" Version="1.0""#, "", "missing-version"),
        ("<Target/>", "", "missing-target"),
        (r#"RuleId="r""#, r#"RuleId="""#, "missing-id"),
        (r#" MustBePresent="false""#, "", "missing-must-be-present"),
        ("RuleId", r#"Ruleid="x" RuleId"#, "unknown-xml-attribute"),
        ("\"Permit\"", "\"permit\"", "letter-case"),
        ("wd-17", "cd-1", "namespace"),
        ("</Rule>", "<Condition/></Rule>", "empty-condition"),
        ("<Target/>", "<Target><AnyOf><AllOf/></AnyOf></Target>", "empty-target-part"),
        ("</Policy>", "<Obligations/></Policy>", "wrong-version"),
    ] {
        let bent = Policy::from_xml(&sound.replace(old, new)).unwrap();
        assert_eq!(codes(bent.warnings()), [code]);
        let decisions =
            ["nurse", "clerk"].map(|role| Pdp::new(&bent).decide(&subject("role", role)).decision);
        assert_eq!(decisions, [Permit, NotApplicable], "{code}");
    }
}

#[test]
fn what_has_no_plain_meaning_is_refused_with_line_and_remedy() {
    let sound = permit(&target(&is("role", "nurse")));
    for (old, new, code, remedy) in [
        ("string-equal", "string-equals", "unknown-function", "function:string-equal?"),
        ("deny-overrides", "deny-override", "unknown-algorithm", "algorithm:deny-overrides?"),
        ("#string\">", "#String\">", "unknown-type", "XMLSchema#string?"),
        ("#string\">", "#integer\">", "invalid-value", "42"),
        ("#string\">nurse", "#time\">${start}", "invalid-value", "template"),
        ("#string\">", "#anyURI\">", "type-error", "DataType"),
        ("\"Permit\"", "\"Allow\"", "invalid-effect", "Permit or Deny"),
        ("AttributeId", "xmlns:id", "missing-xml-attribute", "AttributeId"),
        ("</Rule>", "<Conditon/></Rule>", "unexpected-element", "<Condition>?"),
        ("</Rule>", "<Target/></Rule>", "unexpected-element", "only one"),
        ("</Rule>", "stray</Rule>", "unexpected-text", "comment"),
        ("<Target/>", "<Target><AnyOf/></Target>", "empty-target-part", "<AllOf>"),
        ("</Policy>", "", "malformed-xml", "cut short"),
        ("</Policy>", "</Policy><Policy/>", "malformed-xml", "one root"),
        ("</Policy>", "</Policy>x", "malformed-xml", "remove"),
        ("</Rule>", "</rule>", "malformed-xml", "</Rule>"),
        ("nurse", "&nbsp;", "malformed-xml", "&amp;"),
        ("RuleId", "Effect=\"Deny\" RuleId", "malformed-xml", "correct"),
        ("<Policy ", "<!DOCTYPE p [<!ENTITY e \"x\">]><Policy ", "doctype", "entities"),
        (V3, "http://www.w3.org/ns/ws-policy", "not-a-policy", "xmlns"),
        (&sound, " ", "not-xml", "saved"),
        (&sound, "{}", "not-xml", "`<`"),
    ] {
        let error = refusal(&sound.replace(old, new));
        assert!(error.code() == code && error.help().unwrap().contains(remedy), "{new}: {error:?}");
    }
}

#[test]
fn variables_may_come_in_any_order_but_not_in_a_cycle() {
    let with = |definitions: &[String]| {
        policy(
            "p",
            "deny-overrides",
            &(rule("r", "Permit", &condition(&use_of("a"))) + &definitions.concat()),
        )
    };
    let (a, b) = (variable("a", &apply("not", &[&use_of("b")])), variable("b", &value("boolean", "false")));
    let read = Policy::from_xml(&with(&[a.clone(), b.clone()])).unwrap();
    assert!(
        read.node(NodeId::ROOT)
            .group()
            .unwrap()
            .variables
            .iter()
            .map(|variable| &*variable.id)
            .eq(["a", "b"])
    );
    assert_eq!(decision(&with(&[b.clone(), a.clone()])), Permit);
    assert_eq!(refusal(&with(&[a.clone(), variable("b", &use_of("a"))])).code(), "variable-cycle");
    assert_eq!(refusal(&with(&[a.clone(), b.clone(), b])).code(), "duplicate-variable");
    assert_eq!(refusal(&with(&[a])).code(), "unknown-variable");
}

#[test]
fn a_condition_on_a_policy_limits_each_of_its_rules() {
    let has = |id| apply("string-is-in", &[&value("string", "yes"), &bag(id)]);
    let rules = [
        rule("own", "Deny", &condition(&has("barred"))),
        rule(
            "obliging",
            "Permit",
            &(target(&is("role", "nurse")) + &obligation("o", "Permit", &bag("role"))),
        ),
        "\n<Rule RuleId=\"bare\" Effect=\"Permit\"/>".to_owned(),
    ];
    let xml = policy("p", "first-applicable", &(condition(&has("open")) + &rules.concat()));
    let (open, also_open) =
        (subject("open", "yes"), |request: Request| request.with(crsr_xacml::names::SUBJECT, "open", "yes"));
    for closed in [Request::default(), subject("barred", "yes"), subject("role", "nurse")] {
        assert_eq!(outcome(&xml, &closed).decision, NotApplicable);
    }
    assert_eq!(
        (outcome(&xml, &open).decision, outcome(&xml, &also_open(subject("barred", "yes"))).decision),
        (Permit, Deny)
    );
    let read = Policy::from_xml(&xml).unwrap();
    assert_eq!(codes(read.warnings()), ["policy-condition"]);
    assert!(read.rules().map(|(_, node, _)| read.place(node.span).unwrap().line).eq([2, 3, 4]));
    assert_eq!(refusal(&xml.replace("first-applicable", "permit-unless-deny")).code(), "policy-condition");
    for negated in ["open", "barred"].map(has) {
        let applying = format!("<Condition FunctionId='{}'>{negated}</Condition>", function_id("not"));
        assert_eq!(refusal(&xml.replace(&condition(&negated), &applying)).code(), "policy-condition");
    }
}

#[test]
fn markup_in_a_message_is_dropped_and_its_text_kept() {
    let xml = permit(&obligation("o", "Permit", &value("string", "ask <a href='x'>us</a>.")));
    assert_eq!(outcome(&xml, &Request::default()).directives[0].assignments[0].value, Value::from("ask us."));
}

#[test]
fn check_reports_every_error_at_once_and_nothing_that_follows_from_one() {
    let rules = [
        rule("a", "Permit", &target(&is("role", "x").replace("string-equal", "equal"))),
        rule("b", "Permit", &condition(&apply("and", &[&value("integer", "x"), &use_of("nowhere")]))),
        rule("c", "Allow", ""),
        rule("d", "Deny", &condition(&apply("string-equal", &[&value("string", "x"), &bag("role")]))),
        rule("e", "Permit", ""),
    ];
    let files = folder(&[("p.xml", &policy("p", "deny-overrides", &rules.concat()))]);
    let (policy, findings) = Loader::new().check(files.path().join("p.xml"));
    assert!(
        policy.is_none()
            && findings.iter().all(|finding| finding.excerpt().is_some() && finding.help().is_some())
    );
    let expected = [
        "unknown-function",
        "invalid-value",
        "unknown-variable",
        "invalid-effect",
        "type-error",
        "permit-without-subject",
    ];
    assert_eq!(codes(&findings), expected);
}

/// Damages our samples in seeded ways. Each must be refused with a place, or be usable throughout.
#[test]
fn no_damage_to_a_policy_makes_the_reader_panic() {
    let mut state = 0_u64;
    let mut below = |bound: usize| {
        state += 1;
        xxhash_rust::xxh3::xxh3_64(&state.to_le_bytes()) as usize % bound
    };
    let with_variables = [
        variable("a", &use_of("b")),
        condition(&failing()),
        rule("r", "Permit", &condition(&use_of("a"))),
        variable("b", &failing()),
    ];
    let linked = set(
        "s",
        "deny-overrides",
        &[to_policy("p"), policy("p", "deny-overrides", &with_variables.concat()), to_set("t")].concat(),
    );
    let (samples, mut loaded) = ([HOSPITAL, VERSION_1, &linked], 0);
    let rounds = std::env::var("CRSR_FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let sample = samples[if round % 10 == 0 { 0 } else { 1 + round % 2 }];
        let mut pieces: Vec<Vec<u8>> =
            sample.split_inclusive(['>', '"'].as_slice()[..1 + below(2)].as_ref()).map(Vec::from).collect();
        for _ in 0..=below(3) {
            let (at, other) = (below(pieces.len()), below(pieces.len()));
            match below(5) {
                0 => pieces[at].clear(),
                1 => pieces.swap(at, other),
                2 => pieces[at] = pieces[other].clone(),
                3 => pieces.insert(at, pieces[at.min(other)..at.max(other)].concat()),
                _ => pieces.insert(
                    at,
                    ["<", "&", "é", "\0", "<!--", "]]>", "\r", "<a/>", "\u{feff}", "<?xml encoding='"]
                        [below(10)]
                    .into(),
                ),
            }
        }
        match Source::decode("p.xml", &pieces.concat())
            .and_then(|source| Loader::new().load_sources(vec![source]))
        {
            Ok(policy) => {
                crsr_xacml::lint::lint(&policy);
                crsr_xacml::explain::explain(&Pdp::new(&policy), &subject("role", "nurse"));
                loaded += 1;
            }
            Err(error) => assert!(error.place().is_some_and(|place| place.line > 0), "{error:?}"),
        }
    }
    assert!(loaded > rounds / 100, "{loaded}");
}

#[test]
fn every_type_error_has_a_remedy() {
    let (text, role) = (value("string", "x"), bag("role"));
    let named = |name| format!("<Function FunctionId='{}'/>", function_id(name));
    for body in [
        condition(&apply("not", &[])),
        condition(&apply("any-of", &[&text, &role])),
        condition(&apply("any-of", &[&named("string-equal"), &role, &role])),
        condition(&apply("any-of", &[&named("string-concatenate"), &text, &role])),
        target(&is("role", "x")).replace(&function_id("string-equal"), &function_id("string-concatenate")),
    ] {
        assert_eq!(refusal(&permit(&body)).code(), "type-error", "{body}");
    }
}

#[test]
fn white_space_in_an_issuer_counts() {
    let designator = bag("role").replacen(" AttributeId", " Issuer='HR ' AttributeId", 1);
    let policy = Policy::from_xml(&permit(&obligation("o", "Permit", &designator))).unwrap();
    assert_eq!(policy.attributes()[0].issuer.as_deref(), Some("HR "));
}
