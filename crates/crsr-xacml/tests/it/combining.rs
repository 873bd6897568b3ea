//! The combining algorithms and connectives on every short list, against the standard's wording.

use crsr_xacml::Decision;
use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::logic::{Logic, OnError, Scalar, Truth};
use crsr_xacml::model::{Dialect, Effect, Level};

/// Permit, Deny, NotApplicable, and Indeterminate{P}, {D} and {DP}.
const VERDICTS: &str = "PDNpdx";
/// True, false and Indeterminate.
const TRUTHS: &str = "TF?";

fn verdict(letter: char) -> Verdict<bool> {
    let is = |letters: &str| letters.contains(letter);
    Verdict { permit: is("P"), deny: is("D"), fails_permit: is("px"), fails_deny: is("dx"), claimed: false }
}

fn truth(letter: char) -> Truth<bool> {
    Truth { surely: letter == 'T', maybe: letter != 'F' }
}

/// Every word of up to `length` of these letters.
fn words(letters: &str, length: usize) -> Vec<String> {
    let longer = |word: &String| letters.chars().map(|letter| format!("{word}{letter}")).collect::<Vec<_>>();
    let by_length = std::iter::successors(Some(vec![String::new()]), |words| {
        Some(words.iter().flat_map(longer).collect())
    });
    by_length.take(length + 1).flatten().collect()
}

fn mirrored(word: &str) -> String {
    word.chars().map(|letter| "PDpd".find(letter).map_or(letter, |at| b"DPdp"[at].into())).collect()
}

/// Appendix C, in which the first line that fits gives the result. A child's target matches unless it is `N`.
fn by_the_standard(algorithm: Algorithm, children: &str) -> char {
    let has = |letters: &str| children.contains(|letter| letters.contains(letter));
    let first =
        |lines: &[(bool, char)]| lines.iter().find(|(fits, _)| *fits).map_or('N', |(_, result)| *result);
    let applicable = children.replace('N', "").replace(['p', 'd'], "x");
    let as_for_deny = |other| mirrored(&by_the_standard(other, &mirrored(children)).to_string()).remove(0);
    match algorithm {
        Algorithm::Overrides(Effect::Deny) => {
            let doubt = has("x") || has("d") && has("Pp");
            first(&[(has("D"), 'D'), (doubt, 'x'), (has("d"), 'd'), (has("P"), 'P'), (has("p"), 'p')])
        }
        Algorithm::LegacyRuleOverrides(Effect::Deny) => {
            first(&[(has("D"), 'D'), (has("dx"), 'x'), (has("P"), 'P'), (has("p"), 'x')])
        }
        Algorithm::Overrides(_) => as_for_deny(Algorithm::Overrides(Effect::Deny)),
        Algorithm::LegacyRuleOverrides(_) => as_for_deny(Algorithm::LegacyRuleOverrides(Effect::Deny)),
        Algorithm::LegacyPolicyOverrides(Effect::Deny) => first(&[(has("Dpdx"), 'D'), (has("P"), 'P')]),
        Algorithm::LegacyPolicyOverrides(_) => first(&[(has("P"), 'P'), (has("D"), 'D'), (has("pdx"), 'x')]),
        Algorithm::Unless(Effect::Permit) => first(&[(has("P"), 'P'), (true, 'D')]),
        Algorithm::Unless(_) => first(&[(has("D"), 'D'), (true, 'P')]),
        Algorithm::OnlyOneApplicable if applicable.len() > 1 => 'x',
        Algorithm::FirstApplicable | Algorithm::OnlyOneApplicable => applicable.chars().next().unwrap_or('N'),
    }
}

fn algorithms() -> Vec<Algorithm> {
    let levels = [Level::Policy, Level::PolicySet].into_iter();
    levels
        .flat_map(|level| [Dialect::V2, Dialect::V3].map(|dialect| Algorithm::choices(level, dialect)))
        .flatten()
        .collect()
}

fn state(algorithm: Algorithm, children: &str) -> Verdict<bool> {
    children.chars().fold(Verdict::not_applicable(), |state, child| {
        let lifted = algorithm.lift(&mut Scalar, verdict(child), Truth::constant(child != 'N'));
        algorithm.merge(&mut Scalar, state, lifted)
    })
}

#[test]
fn each_algorithm_gives_what_the_standard_says_in_any_grouping() {
    for (algorithm, children) in
        algorithms().into_iter().flat_map(|one| words(VERDICTS, 4).into_iter().map(move |word| (one, word)))
    {
        let (whole, expected) = (state(algorithm, &children), verdict(by_the_standard(algorithm, &children)));
        assert_eq!(algorithm.finish(&mut Scalar, whole), expected, "{algorithm:?} of {children}");
        for (before, after) in (0..children.len()).map(|cut| children.split_at(cut)) {
            let [early, late] = [before, after].map(|part| state(algorithm, part));
            assert_eq!(algorithm.merge(&mut Scalar, early, late), whole, "{algorithm:?} of {before} {after}");
            let is_settled =
                !algorithm.is_final(&mut Scalar, early) || algorithm.finish(&mut Scalar, early) == expected;
            assert!(is_settled, "{algorithm:?} stops after {before} of {children}");
        }
    }
}

#[test]
fn an_algorithm_stops_at_the_child_that_settles_it() {
    for (algorithm, settling) in [
        (Algorithm::Overrides(Effect::Deny), "D"),
        (Algorithm::LegacyPolicyOverrides(Effect::Deny), "Dpdx"),
        (Algorithm::Unless(Effect::Permit), "P"),
        (Algorithm::FirstApplicable, "PDpdx"),
        (Algorithm::OnlyOneApplicable, "pdx"),
    ] {
        let stops = |child: &char| algorithm.is_final(&mut Scalar, state(algorithm, &child.to_string()));
        assert_eq!(VERDICTS.chars().filter(stops).collect::<String>(), settling, "{algorithm:?}");
    }
}

#[test]
fn only_one_applicable_looks_at_targets_and_not_at_results() {
    let algorithm = Algorithm::OnlyOneApplicable;
    for (target, expected) in TRUTHS.chars().zip("xPx".chars()) {
        let idle = algorithm.lift(&mut Scalar, verdict('N'), truth(target));
        let both = algorithm.merge(&mut Scalar, idle, state(algorithm, "P"));
        assert_eq!(algorithm.finish(&mut Scalar, both), verdict(expected));
    }
}

#[test]
fn rules_targets_and_failed_obligations_follow_the_tables_of_section_7() {
    let each = |expected: &str, value: &dyn Fn(Verdict<bool>) -> Verdict<bool>| {
        VERDICTS
            .chars()
            .zip(expected.chars())
            .for_each(|(own, expected)| assert_eq!(value(verdict(own)), verdict(expected), "{own}"));
    };
    for (target, current, legacy) in
        [('T', VERDICTS, VERDICTS), ('F', "NNNNNN", "NNNNNN"), ('?', "pdNpdx", "xxxxxx")]
    {
        each(current, &|own| own.under_target(&mut Scalar, truth(target), Dialect::V3));
        each(legacy, &|own| own.under_target(&mut Scalar, truth(target), Dialect::V2));
    }
    each("PdNpdx", &|own| own.with_failed_directive(&mut Scalar, Effect::Deny, true));
    each(VERDICTS, &|own| own.with_failed_directive(&mut Scalar, Effect::Permit, false));
    let parts = TRUTHS
        .chars()
        .flat_map(|target| TRUTHS.chars().map(move |condition| (truth(target), truth(condition))));
    for ((target, condition), expected) in parts.zip("DNdNNNddd".chars()) {
        assert_eq!(Verdict::of_rule(&mut Scalar, Effect::Deny, target, condition), verdict(expected));
    }
    let decisions: Vec<_> = VERDICTS.chars().map(|letter| verdict(letter).decision()).collect();
    assert_eq!(
        decisions,
        [&[Decision::Permit, Decision::Deny, Decision::NotApplicable][..], &[Decision::Indeterminate; 3]]
            .concat()
    );
}

#[test]
fn each_version_has_its_own_algorithms_and_identifiers() {
    let names = |level, dialect| {
        Algorithm::choices(level, dialect).iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(Level::Policy, Dialect::V2), "deny-overrides permit-overrides first-applicable");
    assert_eq!(
        names(Level::PolicySet, Dialect::V3),
        "deny-overrides permit-overrides first-applicable only-one-applicable deny-unless-permit permit-unless-deny"
    );
    let first = |level, dialect| Algorithm::choices(level, dialect)[0];
    assert_eq!(first(Level::Policy, Dialect::V1), Algorithm::LegacyRuleOverrides(Effect::Deny));
    assert_eq!(first(Level::PolicySet, Dialect::V2), Algorithm::LegacyPolicyOverrides(Effect::Deny));
    for (level, dialect, middle) in
        [(Level::Policy, Dialect::V3, "3.0:rule"), (Level::PolicySet, Dialect::V2, "1.0:policy")]
    {
        let expected = format!("urn:oasis:names:tc:xacml:{middle}-combining-algorithm:deny-overrides");
        assert_eq!(first(level, dialect).uri(level), expected);
    }
}

#[test]
fn connectives_treat_an_error_as_each_rule_says() {
    // Each row is the first operand with a second that is true, false and Indeterminate.
    for (on_error, and, or) in [
        (OnError::Masked, "TF? FFF ?F?", "TTT TF? T??"),
        (OnError::InOrder, "TF? FFF ???", "TTT TF? ???"),
        (OnError::Wins, "TF? FF? ???", "TT? TF? ???"),
    ] {
        let pairs = TRUTHS.chars().flat_map(|a| TRUTHS.chars().map(move |b| (truth(a), truth(b))));
        for ((a, b), (and, or)) in pairs.zip(and.replace(' ', "").chars().zip(or.replace(' ', "").chars())) {
            assert_eq!(
                [a.and(&mut Scalar, b, on_error), a.or(&mut Scalar, b, on_error)],
                [and, or].map(truth)
            );
        }
    }
    assert_eq!(
        [(false, false), (false, true), (true, false), (true, true)].map(|(a, b)| Scalar.xor(a, b)),
        [false, true, true, false]
    );
}

#[test]
fn n_of_counts_as_far_as_it_must() {
    for (operands, needed) in
        words(TRUTHS, 4).iter().flat_map(|word| (0..=5).map(move |needed| (word, needed)))
    {
        let truths: Vec<_> = operands.chars().map(truth).collect();
        let settled = |seen: &str, unseen: usize| match seen.matches('T').count() {
            _ if needed > operands.len() => '?',
            count if count >= needed => 'T',
            count if count + unseen < needed => 'F',
            _ => '?',
        };
        let before_error = operands.split('?').next().unwrap();
        for (on_error, expected) in [
            (OnError::Masked, settled(operands, operands.matches('?').count())),
            (OnError::InOrder, settled(before_error, operands.len() - before_error.len())),
        ] {
            assert_eq!(
                Truth::at_least(&mut Scalar, needed, &truths, on_error),
                truth(expected),
                "{needed} of {operands}"
            );
        }
    }
}
