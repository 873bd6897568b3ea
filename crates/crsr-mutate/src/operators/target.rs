//! Operators that change part of a target.
//!
//! Before XACML 3.0 each AnyOf is the one section of its category, so no Match leaves its AnyOf there.

use std::ops::Range;

use crsr_xacml::edit::Change;
use crsr_xacml::function::Operation;
use crsr_xacml::model::{AllOf, AnyOf, AttributeUse, Dialect, Match, MatchAt, Target};
use crsr_xacml::{Span, Value};

use super::{Seeder, Site, functions};
use crate::{Operator, values};

/// Regrouping copies the target, so it is done at no more places than an XACML 2.0 target has sections.
const MAX_REGROUPINGS: usize = 4;

/// How many alternatives are searched for a value, so that a wide AnyOf is not searched for each of its own.
const MAX_SEARCHED: usize = 8;

impl Site {
    pub(super) fn of_match(self, at: MatchAt, span: Span) -> Self {
        self.within(span, &[at.any_of, at.all_of, at.index])
    }
}

/// Each AllOf of `target`, with the position of its first Match.
fn all_ofs(target: &Target) -> impl Iterator<Item = (MatchAt, &AllOf)> {
    (0..).zip(&target.any_ofs).flat_map(|(any_of, AnyOf { all_ofs, .. })| {
        (0..).zip(all_ofs).map(move |(all_of, tests)| (MatchAt { any_of, all_of, index: 0 }, tests))
    })
}

fn matches_of(any_of: &AnyOf) -> impl Iterator<Item = &Match> {
    any_of.all_ofs.iter().flat_map(|all_of| &all_of.matches)
}

fn with_value(test: &Match, value: Value) -> Match {
    Match::new(test.function.clone(), value, test.attribute.clone())
}

fn with_attribute(test: &Match, attribute: AttributeUse) -> Match {
    Match::new(test.function.clone(), test.value.clone(), attribute)
}

impl Seeder<'_, '_> {
    pub(super) fn remove_matches(&mut self) {
        for (at, test) in self.node.target.matches() {
            self.push(self.whole.of_match(at, test.span), Change::RemoveMatch(at));
        }
    }

    /// An alternative of one Match is left to CB.
    pub(super) fn remove_alternatives(&mut self) {
        for (first, all_of) in all_ofs(&self.node.target) {
            if all_of.matches.len() > 1 && self.node.target.any_ofs[first.any_of as usize].all_ofs.len() > 1 {
                let each = (0..all_of.matches.len() as u32).map(|index| MatchAt { index, ..first });
                self.push_all(self.whole.of_match(first, all_of.span), each.map(Change::RemoveMatch));
            }
        }
    }

    pub(super) fn require_all_alternatives(&mut self) {
        let any_ofs = self.node.target.any_ofs.iter().enumerate();
        for (at, any_of) in any_ofs.filter(|(_, any_of)| any_of.all_ofs.len() > 1).take(MAX_REGROUPINGS) {
            let matches = matches_of(any_of).cloned().collect();
            self.regroup(at..at + 1, vec![AllOf { matches, span: Span::NONE }]);
        }
    }

    pub(super) fn accept_any_requirement(&mut self) {
        let any_ofs = &self.node.target.any_ofs;
        let has_conjunction = |any_of: &AnyOf| any_of.all_ofs.iter().any(|all_of| all_of.matches.len() > 1);
        for at in (0..any_ofs.len()).filter(|&at| has_conjunction(&any_ofs[at])).take(MAX_REGROUPINGS) {
            let alone = |test: &Match| AllOf { matches: vec![test.clone()], span: Span::NONE };
            self.regroup(at..at + 1, matches_of(&any_ofs[at]).map(alone).collect());
        }
        if self.node.dialect == Dialect::V3 {
            for (at, pair) in any_ofs.windows(2).enumerate().take(MAX_REGROUPINGS) {
                self.regroup(at..at + 2, [&pair[0].all_ofs[..], &pair[1].all_ofs].concat());
            }
        }
    }

    /// Adds the mutant in which one AnyOf of `all_ofs` takes the place of those at `replaced`.
    fn regroup(&mut self, replaced: Range<usize>, all_ofs: Vec<AllOf>) {
        let Target { any_ofs, span } = &self.node.target;
        let new = AnyOf { all_ofs, span: any_ofs[replaced.start].span };
        let site = self.whole.within(new.span, &[replaced.start as u32, replaced.end as u32]);
        let (before, after) = (any_ofs[..replaced.start].iter(), any_ofs[replaced.end..].iter());
        let any_ofs = before.cloned().chain([new]).chain(after.cloned()).collect();
        self.push(site, Change::SetTarget(Box::new(Target { any_ofs, span: *span })));
    }

    pub(super) fn change_matches(&mut self) {
        match self.operator {
            Operator::Mbp => self.flip_must_be_present(),
            Operator::Clc => self.change_one_of_each_alternative(Self::in_other_case),
            Operator::Cat => self.change_one_of_each_alternative(Self::in_other_category),
            _ => self.node.target.matches().for_each(|(at, test)| self.change_match(at, test)),
        }
    }

    fn change_match(&mut self, at: MatchAt, test: &Match) {
        let whole = self.whole;
        let site = || whole.of_match(at, test.span);
        let replace = |with| Change::ReplaceMatch(at, Box::new(with));
        match self.operator {
            Operator::Ccf => {
                for other in functions::comparisons(&test.function, self.node.dialect) {
                    if other.check_match(&test.value, &test.attribute.attribute.data_type).is_ok() {
                        let (site, test) = (site().variant(other.name()), test.clone());
                        self.push(site, replace(Match::new(other, test.value, test.attribute)));
                    }
                }
            }
            Operator::Obo if functions::takes_bound(test.function.operation(), &test.value) => {
                for (name, value) in functions::off_by_one(&test.value) {
                    self.push(site().variant(name), replace(with_value(test, value)));
                }
            }
            Operator::Rpt => {
                if let Some(value) = self.sibling(&self.node.target, at) {
                    self.push(site(), replace(with_value(test, value)));
                }
            }
            _ => {}
        }
    }

    /// Another value for a Match: one that its AnyOf does not already accept, which would only repeat CB.
    pub(super) fn sibling(&self, target: &Target, at: MatchAt) -> Option<Value> {
        let Match { function, value, attribute: used, .. } = target.at(at);
        let alternatives = target.any_ofs[at.any_of as usize].all_ofs.iter().take(MAX_SEARCHED);
        let is_accepted = |value: &Value| {
            alternatives.clone().any(|all_of| matches!(&all_of.matches[..], [only] if only.value == *value))
        };
        let siblings = self.sites.constants().siblings(&used.attribute, function.operation(), value);
        siblings.take(MAX_SEARCHED + 1).find(|value| !is_accepted(value)).cloned()
    }

    /// Spoiling any Match of an AllOf has much the same effect, so one is enough: the first that
    /// `change` turns into something that the policy uses, else the first that it changes at all.
    fn change_one_of_each_alternative(&mut self, change: impl Fn(&Self, &Match, bool) -> Option<Match>) {
        for (first, all_of) in all_ofs(&self.node.target) {
            let first_changed = |only_known| {
                let mut tests = (0..).zip(&all_of.matches);
                tests.find_map(|(index, test)| Some((index, test.span, change(self, test, only_known)?)))
            };
            if let Some((index, span, changed)) = first_changed(true).or_else(|| first_changed(false)) {
                let change = Change::ReplaceMatch(MatchAt { index, ..first }, Box::new(changed));
                self.push(self.whole.of_match(first, span), change);
            }
        }
    }

    fn in_other_case(&self, test: &Match, only_known: bool) -> Option<Match> {
        let operation = test.function.operation();
        let value = match only_known {
            _ if !functions::minds_case(operation) => None,
            true if operation == Operation::Equal => {
                self.sites.constants().other_case(&test.attribute.attribute, &test.value).cloned()
            }
            true => None,
            false => values::other_case(&test.value),
        };
        Some(with_value(test, value?))
    }

    fn in_other_category(&self, test: &Match, only_known: bool) -> Option<Match> {
        let misplaced = self.sites.misplaced(&test.attribute.attribute)?;
        let attribute = match self.node.dialect {
            _ if only_known && !misplaced.is_read => return None,
            Dialect::V3 => &misplaced.anywhere,
            _ => misplaced.other_subject.as_ref()?,
        };
        Some(with_attribute(test, AttributeUse { attribute: attribute.clone(), ..test.attribute }))
    }

    /// Flips it in every Match on one attribute, since a single one that still needs it would hide the rest.
    fn flip_must_be_present(&mut self) {
        let mut tests: Vec<_> = self.node.target.matches().collect();
        tests.retain(|(_, test)| !test.attribute.attribute.is_clock());
        let mut first_use = foldhash::HashMap::default();
        tests.sort_by_cached_key(|(at, test)| *first_use.entry(&test.attribute).or_insert(*at));
        for same in tests.chunk_by(|(_, a), (_, b)| a.attribute == b.attribute) {
            let flip = |&(at, test): &(MatchAt, &Match)| {
                let must_be_present = !test.attribute.must_be_present;
                let flipped = AttributeUse { must_be_present, ..test.attribute.clone() };
                Change::ReplaceMatch(at, Box::new(with_attribute(test, flipped)))
            };
            self.push_all(self.whole.of_match(same[0].0, same[0].1.attribute_span), same.iter().map(flip));
        }
    }
}
