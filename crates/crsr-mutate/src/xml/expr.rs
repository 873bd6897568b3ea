//! Changes to conditions, expressions, and the values and designators that Matches have too.

use crsr_xacml::function::Function;
use crsr_xacml::model::{Attribute, AttributeUse, Expr, ExprKind, Rule};
use crsr_xacml::xml::{escape, value_content};
use crsr_xacml::{AttributeName, Span, Value};

use super::list::Item;
use super::patch::{Layout, Patch};
use crate::walk::application;

/// Whether two expressions are written alike. A variable is its name, whatever became of its definition.
fn same_text(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a.id == b.id,
        (ExprKind::Apply(f, a), ExprKind::Apply(g, b)) => {
            f == g && a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_text(a, b))
        }
        (a, b) => a == b,
    }
}

impl Patch<'_> {
    /// Changes the condition of the rule at `span`. If it has no `<Condition>` and needs one, gives the element to add.
    pub fn condition(&mut self, span: Span, old: &Rule, new: Option<&Expr>) -> Option<String> {
        let element = old.condition_span;
        match (&old.condition, new) {
            (None, None) => {}
            (Some(_), None) => self.delete(element),
            (None, Some(new)) if element.is_none() => {
                return Some(self.layout_within(span).writer().condition(new));
            }
            (Some(old), Some(new)) if old.span != element => self.expr(element, old, new),
            // As in XACML 1.x, the element itself applies a function.
            (Some(old), Some(new)) if application(new).is_some() && self.reuse(span, old, new) => {}
            (_, Some(new)) => self.rewrite(span, element, |writer| writer.condition(new)),
        }
        None
    }

    /// Turns `old`, a child of `parent`, into `new`.
    pub fn expr(&mut self, parent: Span, old: &Expr, new: &Expr) {
        if !self.reuse(parent, old, new) {
            self.rewrite(parent, old.span, |writer| writer.expr(new));
        }
    }

    /// Turns `old` into `new` if some of its text can stay, and says whether it did.
    fn reuse(&mut self, parent: Span, old: &Expr, new: &Expr) -> bool {
        if let Some(inner) = old.arguments().iter().find(|argument| same_text(argument, new)) {
            return self.unwrap(old.span, inner.span);
        }
        match (&old.kind, &new.kind) {
            _ if same_text(old, new) => {}
            (_, ExprKind::Apply(function, arguments))
                if arguments.iter().any(|argument| same_text(argument, old)) =>
            {
                self.wrap(parent, old, function, arguments);
            }
            (ExprKind::Apply(was, old_arguments), ExprKind::Apply(now, arguments))
                if !old_arguments.is_empty() =>
            {
                self.function(old.span, "FunctionId", was, now);
                self.list(old.span, old_arguments, arguments);
            }
            (ExprKind::Function(was), ExprKind::Function(now)) => {
                self.function(old.span, "FunctionId", was, now)
            }
            (ExprKind::Value(was), ExprKind::Value(now)) => self.value(parent, old.span, was, now),
            (ExprKind::Attribute(was), ExprKind::Attribute(now)) => {
                self.attribute(parent, old.span, was, now)
            }
            _ => return false,
        }
        true
    }

    /// The text of `element` under another name.
    fn renamed(&self, element: Span, name: &str) -> String {
        let tag = self.tag(element);
        let name = tag.qualify(name);
        match tag.content {
            Some(content) => format!("<{name}{}</{name}>", &self.text[tag.attributes.start..content.end]),
            None => format!("<{name}{}/>", &self.text[tag.attributes]),
        }
    }

    /// Makes `old` one of the `arguments` of `function`. Its lines keep their margins, so that they do not show as changed.
    fn wrap(&mut self, parent: Span, old: &Expr, function: &Function, arguments: &[Expr]) {
        let (name, kept) = match self.tag(old.span).name() {
            "Condition" => ("Condition", self.renamed(old.span, "Apply")),
            _ => ("Apply", self.text[old.span.range()].to_owned()),
        };
        let (name, layout) = (self.tag(parent).qualify(name), self.layout(parent, old.span));
        let write =
            |argument| if same_text(argument, old) { kept.clone() } else { layout.writer().expr(argument) };
        let (id, line) = (escape(function.id(self.dialect)), &layout.line_start);
        let inside = arguments.iter().map(write).collect::<Vec<_>>().join(line);
        self.splice(old.span.range(), format!("<{name} FunctionId=\"{id}\">{line}{inside}{line}</{name}>"));
    }

    /// Puts `inner` in the place of `outer`, unless it may need a namespace that `outer` declares.
    fn unwrap(&mut self, outer: Span, inner: Span) -> bool {
        let tag = self.tag(outer);
        let xml = match tag.name() {
            _ if tag.declares_namespaces() => return false,
            "Condition" => self.renamed(inner, "Condition"),
            _ => self.text[inner.range()].to_owned(),
        };
        self.splice(outer.range(), xml);
        true
    }

    pub fn function(&mut self, element: Span, attribute: &str, old: &Function, new: &Function) {
        if old != new {
            self.set_attribute(element, attribute, new.id(self.dialect));
        }
    }

    pub fn value(&mut self, parent: Span, element: Span, old: &Value, new: &Value) {
        if old == new {
            return;
        }
        // An XPath's category and prefixes are in the start tag.
        let same_tag = old.data_type() == new.data_type() && !matches!(new, Value::XPath(_));
        match self.tag(element).content.filter(|_| same_tag) {
            Some(content) => self.splice(content, value_content(new)),
            None => self.rewrite(parent, element, |writer| writer.value(new)),
        }
    }

    pub fn attribute(&mut self, parent: Span, element: Span, old: &AttributeUse, new: &AttributeUse) {
        if old.attribute != new.attribute {
            let category = new.attribute.name.category();
            let name = AttributeName::new(category, old.attribute.name.id());
            let only_moves = *new.attribute == Attribute { name, ..(*old.attribute).clone() };
            if !only_moves || self.tag(element).name() != "AttributeDesignator" {
                return self.rewrite(parent, element, |writer| writer.attribute(new));
            }
            self.set_attribute(element, "Category", category);
        }
        if old.must_be_present != new.must_be_present {
            self.set_attribute(element, "MustBePresent", &new.must_be_present.to_string());
        }
    }
}

impl Item for Expr {
    fn span(&self) -> Span {
        self.span
    }

    fn resembles(&self, new: &Self) -> bool {
        same_text(self, new)
    }

    fn write(&self, layout: &Layout<'_>, _: &str) -> String {
        layout.writer().expr(self)
    }

    fn change(&self, new: &Self, parent: Span, patch: &mut Patch<'_>) {
        patch.expr(parent, self, new);
    }
}
