//! Inheritance: something as the mappings that it is made of, ancestors first and each only once.

use crsr_xacml::Result;
use itertools::Itertools;

use crate::yaml::{Entry, Form, Node, check_replacements};

/// The deepest chain of `extends`.
const MAX_ANCESTRY: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Layers<'a>(Vec<&'a Node>);

/// A name under some key, with what each layer says of it.
pub(super) struct Member<'a> {
    /// The last entry of that name.
    pub entry: &'a Entry,
    pub layers: Layers<'a>,
}

impl<'a> Layers<'a> {
    pub fn of(node: &'a Node) -> Self {
        Self(vec![node])
    }

    /// What each layer has under `key`.
    pub fn each(&self, key: &'static str) -> impl Iterator<Item = &'a Node> {
        self.0.iter().filter_map(move |layer| layer.get(key))
    }

    /// What the last layer that has `key` has there.
    pub fn last(&self, key: &'static str) -> Option<&'a Node> {
        self.each(key).last()
    }

    /// The names under `key`, in the order in which they first appear.
    pub fn members(&self, key: &'static str) -> Result<Vec<Member<'a>>> {
        let mut members = indexmap::IndexMap::new();
        for entry in self.each(key).map(Node::entries).flatten_ok() {
            let entry = entry?;
            let member = members.entry(&entry.name).or_insert(Member { entry, layers: Self::default() });
            member.entry = entry;
            member.layers.0.push(&entry.value);
        }
        Ok(members.into_values().collect())
    }

    /// Refuses an entry of one of `sections` that is a misspelling of an inherited one.
    pub fn check_replacements(&self, sections: &[&str]) -> Result<()> {
        check_replacements(&self.0, sections)
    }

    /// Checks the keys of every layer.
    pub fn check(&self, form: &Form) -> Result<()> {
        self.0.iter().try_for_each(|layer| form.read(layer).map(drop))
    }
}

impl<'a> Member<'a> {
    /// Only its last layer decides, since to refine something abstract makes it concrete.
    pub fn is_abstract(&self) -> Result<bool> {
        self.entry.value.get("abstract").map_or(Ok(false), Node::flag)
    }

    /// Its layers, after those of the `siblings` that it extends.
    pub fn inherited(&self, siblings: &[Self], form: &Form) -> Result<Layers<'a>> {
        let mut layers = Layers::default();
        self.gather(siblings, form, &mut Vec::new(), &mut layers)?;
        Ok(layers)
    }

    fn gather(
        &self,
        siblings: &[Self],
        form: &Form,
        heirs: &mut Vec<&'a str>,
        all: &mut Layers<'a>,
    ) -> Result<()> {
        if all.0.iter().any(|held| std::ptr::eq(*held, &self.entry.value)) {
            return Ok(());
        }
        self.layers.check(form)?;
        heirs.push(&self.entry.name);
        for parent in self.layers.each("extends").flat_map(Node::items) {
            let (name, known) = (parent.text()?, siblings.iter().map(|sibling| &*sibling.entry.name));
            if heirs.contains(&name) || heirs.len() > MAX_ANCESTRY {
                let message = format!("`extends` goes round, or too deep: {} -> {name}", heirs.join(" -> "));
                return Err(parent.at.error("reference-cycle", message).with_help("remove one `extends`"));
            }
            siblings[parent.look_up("unknown-parent", form.name, known)?]
                .gather(siblings, form, heirs, all)?;
        }
        heirs.pop();
        all.0.extend(&self.layers.0);
        Ok(())
    }
}
