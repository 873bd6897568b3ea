//! Parts of a policy as XML, to be put into a document of a given version.
//!
//! What an earlier version has no element for is written in the form of XACML 3.0, which the reader
//! accepts anywhere. [`Writer::can_write`] says whether a target needs that.

use crate::function::Function;
use crate::model::{
    AllOf, AnyOf, Assignment, AttributeUse, Dialect, Directive, DirectiveKind, Expr, ExprKind, Match, Node,
    Target,
};
use crate::read::{Form, SECTIONS, Section};
use crate::value::{DataType, Value};
use crate::xml::{declarations, escape, value_attributes, value_content};

/// Writes elements in one dialect, with one namespace prefix.
///
/// ```
/// use crsr_xacml::{fragment::Writer, model::{Dialect, Target}};
/// assert_eq!(Writer::new(Dialect::V3, "x").target(&Target::ANY), "<x:Target/>");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Writer<'a> {
    dialect: Dialect,
    prefix: &'a str,
    line_start: &'a str,
    step: &'a str,
    level: usize,
}

impl<'a> Writer<'a> {
    /// A writer that puts each element on one line. `prefix` has no colon, and may be empty.
    pub fn new(dialect: Dialect, prefix: &'a str) -> Self {
        Self { dialect, prefix, line_start: "", step: "", level: 0 }
    }

    /// Starts each later line with `line_start` (a line ending and the element's own margin), and a `step` for each level.
    #[must_use]
    pub fn indented(self, line_start: &'a str, step: &'a str) -> Self {
        Self { line_start, step, ..self }
    }

    /// Whether the dialect's own schema can express `target`.
    pub fn can_write(&self, target: &Target) -> bool {
        let sections: Vec<_> =
            target.any_ofs.iter().map(|any_of| self.section_of_all(&any_of.all_ofs)).collect();
        let is_own = |(at, section): (usize, &&Section)| {
            *section != Section::CURRENT
                && !sections[..at].contains(section)
                && (self.dialect == Dialect::V2 || **section != SECTIONS[3])
        };
        self.dialect == Dialect::V3 || sections.iter().enumerate().all(is_own)
    }

    /// A `<Target>`.
    pub fn target(&self, target: &Target) -> String {
        let part = |any_of: &AnyOf| (self.section_of_all(&any_of.all_ofs), self.inner().any_of(any_of));
        let mut parts: Vec<_> = target.any_ofs.iter().map(part).collect();
        for section in SECTIONS[..3].iter().filter(|_| self.dialect == Dialect::V1) {
            if parts.iter().all(|(written, _)| *written != section) {
                let anything = self.leaf(section.anything, "", "");
                parts.push((section, self.inner().parent(section.any_of, "", [anything])));
            }
        }
        parts.sort_by_key(|(section, _)| SECTIONS.iter().position(|known| known == *section));
        self.parent("Target", "", parts.into_iter().map(|(_, xml)| xml))
    }

    /// An `<AnyOf>`, or the section such as `<Subjects>` that its attributes belong to.
    pub fn any_of(&self, any_of: &AnyOf) -> String {
        let section = self.section_of_all(&any_of.all_ofs);
        let all_of = |all_of: &AllOf| {
            let tests = all_of.matches.iter().map(|test| self.inner().inner().test_in(section, test));
            self.inner().parent(section.all_of, "", tests)
        };
        self.parent(section.any_of, "", any_of.all_ofs.iter().map(all_of))
    }

    /// The name of the element that [`any_of`](Self::any_of) writes.
    pub fn name_of(&self, any_of: &AnyOf) -> &'static str {
        self.section_of_all(&any_of.all_ofs).any_of
    }

    /// A `<Match>`, or the one such as `<SubjectMatch>` that its attribute belongs to.
    pub fn test(&self, test: &Match) -> String {
        self.test_in(self.section_of(&test.attribute), test)
    }

    fn test_in(&self, section: &Section, test: &Match) -> String {
        let id = self.function_id("MatchId", &test.function);
        self.parent(section.test, &id, [self.value(&test.value), self.attribute(&test.attribute)])
    }

    /// An `<AttributeValue>`.
    pub fn value(&self, value: &Value) -> String {
        let attributes = self.data_type(&value.data_type()) + &value_attributes(value);
        self.leaf("AttributeValue", &attributes, &value_content(value))
    }

    /// A designator or selector.
    pub fn attribute(&self, used: &AttributeUse) -> String {
        let (attribute, section) = (&used.attribute, self.section_of(used));
        let (category, id) = (attribute.name.category(), attribute.name.id());
        let mut attributes = match &attribute.selector {
            Some(xpath) if xpath.category.is_empty() => pair("RequestContextPath", &xpath.path),
            Some(xpath) => pair("Category", &xpath.category) + &pair("Path", &xpath.path),
            None if section == Section::CURRENT => pair("Category", category) + &pair("AttributeId", id),
            None if category == section.category => pair("AttributeId", id),
            None => pair("SubjectCategory", category) + &pair("AttributeId", id),
        };
        attributes += &self.data_type(&attribute.data_type);
        attributes.extend(attribute.issuer.as_ref().map(|issuer| pair("Issuer", issuer)));
        attributes.extend(attribute.context_selector.as_ref().map(|id| pair("ContextSelectorId", id)));
        attributes.extend(attribute.selector.as_ref().map(|xpath| declarations(&xpath.namespaces)));
        attributes += &pair("MustBePresent", &used.must_be_present.to_string());
        let name = if attribute.selector.is_some() { "AttributeSelector" } else { section.designator };
        self.leaf(name, &attributes, "")
    }

    /// An expression.
    pub fn expr(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Value(value) => self.value(value),
            ExprKind::Attribute(used) => self.attribute(used),
            ExprKind::Variable(variable) => {
                self.leaf("VariableReference", &pair("VariableId", &variable.id), "")
            }
            ExprKind::Function(function) => {
                self.leaf("Function", &self.function_id("FunctionId", function), "")
            }
            ExprKind::Apply(function, arguments) => self.application("Apply", function, arguments),
        }
    }

    fn application(&self, name: &str, function: &Function, arguments: &[Expr]) -> String {
        let arguments = arguments.iter().map(|argument| self.inner().expr(argument));
        self.parent(name, &self.function_id("FunctionId", function), arguments)
    }

    /// A `<Condition>`. In XACML 1.x it must apply a function, so anything else is wrapped in `and`.
    pub fn condition(&self, expr: &Expr) -> String {
        match (&expr.kind, Function::by_name("and", self.dialect).filter(|_| self.dialect == Dialect::V1)) {
            (ExprKind::Apply(function, arguments), Some(_)) => {
                self.application("Condition", function, arguments)
            }
            (_, Some(and)) => self.application("Condition", &and, std::slice::from_ref(expr)),
            (_, None) => self.parent("Condition", "", [self.inner().expr(expr)]),
        }
    }

    /// A `<Rule>`; nothing if `node` is not one.
    pub fn rule(&self, node: &Node) -> String {
        let Some(rule) = node.rule() else { return String::new() };
        let target = (!node.target.any_ofs.is_empty()).then(|| self.inner().target(&node.target));
        let condition = rule.condition.as_ref().map(|condition| self.inner().condition(condition));
        let directives = [Form::OBLIGATION, Form::ADVICE].map(|form| {
            let of_kind = node.directives.iter().filter(|one| one.kind == form.kind);
            let items: Vec<_> = of_kind.map(|one| self.inner().inner().directive_expression(one)).collect();
            (!items.is_empty()).then(|| self.inner().parent(form.list, "", items))
        });
        let attributes = pair("RuleId", &node.id) + &pair("Effect", &rule.effect.to_string());
        self.parent("Rule", &attributes, [target, condition].into_iter().chain(directives).flatten())
    }

    /// An `<ObligationExpression>` or `<AdviceExpression>`; before XACML 3.0, an `<Obligation>` if it carries only constants.
    pub fn directive(&self, directive: &Directive) -> String {
        let constant = |assignment: &Assignment| {
            let value = assignment.expr.constant()?;
            let attributes = pair("AttributeId", &assignment.id) + &self.data_type(&value.data_type());
            Some(self.leaf(Form::CONSTANT.assignment, &attributes, &value_content(value)))
        };
        match directive.assignments.iter().map(constant).collect::<Option<Vec<_>>>() {
            Some(constants) if self.dialect < Dialect::V3 && directive.kind == DirectiveKind::Obligation => {
                self.directive_in(&Form::CONSTANT, directive, constants)
            }
            _ => self.directive_expression(directive),
        }
    }

    fn directive_expression(&self, directive: &Directive) -> String {
        let form = if directive.kind == DirectiveKind::Advice { Form::ADVICE } else { Form::OBLIGATION };
        let assignments = directive.assignments.iter().map(|assignment| {
            let mut attributes = pair("AttributeId", &assignment.id);
            attributes.extend(assignment.category.as_ref().map(|category| pair("Category", category)));
            attributes.extend(assignment.issuer.as_ref().map(|issuer| pair("Issuer", issuer)));
            self.inner().parent(form.assignment, &attributes, [self.inner().inner().expr(&assignment.expr)])
        });
        self.directive_in(&form, directive, assignments)
    }

    fn directive_in(
        &self,
        form: &Form,
        directive: &Directive,
        assignments: impl IntoIterator<Item = String>,
    ) -> String {
        let attributes = pair(form.id, &directive.id) + &pair(form.effect, &directive.effect.to_string());
        self.parent(form.item, &attributes, assignments)
    }

    /// Before XACML 3.0, any category but the resource, action and environment is a subject's.
    fn section_of(&self, used: &AttributeUse) -> &'static Section {
        let own = SECTIONS.iter().find(|section| section.category == used.attribute.name.category());
        if self.dialect == Dialect::V3 { Section::CURRENT } else { own.unwrap_or(&SECTIONS[0]) }
    }

    fn section_of_all(&self, all_ofs: &[AllOf]) -> &'static Section {
        let sections =
            all_ofs.iter().flat_map(|all_of| &all_of.matches).map(|test| self.section_of(&test.attribute));
        sections.reduce(|a, b| if a == b { a } else { Section::CURRENT }).unwrap_or(Section::CURRENT)
    }

    fn function_id(&self, name: &str, function: &Function) -> String {
        pair(name, function.id(self.dialect))
    }

    fn data_type(&self, data_type: &DataType) -> String {
        pair("DataType", data_type.uri_in(self.dialect))
    }

    fn leaf(&self, name: &str, attributes: &str, content: &str) -> String {
        let (prefix, colon) = (self.prefix, if self.prefix.is_empty() { "" } else { ":" });
        match content {
            "" => format!("<{prefix}{colon}{name}{attributes}/>"),
            _ => format!("<{prefix}{colon}{name}{attributes}>{content}</{prefix}{colon}{name}>"),
        }
    }

    /// The writer for the children of the element being written.
    fn inner(&self) -> Self {
        Self { level: self.level + 1, ..*self }
    }

    fn parent(&self, name: &str, attributes: &str, children: impl IntoIterator<Item = String>) -> String {
        let margin = [self.line_start, &self.step.repeat(self.level)].concat();
        let mut content: String =
            children.into_iter().map(|child| [&margin, self.step, &child].concat()).collect();
        if !content.is_empty() {
            content.push_str(&margin);
        }
        self.leaf(name, attributes, &content)
    }
}

fn pair(name: &str, value: &str) -> String {
    format!(" {name}=\"{}\"", escape(value))
}
