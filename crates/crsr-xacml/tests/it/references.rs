//! References, folders and extensions.

use crsr_xacml::Decision::{self, Deny, NotApplicable, Permit};
use crsr_xacml::combine::Algorithm;
use crsr_xacml::function::{Function, Signature};
use crsr_xacml::model::{Effect, NodeId};
use crsr_xacml::{DataType, Extensions, Loader, Pdp, Policy, Request, Result, Source, Value, names};

use crate::sketch::*;

fn load(files: &[(&str, &str)]) -> Result<Policy> {
    Policy::from_file(folder(files).path().join(files[0].0))
}

#[track_caller]
fn decided(policy: Result<Policy>) -> Decision {
    let policy = policy.unwrap();
    policy.require_whole().unwrap();
    Pdp::new(&policy).decide(&Request::default()).decision
}

fn root(body: &str) -> String {
    set("root", "first-applicable", body)
}

#[test]
fn files_that_nothing_refers_to_and_crsrs_output_do_not_matter() {
    let (root, wanted, mutant) =
        (root(&to_policy(" <!-- the one --> p\n")), always("p", "Permit"), always("p", "Deny"));
    let long_header = format!("<!--{}-->{wanted}", " licence".repeat(500));
    let files = folder(&[
        ("root.xml", &root),
        ("deep/down/p.xacml", &long_header),
        ("broken.xml", "<Policy"),
        ("other.xml", &always("q", "Allow")),
        ("p.xml.bak", &mutant),
        ("out/.crsr-files", ""),
        ("out/mutants/m.xml", &mutant),
        ("crsr.out/.crsr-files", ""),
        ("crsr.out/m.xml", &mutant),
        ("deep/.crsr-files", "0 repair down/patched p.xml\n"),
        ("deep/down/patched p.xml", &mutant),
        (".crsr-files", ""),
        ("mutants/m.xml", &mutant),
        ("old/p.xml", &mutant),
    ]);
    let path = files.path().join("root.xml");
    assert_eq!(decided(Loader::new().exclude(files.path().join("old")).load(&path)), Permit);
    assert_eq!(
        decided(
            Loader::new()
                .references(files.path().join("old"))
                .references(files.path().join("old/p.xml"))
                .load(&path)
        ),
        Deny
    );
    assert_eq!(Policy::from_file(&path).unwrap_err().code(), "ambiguous-reference");
    assert_eq!(Loader::new().references(files.path().join("absent")).load(&path).unwrap_err().code(), "io");
}

#[test]
fn the_latest_version_that_fits_is_taken() {
    let version = |number: &str, effect| {
        always("p", effect).replace("Version=\"1.0\"", &format!("Version=\"{number}\""))
    };
    let (old, new) = (version("1.9", "Deny"), version("1.10", "Permit"));
    let with = |constraint: &str| {
        load(&[
            ("root.xml", &root(&to_policy("p").replacen('>', constraint, 1))),
            ("a.xml", &old),
            ("b.xml", &new),
        ])
    };
    assert_eq!(decided(with(">")), Permit);
    assert_eq!(decided(with(" Version='1.*' LatestVersion='1.9'>")), Deny);
    let error = with(" EarliestVersion='2'>").unwrap().require_whole().unwrap_err();
    assert!(
        error.to_string().contains("root.xml:2:1: the Policy \"p\" from version 2 was not found"),
        "{error}"
    );
}

#[test]
fn a_shared_policy_is_one_node_where_it_is_first_used() {
    let inner = set("inner", "deny-overrides", &(to_policy("shared") + &always("nested", "Deny")));
    let policy = load(&[
        ("root.xml", &root(&[to_policy("nested"), inner, to_policy("shared")].concat())),
        ("s.xml", &always("shared", "Permit")),
    ])
    .unwrap();
    assert!(policy.nodes().map(|(_, node)| &*node.id).eq(["root", "nested", "r", "inner", "shared", "r"]));
    assert_eq!((policy.uses()[1].len(), policy.uses()[4].len(), policy.sources().len()), (2, 2, 2));
}

#[test]
fn a_broken_referenced_policy_is_a_broken_node_with_its_own_place() {
    let policy = load(&[("root.xml", &root(&to_policy("p"))), ("p.xml", &always("p", "Allow"))]).unwrap();
    assert!(policy.require_whole().unwrap_err().to_string().contains("p.xml:2:1: Effect cannot be"));
}

#[test]
fn a_cycle_is_refused_and_spelt_out() {
    let error =
        load(&[("root.xml", &root(&to_set("a"))), ("a.xml", &set("a", "deny-overrides", &to_set("root")))])
            .unwrap_err();
    assert!(error.message().ends_with("root -> a -> root"), "{error}");
    assert_eq!(refusal(&root(&to_set("root"))).code(), "reference-cycle");
}

#[test]
fn a_folder_needs_an_algorithm_only_for_several_roots() {
    let (root, used, other) = (root(&to_policy("p")), always("p", "Permit"), always("q", "Deny"));
    let one = [("a.xml", &*used), ("z.xml", &root), ("request.xml", "<Request/>")];
    assert_eq!(decided(Policy::from_file(folder(&one).path())), Permit);
    let two = folder(&[&one[..], &[("m.xml", &other)]].concat());
    assert!(Policy::from_file(two.path()).unwrap_err().help().unwrap().contains("--combine ALGORITHM"));
    assert_eq!(Loader::new().check_each(two.path()).0.len(), 2);
    let combined = |algorithm| Loader::new().combine_with(algorithm).load(two.path());
    assert_eq!(decided(combined(Algorithm::FirstApplicable)), Deny);
    assert_eq!(decided(combined(Algorithm::Overrides(Effect::Permit))), Permit);
}

#[test]
fn nothing_in_a_folder_of_policies_is_silently_left_out() {
    let (sound, loader) = (always("p", "Permit"), Loader::new().combine_with(Algorithm::FirstApplicable));
    let looping = set("a", "deny-overrides", &to_set("a"));
    for (other, code) in [
        ("<Policy", "malformed-xml"),
        (&always("q", "Allow"), "invalid-effect"),
        (&looping, "reference-cycle"),
    ] {
        assert_eq!(
            loader.load(folder(&[("a.xml", &sound), ("b.xml", other)]).path()).unwrap_err().code(),
            code
        );
    }
    assert_eq!(loader.load(folder(&[]).path()).unwrap_err().code(), "no-policy");
}

#[test]
fn a_policy_is_reloaded_from_changed_sources_in_the_same_shape() {
    let files = folder(&[("a.xml", &always("p", "Permit")), ("z.xml", &root(&to_policy("p")))]);
    for loader in [Loader::new(), Loader::new().combine_with(Algorithm::FirstApplicable)] {
        let policy = loader.load(files.path()).unwrap();
        let changed = policy
            .sources()
            .iter()
            .map(|source| Source::new(source.path(), source.text().replace("Permit", "Deny")));
        let again = loader.reload(&policy, changed.collect());
        assert_eq!(again.as_ref().unwrap().node(NodeId::ROOT).id, policy.node(NodeId::ROOT).id);
        assert_eq!(decided(again), Deny);
    }
}

fn with_extensions(xml: &str, json: &str) -> Result<Policy> {
    let extensions: Extensions = serde_json::from_str(json).unwrap();
    Loader::new().extensions(&extensions).load_sources(vec![Source::new("p.xml", xml)])
}

fn vendors_match(function: &str, data_type: &str, constant: &str) -> String {
    permit(&target(&is("a", constant)))
        .replace(&function_id("string-equal"), function)
        .replace(STRING, data_type)
}

fn holding(data_type: &str, text: &str) -> Request {
    Request::default().with(names::SUBJECT, "a", Value::parse(&DataType::from_uri(data_type), text).unwrap())
}

#[test]
fn a_refusal_shows_the_line_that_maps_the_vendors_identifier() {
    let xml = vendors_match("com.vendor.regex-match", STRING, "^a");
    assert!(
        refusal(&xml)
            .help()
            .unwrap()
            .ends_with(r#"[extensions.functions]: "com.vendor.regex-match" = "string-regexp-match""#)
    );
    let policy =
        with_extensions(&xml, r#"{"functions": {"com.vendor.regex-match": "string-regexp-match"}}"#).unwrap();
    assert_eq!(Pdp::new(&policy).decide(&subject("a", "ab")).decision, Permit);
    let error = with_extensions(&xml, r#"{"functions": {"f": "string-equals"}}"#).unwrap_err();
    assert_eq!((error.code(), error.help()), ("invalid-extension", Some("did you mean \"string-equal\"?")));

    let xml = policy_with_vendors_algorithm();
    assert!(refusal(&xml).help().unwrap().contains("[extensions.algorithms]"));
    assert_eq!(
        decided(with_extensions(&xml, r#"{"algorithms": {"urn:vendor:closed": "deny-unless-permit"}}"#)),
        Deny
    );
    let limited = xml.replace("<Target/>", &format!("<Target/>{}", condition(&failing())));
    let refused = with_extensions(&limited, r#"{"algorithms": {"urn:vendor:closed": "permit-unless-deny"}}"#);
    assert_eq!(refused.unwrap_err().code(), "policy-condition");
}

fn policy_with_vendors_algorithm() -> String {
    policy("p", "x", "")
        .replace("urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:x", "urn:vendor:closed")
}

#[test]
fn a_vendors_type_can_stand_for_a_standard_one_in_policy_and_request() {
    let xml = vendors_match(&function_id("integer-equal"), "urn:vendor:long", "7");
    let policy = with_extensions(&xml, r#"{"types": {"urn:vendor:long": "integer"}}"#).unwrap();
    let mut request = holding("urn:vendor:long", "007");
    policy.adapt(&mut request).unwrap();
    assert_eq!(Pdp::new(&policy).decide(&request).decision, Permit);
}

#[test]
fn a_declared_type_is_compared_by_structure() {
    let xml = vendors_match(
        "urn:vendor:same",
        "urn:vendor:badge",
        "\n <b:badge xmlns:b='urn:b' x='1' y='2'> gold </b:badge>",
    );
    let policy = with_extensions(
        &xml,
        r#"{"types": {"urn:vendor:badge": "structure"}, "functions": {"urn:vendor:same": "badge-equal"}}"#,
    );
    let decide =
        |text| Pdp::new(policy.as_ref().unwrap()).decide(&holding("urn:vendor:badge", text)).decision;
    assert_eq!(decide("<badge xmlns='urn:b' y='2' x='1'>gold</badge>"), Permit);
    assert_eq!(decide("<badge xmlns='urn:b' y='2' x='1'>silver</badge>"), NotApplicable);
    assert_eq!(decide("<badge y='2' x='1'>gold</badge>"), NotApplicable);
}

#[test]
fn hl7_coded_values_are_equal_by_code_and_system_alone() {
    let (data_type, coded) =
        ("urn:hl7-org:v3#CV", |rest: &str| format!("<CodedValue xmlns='urn:hl7-org:v3' code='HCP' {rest}/>"));
    let xml = vendors_match(
        "urn:hl7-org:v3:function:CV-equal",
        data_type,
        &coded("codeSystem='1' displayName='Arzt'"),
    );
    assert_eq!(outcome(&xml, &holding(data_type, &coded("codeSystem='1'"))).decision, Permit);
    assert_eq!(
        outcome(&xml, &holding(data_type, &coded("codeSystem='2' displayName='Arzt'"))).decision,
        NotApplicable
    );
}

#[test]
fn an_application_can_supply_a_function() {
    let same_length = Function::custom(
        "urn:app:same-length",
        Signature::predicate(DataType::String, DataType::String),
        |arguments| {
            Ok(vec![Value::Boolean(arguments[0][0].to_string().len() == arguments[1][0].to_string().len())])
        },
    );
    let source = Source::new("p.xml", vendors_match("urn:app:same-length", STRING, "abc"));
    let pdp = Pdp::new(&Loader::new().function(same_length).load_sources(vec![source]).unwrap());
    assert_eq!(["xyz", "xy"].map(|text| pdp.decide(&subject("a", text)).decision), [Permit, NotApplicable]);
}

#[test]
fn a_policy_with_another_extension_counts_if_it_is_named_by_its_id_and_is_otherwise_refused() {
    let decide = |name: &str| {
        let (allow, deny) = (always("allow", "Permit"), always("com.xacml.deny", "Deny"));
        let files = folder(&[("allow.xml", &allow), (name, &deny), ("page.html", "<!DOCTYPE html><p>")]);
        let loaded = Loader::new().combine_with(Algorithm::Overrides(Effect::Deny)).load(files.path());
        loaded.map(|policy| decided(Ok(policy))).map_err(|error| error.code().to_owned())
    };
    assert_eq!(
        ["com.xacml.deny", "deny.bak", "deny.xml.off"].map(decide),
        [Ok(Deny), Ok(Permit), Ok(Permit)]
    );
    assert_eq!(decide("deny.policy"), Err("unclear-file".to_owned()));
    let root = root(&to_policy("a.b"));
    let files =
        [("root.xml", &*root), ("a.b", &always("a.b", "Deny")), ("copy.txt", &always("a.b", "Permit"))];
    assert_eq!(decided(load(&files)), Deny);
}

#[test]
fn only_a_loader_that_searches_once_misses_a_new_file() {
    let files = folder(&[("root.xml", &root(&to_policy("p")))]);
    let loaders = [Loader::new(), Loader::new().searching_once()];
    let is_whole =
        |loader: &Loader| loader.load(files.path().join("root.xml")).unwrap().require_whole().is_ok();
    assert_eq!(loaders.each_ref().map(is_whole), [false, false]);
    std::fs::write(files.path().join("p.xml"), always("p", "Permit")).unwrap();
    assert_eq!(loaders.each_ref().map(is_whole), [true, false]);
}
