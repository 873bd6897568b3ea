//! What is within the limits fits a small stack, and what is past them is refused.

use crsr_xacml::limits::{MAX_EXPRESSION_DEPTH, MAX_NESTING, MAX_POLICY_DEPTH};
use crsr_xacml::{Decision, Loader, Pdp, Policy, Request, Result, Source};

use crate::sketch::*;

/// `levels` of policy sets in as many files, each referring `uses` times to the next, and then `last`.
fn chain(levels: usize, uses: usize, last: &str) -> Result<Policy> {
    let link = |level| if level + 1 < levels { to_set(&format!("s{}", level + 1)) } else { to_policy("p") };
    let sets =
        (0..levels).map(|level| set(&format!("s{level}"), "deny-overrides", &link(level).repeat(uses)));
    Loader::new().load_sources(sets.chain([last.to_owned()]).map(|text| Source::new("p.xml", text)).collect())
}

fn nested(depth: usize) -> String {
    permit(&condition(&(1..depth).fold(value("boolean", "true"), |inner, _| apply("and", &[&inner]))))
}

/// `count` variables, each defined by `step` from the next, and each used before it is defined.
fn variables(count: usize, step: impl Fn(&str) -> String) -> String {
    let definitions: String =
        (1..count).map(|at| variable(&format!("v{at}"), &step(&use_of(&format!("v{}", at + 1))))).collect();
    let last = variable(&format!("v{count}"), &value("boolean", "true"));
    policy(
        "p",
        "deny-overrides",
        &[rule("r", "Permit", &condition(&use_of("v1"))), definitions, last].concat(),
    )
}

#[test]
fn the_deepest_policy_fits_a_two_megabyte_stack() {
    let run = || {
        let aliases = variables(MAX_EXPRESSION_DEPTH - 1, str::to_owned);
        let in_one_file =
            (1..MAX_POLICY_DEPTH).fold(aliases.clone(), |inner, _| set("s", "deny-overrides", &inner));
        let linked =
            [nested(MAX_EXPRESSION_DEPTH), aliases].map(|last| chain(MAX_POLICY_DEPTH - 1, 1, &last));
        for policy in linked.into_iter().chain([Policy::from_xml(&in_one_file)]).map(Result::unwrap) {
            let explanation = crsr_xacml::explain::explain(&Pdp::new(&policy), &Request::default());
            assert_eq!(explanation.decision, Decision::Permit);
            assert!(
                explanation.to_string().contains("* Rule r") && serde_json::to_string(&explanation).is_ok()
            );
            assert!(codes(&crsr_xacml::lint::lint(&policy)).contains(&"permit-without-subject"));
            let (_, node, _) = policy.rules().next().unwrap();
            assert!(crsr_xacml::fragment::Writer::new(node.dialect, "").rule(node).starts_with("<Rule"));
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn one_step_past_each_limit_is_refused() {
    let sound = always("p", "Permit");
    for refused in [
        chain(MAX_POLICY_DEPTH, 1, &sound),
        chain(40, 2, &sound),
        Policy::from_xml(
            &(0..MAX_POLICY_DEPTH).fold(sound.clone(), |inner, _| set("s", "deny-overrides", &inner)),
        ),
        Policy::from_xml(&nested(MAX_EXPRESSION_DEPTH + 1)),
        Policy::from_xml(&variables(MAX_EXPRESSION_DEPTH, str::to_owned)),
        Policy::from_xml(&variables(40, |next| apply("and", &[next, next]))),
        Policy::from_xml(&permit(&format!("<Description>{}", "<a>".repeat(MAX_NESTING)))),
    ] {
        let error = refused.unwrap_err();
        assert!(error.code() == "limit" && error.place().is_some() && error.help().is_some(), "{error:?}");
    }
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(crsr_xacml::limits::MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(Policy::from_file(file.path()).unwrap_err().code(), "limit");
}
