//! Finds an entry that was meant to replace an inherited one, but is misspelt.
//!
//! The inherited value would stay: an empty rule of separation, say, which holds whatever happens.

use crsr_xacml::{Result, nearest};

use super::{Content, Entry, Node, identifiers};

/// Whether an expression at or under `node` may name `word`. Only under `effect` are keys expressions.
fn uses(node: &Node, word: &str, is_effect: bool) -> bool {
    let is_in = |text: &str| identifiers(text).any(|found| found == word);
    match &node.content {
        Content::Null => false,
        Content::Scalar { text, .. } => is_in(text),
        Content::List(items) => items.iter().any(|item| uses(item, word, is_effect)),
        Content::Map(entries) => entries.iter().any(|Entry { name, value, .. }| {
            is_effect && is_in(name) || uses(value, word, &**name == "effect")
        }),
    }
}

/// Without the parameters that a definition may have.
fn name(entry: &Entry) -> &str {
    identifiers(&entry.name).next().unwrap_or_default()
}

/// Refuses a new entry of a section that nothing uses, and whose name is close to one that it leaves as
/// inherited. `layers` are the ancestors first.
pub(crate) fn check_replacements(layers: &[&Node], sections: &[&str]) -> Result<()> {
    for section in sections {
        let mut inherited = Vec::new();
        for layer in layers {
            let own = layer.get(section).map_or(Ok(&[][..]), Node::entries)?;
            let (replaced, kept): (Vec<&str>, Vec<_>) =
                inherited.iter().partition(|held| own.iter().any(|entry| name(entry) == **held));
            for new in own.iter().filter(|entry| !replaced.contains(&name(entry))) {
                if let Some(meant) = nearest(name(new), kept.iter().copied())
                    && !layers.iter().any(|layer| uses(layer, name(new), false))
                {
                    let message =
                        format!("nothing uses `{}`, and it replaces nothing that is inherited", name(new));
                    let help = format!("did you mean `{meant}`? If not, add an entry for that too");
                    return Err(new.key.at.error("unknown-key", message).with_help(help));
                }
            }
            inherited.extend(own.iter().map(name));
        }
    }
    Ok(())
}
