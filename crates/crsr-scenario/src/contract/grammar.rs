//! Grammars of events, parsed straight into a position automaton.
//!
//! Each pattern in the text is one position. The automaton's state is the set of positions that may
//! come next, so it fits in a word and needs no backtracking.

use std::sync::Arc;

use crsr_xacml::{Diagnostic, Result};

use super::Contract;
use crate::expr::Expr;
use crate::yaml::{At, Node};

/// A set of patterns, by their indexes.
pub(crate) type Positions = u64;

const MAX_NESTING: usize = 32;

pub(crate) fn each_position(mut positions: Positions) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = positions.lowest_one()? as usize;
        positions &= positions - 1;
        Some(position)
    })
}

/// One event in a grammar.
pub(crate) struct Pattern {
    /// A responsibility's index, or a fired event's number.
    pub event: usize,
    /// Each variable of the scenario that it names, in order, with the slot of the frame that must equal it.
    pub fields: Vec<(usize, usize)>,
    /// It sees the event's frame, and then the scenario's variables.
    pub guard: Option<Expr>,
    /// What may follow it.
    pub next: Positions,
    /// What may still follow it once something else has come between.
    pub next_if_interrupted: Positions,
}

/// The part of the automaton that some text stands for.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub first: Positions,
    pub last: Positions,
    pub may_be_empty: bool,
}

impl Fragment {
    pub const EMPTY: Self = Self { first: 0, last: 0, may_be_empty: true };
}

pub(super) struct Builder<'a> {
    pub contract: &'a Contract,
    pub shorthands: &'a [(Arc<str>, Node)],
    pub patterns: Vec<Pattern>,
    /// The first pattern, which is a trigger, names them all.
    pub variables: Vec<Arc<str>>,
}

/// Text that is still to be parsed.
struct Cursor<'t> {
    rest: &'t str,
    at: &'t At,
    depth: usize,
    is_atomic: bool,
}

impl<'t> Cursor<'t> {
    fn eat(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.rest.trim() {
            "" => "the end".to_owned(),
            rest => format!("`{rest}`"),
        };
        self.at
            .error("grammar-syntax", format!("expected {what}, found {found}"))
            .with_help("a grammar looks like `Open(file), (Read(file) | Write(path = file)[size > 0])*`")
    }

    fn require(&mut self, sign: char) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn name(&mut self) -> Result<&'t str> {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).unwrap_or(text.len());
        if end == 0 {
            return Err(self.expected("a name"));
        }
        self.rest = &text[end..];
        Ok(&text[..end])
    }

    /// The expression up to the `]` that closes one just eaten.
    fn guard(&mut self) -> Result<&'t str> {
        let (text, mut open, mut quote, mut is_escaped) = (self.rest, 0, None, false);
        for (end, c) in text.char_indices() {
            match (quote, c) {
                _ if std::mem::take(&mut is_escaped) => {}
                (Some(_), '\\') => is_escaped = true,
                (Some(opening), _) => quote = quote.filter(|_| c != opening),
                (None, '\'' | '"') => quote = Some(c),
                (None, '[') => open += 1,
                (None, ']') if open > 0 => open -= 1,
                (None, ']') => {
                    self.rest = &text[end + 1..];
                    return Ok(&text[..end]);
                }
                _ => {}
            }
        }
        Err(self.expected("a condition and `]`"))
    }
}

impl Builder<'_> {
    pub fn parse(&mut self, node: &Node) -> Result<Fragment> {
        self.whole(Cursor { rest: node.text()?, at: &node.at, depth: 0, is_atomic: false })
    }

    fn whole(&mut self, mut text: Cursor<'_>) -> Result<Fragment> {
        let fragment = self.choice(&mut text)?;
        if text.rest.trim().is_empty() { Ok(fragment) } else { Err(text.expected("`,` or `|`")) }
    }

    fn link(&mut self, from: Positions, to: Positions, is_atomic: bool) {
        for position in each_position(from) {
            self.patterns[position].next |= to;
            self.patterns[position].next_if_interrupted |= if is_atomic { 0 } else { to };
        }
    }

    /// `a`, and then `b`.
    pub fn join(&mut self, a: Fragment, b: Fragment, is_atomic: bool) -> Fragment {
        self.link(a.last, b.first, is_atomic);
        Fragment {
            first: if a.may_be_empty { a.first | b.first } else { a.first },
            last: if b.may_be_empty { a.last | b.last } else { b.last },
            may_be_empty: a.may_be_empty && b.may_be_empty,
        }
    }

    fn choice(&mut self, text: &mut Cursor<'_>) -> Result<Fragment> {
        text.depth += 1;
        if text.depth > MAX_NESTING {
            let message = format!("this grammar stands for itself, or nests more than {MAX_NESTING} deep");
            return Err(text.at.error("too-large", message).with_help("repeat with `*`"));
        }
        let mut all = self.sequence(text)?;
        while text.eat('|') {
            let Fragment { first, last, may_be_empty } = self.sequence(text)?;
            (all.first, all.last) = (all.first | first, all.last | last);
            all.may_be_empty |= may_be_empty;
        }
        text.depth -= 1;
        Ok(all)
    }

    fn sequence(&mut self, text: &mut Cursor<'_>) -> Result<Fragment> {
        let mut all = self.repetition(text)?;
        while text.eat(',') || text.eat(';') {
            let next = self.repetition(text)?;
            all = self.join(all, next, text.is_atomic);
        }
        Ok(all)
    }

    fn repetition(&mut self, text: &mut Cursor<'_>) -> Result<Fragment> {
        let (mut fragment, sign) =
            (self.atom(text)?, ['*', '+', '?'].into_iter().find(|&sign| text.eat(sign)));
        if matches!(sign, Some('*' | '+')) {
            self.link(fragment.last, fragment.first, text.is_atomic);
        }
        fragment.may_be_empty |= matches!(sign, Some('*' | '?'));
        Ok(fragment)
    }

    fn atom(&mut self, text: &mut Cursor<'_>) -> Result<Fragment> {
        let fragment = if text.eat('(') {
            self.choice(text)?
        } else {
            match text.name()? {
                "atomic" if text.eat('(') => {
                    let outer = std::mem::replace(&mut text.is_atomic, true);
                    self.choice(text).inspect(|_| text.is_atomic = outer)?
                }
                "observe" if text.eat('(') => self.observed(text)?,
                name => return self.named(name, text),
            }
        };
        text.require(')').map(|()| fragment)
    }

    fn observed(&mut self, text: &mut Cursor<'_>) -> Result<Fragment> {
        let (name, known) = (text.name()?, self.contract.fired.iter().map(|name| &**name));
        let fired = text.at.look_up("unknown-event", "fired event", name, known)?;
        self.add(self.contract.responsibilities.len() + fired, Vec::new(), None, text.at)
    }

    fn named(&mut self, name: &str, text: &mut Cursor<'_>) -> Result<Fragment> {
        let (contract, shorthands) = (self.contract, self.shorthands);
        if let Some((_, node)) = shorthands.iter().find(|(known, _)| **known == *name) {
            return self.whole(Cursor { rest: node.text()?, at: &node.at, ..*text });
        }
        let known = contract.responsibilities.iter().map(|duty| &*duty.signature.name);
        let event = text.at.look_up("unknown-responsibility", "responsibility", name, known)?;
        let mut fields = Vec::new();
        if text.eat('(') && !text.eat(')') {
            fields.push(self.field(event, text)?);
            while text.eat(',') {
                fields.push(self.field(event, text)?);
            }
            text.require(')')?;
        }
        let guard = text.eat('[').then(|| self.guard(event, text)).transpose()?;
        fields.sort_unstable();
        self.add(event, fields, guard, text.at)
    }

    /// Reads `field = variable`, or one name for both.
    fn field(&mut self, event: usize, text: &mut Cursor<'_>) -> Result<(usize, usize)> {
        let (duty, field) = (&self.contract.responsibilities[event], text.name()?);
        let known = duty.signature.inputs.iter().chain(&duty.signature.outputs).map(|known| &*known.name);
        let unknown = || text.at.unknown("unknown-parameter", "field", field, known.chain(["actor"]));
        let slot = duty.scope.slot(field).ok_or_else(unknown)?;
        let name = if text.eat('=') { text.name()? } else { field };
        let is_name =
            name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !["true", "false"].contains(&name);
        if self.patterns.is_empty() && is_name && self.variables.iter().all(|known| **known != *name) {
            self.variables.push(name.into());
        }
        let variable = self.variables.iter().position(|known| **known == *name).ok_or_else(|| {
            text.at.error("unknown-variable", format!("`{name}` is no variable of this scenario")).with_help(
                "every alternative of the trigger must name it; to compare with a value, write `Event[field == value]`",
            )
        })?;
        Ok((variable, slot))
    }

    fn guard(&self, event: usize, text: &mut Cursor<'_>) -> Result<Expr> {
        let mut scope = self.contract.responsibilities[event].scope.clone();
        scope.shadow_all(&self.variables, text.at)?;
        Expr::compile(text.guard()?, text.at, &scope)
    }

    fn add(
        &mut self,
        event: usize,
        fields: Vec<(usize, usize)>,
        guard: Option<Expr>,
        at: &At,
    ) -> Result<Fragment> {
        let position = Positions::checked_shl(1, self.patterns.len() as u32).ok_or_else(|| {
            at.error("too-large", format!("a scenario may name at most {} events", Positions::BITS))
                .with_help("split it in two")
        })?;
        self.patterns.push(Pattern { event, fields, guard, next: 0, next_if_interrupted: 0 });
        Ok(Fragment { first: position, last: position, may_be_empty: false })
    }
}
