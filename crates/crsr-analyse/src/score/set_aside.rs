//! Mutants that a team has chosen, with a reason, not to count.

use crsr_mutate::{Mutant, Mutants, Operator};
use crsr_xacml::{Diagnostic, Policy, Result};

/// A `[[set-aside]]` entry. It takes the mutants that fit everything that it names.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
pub struct SetAside {
    /// A mutant's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Operators or families, as `--operators` takes them.
    #[serde(alias = "operators", skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
    /// The id of a rule, policy or policy set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// Why they do not count.
    pub reason: String,
}

impl SetAside {
    fn matcher<'a>(&'a self, policy: &'a Policy) -> Result<impl Fn(&Mutant) -> bool + 'a> {
        if self.reason.trim().is_empty()
            || [&self.id, &self.operator, &self.element].iter().all(|part| part.is_none())
        {
            return Err(Diagnostic::error("invalid-settings", "a [[set-aside]] entry is incomplete")
                .with_help("give it a `reason`, and an `id`, `operator` or `element`"));
        }
        let operators = self.operator.as_deref().map(Operator::parse_list).transpose()?;
        Ok(move |mutant: &Mutant| {
            self.id.as_ref().is_none_or(|id| id.eq_ignore_ascii_case(mutant.id()))
                && operators.as_ref().is_none_or(|operators| operators.contains(&mutant.operator))
                && self.element.as_ref().is_none_or(|element| *element == *policy.node(mutant.node).id)
        })
    }
}

/// Takes out the mutants that `entries` name, and gives each entry with the number that it took.
pub fn set_aside(
    policy: &Policy,
    mutants: &mut Mutants,
    entries: &[SetAside],
) -> Result<Vec<(SetAside, usize)>> {
    let take = |entry: &SetAside| {
        let (fits, before) = (entry.matcher(policy)?, mutants.len());
        mutants.retain(|mutant| !fits(mutant));
        Ok((entry.clone(), before - mutants.len()))
    };
    entries.iter().map(take).collect()
}
