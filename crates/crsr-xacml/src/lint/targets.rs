//! Lints about AnyOf and AllOf taken for one another.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::Lints;
use crate::function::Operation;
use crate::model::{AllOf, AnyOf, Match};
use crate::names::short_category;

fn is_equality(test: &Match) -> bool {
    matches!(test.function.operation(), Operation::Equal | Operation::EqualIgnoreCase)
}

/// Its matches, if each alternative only asks for one value of one and the same attribute.
fn as_value_list(any_of: &AnyOf) -> Option<Vec<&Match>> {
    let attribute = &any_of.all_ofs.first()?.matches.first()?.attribute.attribute;
    let sole = any_of.all_ofs.iter().map(|all_of| match &all_of.matches[..] {
        [test] if is_equality(test) && test.attribute.attribute == *attribute => Some(test),
        _ => None,
    });
    sole.collect()
}

impl Lints<'_> {
    pub(super) fn alternatives(&mut self) {
        for (_, node) in self.policy.nodes() {
            self.split_alternatives(&node.target.any_ofs);
            for any_of in &node.target.any_ofs {
                self.unlike_alternatives(any_of);
                any_of.all_ofs.iter().for_each(|all_of| self.joined_alternatives(all_of));
            }
        }
    }

    fn split_alternatives(&mut self, any_ofs: &[AnyOf]) {
        let mut earlier = HashMap::default();
        for (any_of, list) in any_ofs.iter().filter_map(|any_of| Some((any_of, as_value_list(any_of)?))) {
            let values: HashSet<_> = list.iter().map(|test| test.value.key()).collect();
            let (first, first_values) =
                earlier.entry(&list[0].attribute.attribute).or_insert_with(|| (list[0], values.clone()));
            if values.is_disjoint(first_values) {
                let message = format!(
                    "a request must have both {first} and {}, since every <AnyOf> must match",
                    list[0]
                );
                let help = "if either is enough, put both <AllOf>s in one <AnyOf>";
                self.warn(any_of.span, "split-alternatives", message, help);
            }
        }
    }

    fn joined_alternatives(&mut self, all_of: &AllOf) {
        let mut earlier = HashMap::default();
        for test in all_of.matches.iter().filter(|test| is_equality(test)) {
            let first = *earlier.entry(&test.attribute.attribute).or_insert(test);
            if first.value.key() != test.value.key() {
                let message = format!(
                    "a request must have both {first} and {test}, since every match in an <AllOf> must hold"
                );
                let help = "if either is enough, give each an <AllOf> of its own";
                self.warn(test.span, "joined-alternatives", message, help);
            }
        }
    }

    /// Alternatives that share no category were probably all meant to be needed.
    fn unlike_alternatives(&mut self, any_of: &AnyOf) {
        fn categories(all_of: &AllOf) -> BTreeSet<&str> {
            let category =
                |name| if str::contains(name, "subject") { "subject" } else { short_category(name) };
            all_of.matches.iter().map(|test| category(test.attribute.attribute.name.category())).collect()
        }
        let [first, others @ ..] = &any_of.all_ofs[..] else { return };
        let tested = categories(first);
        if let Some(other) = others.iter().find(|other| categories(other).is_disjoint(&tested)) {
            let (one, another) = (&first.matches[0], &other.matches[0]);
            let message = format!(
                "{another} is an alternative to {one}: either is enough, although they test different things"
            );
            let help = "if both are needed, give each an <AnyOf> of its own";
            self.warn(other.span, "unlike-alternatives", message, help);
        }
    }
}
