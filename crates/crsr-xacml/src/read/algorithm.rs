//! Combining algorithms from their identifiers.

use super::Reader;
use super::vocabulary::mapping_help;
use crate::combine::Algorithm;
use crate::diagnostic::{Diagnostic, nearest};
use crate::model::{Dialect, Level};
use crate::names::last_part;
use crate::xml::Element;

/// The algorithm called `name`, as XACML 3.0 defines it or else as earlier versions do.
pub(super) fn by_name(name: &str, level: Level, is_current: bool) -> Option<Algorithm> {
    let name = name.strip_prefix("ordered-").filter(|name| name.ends_with("-overrides")).unwrap_or(name);
    let earlier = if is_current { Vec::new() } else { Algorithm::choices(level, Dialect::V2) };
    earlier.into_iter().chain(Algorithm::choices(level, Dialect::V3)).find(|known| known.name() == name)
}

/// What an identifier in the standard's own form means in an element of `level`, whichever level it names.
pub(super) fn by_id(id: &str, level: Level) -> Option<Algorithm> {
    let (start, name) = id.split_once("-combining-algorithm:")?;
    let start = start.strip_suffix(":rule").or_else(|| start.strip_suffix(":policy"))?;
    // The standard's own example policy has `identifier:`.
    let version =
        start.strip_prefix("urn:oasis:names:tc:xacml:").or((start == "identifier").then_some("1.0"))?;
    by_name(name, level, version == "3.0").filter(|_| matches!(version, "1.0" | "1.1" | "2.0" | "3.0"))
}

/// The identifier that `id` should have been.
fn proper_id(algorithm: Algorithm, id: &str, level: Level) -> String {
    let (uri, name) = (algorithm.uri(level), algorithm.name());
    match last_part(id).starts_with("ordered-") {
        true => uri.replace(":1.0:", ":1.1:").replace(name, last_part(id)),
        false => uri,
    }
}

impl Reader<'_> {
    /// The algorithm with this id. If there is none, that is reported and any will do.
    pub(super) fn algorithm(&mut self, element: &Element<'_>, id: &str, level: Level) -> Algorithm {
        if let Some(mapped) = self.vocabulary.algorithm(id, level) {
            return mapped;
        }
        let Some(algorithm) = by_id(id, level) else {
            self.report(unknown(id, level, self.dialect), element);
            return Algorithm::FirstApplicable;
        };
        let proper = proper_id(algorithm, id, level);
        if proper != id {
            let message = format!(
                "{id} is not the standard's identifier for a <{}>'s algorithm, and is read as {algorithm}",
                element.name
            );
            let help = format!("other engines may refuse it; write {proper}");
            self.warn(element, "algorithm-id", message, help);
        }
        algorithm
    }
}

fn unknown(id: &str, level: Level, dialect: Dialect) -> Diagnostic {
    let choices = Algorithm::choices(level, Dialect::V3);
    let near = nearest(last_part(id), choices.iter().map(|known| known.name()));
    let help = match near.and_then(|name| by_name(name, level, dialect == Dialect::V3)) {
        Some(meant) if id.starts_with("urn:oasis:") || id == last_part(id) => {
            format!("did you mean {}?", meant.uri(level))
        }
        _ => mapping_help("algorithms", id, near.unwrap_or("deny-overrides")),
    };
    let combined = if level == Level::Policy { "rule" } else { "policy" };
    Diagnostic::error("unknown-algorithm", format!("{id:?} is not a known {combined}-combining algorithm"))
        .with_help(help)
}
