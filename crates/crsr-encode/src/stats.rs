//! The size of a policy as Tables 4 and 5 of the CRSR paper give it.

use crsr_xacml::function::Function;
use crsr_xacml::model::Expr;
use crsr_xacml::{Policy, names};
use foldhash::HashSet;

use crate::Encoding;

/// The columns of the paper's Table 4, and both ways of counting bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Stats {
    /// Rules.
    pub rules: usize,
    /// Rules that have a condition.
    pub conditions: usize,
    /// The distinct values that targets match, and attributes that expressions read, of any subject.
    pub subjects: usize,
    /// The same of the resource.
    pub resources: usize,
    /// The same of the action.
    pub actions: usize,
    /// Distinct functions, in targets and expressions.
    pub functions: usize,
    /// The sum of the six columns, which is how Table 5 counts bits.
    pub sum: usize,
    /// The length of the bit vector.
    pub bits: usize,
}

impl Stats {
    /// Counts the parts of `policy`, a shared one once.
    pub fn new(policy: &Policy) -> Self {
        let mut stats = Self { bits: Encoding::new(policy).bits().len(), ..Self::default() };
        let (mut functions, mut tested) = (HashSet::default(), HashSet::default());
        for (_, node) in policy.nodes() {
            stats.rules += usize::from(node.rule().is_some());
            stats.conditions += usize::from(node.condition().is_some());
            for (_, test) in node.target.matches() {
                functions.insert(test.function.name());
                tested.insert((&test.attribute.attribute, Some(&test.value)));
            }
            functions.extend(node.parts().filter_map(Expr::function).map(Function::name));
            tested.extend(node.parts().filter_map(Expr::attribute).map(|used| (&used.attribute, None)));
        }
        for (attribute, _) in tested {
            match attribute.name.category() {
                names::RESOURCE => stats.resources += 1,
                names::ACTION => stats.actions += 1,
                other => stats.subjects += usize::from(other.contains(":subject-category:")),
            }
        }
        stats.functions = functions.len();
        let Self { rules, conditions, subjects, resources, actions, functions, .. } = stats;
        Self { sum: rules + conditions + subjects + resources + actions + functions, ..stats }
    }
}
