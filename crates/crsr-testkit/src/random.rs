//! Seeded random policies, as schema-valid XML, and requests for them.
//!
//! They read four attributes with a few values each, so that rules overlap and every path is taken.

use crsr_xacml::combine::Algorithm;
use crsr_xacml::function::Function;
use crsr_xacml::model::{Attribute, Dialect, Effect, Level};
use crsr_xacml::{AttributeName, DataType, Loader, Policy, Request, Source, Value, names};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// An attribute that the policies read.
struct Field {
    /// Its section in an XACML 2.0 target.
    section: &'static str,
    category: &'static str,
    id: &'static str,
    data_type: DataType,
    /// The last is in no policy.
    values: &'static [&'static str],
}

static ROLE: Field = Field {
    section: "Subject",
    category: names::SUBJECT,
    id: "role",
    data_type: DataType::String,
    values: &["a", "b", "ab", "B"],
};
static OWNER: Field = Field {
    section: "Resource",
    category: names::RESOURCE,
    id: "owner",
    data_type: DataType::String,
    values: &["a", "b", "z"],
};
static VERB: Field = Field {
    section: "Action",
    category: names::ACTION,
    id: "verb",
    data_type: DataType::String,
    values: &["read", "write", "z"],
};
static LEVEL: Field = Field {
    section: "Environment",
    category: names::ENVIRONMENT,
    id: "level",
    data_type: DataType::Integer,
    values: &["0", "1", "2", "3"],
};
static FIELDS: [&Field; 4] = [&ROLE, &OWNER, &VERB, &LEVEL];

const ISSUER: &str = "hr";
const ORDERS: [&str; 4] = ["less-than", "less-than-or-equal", "greater-than", "greater-than-or-equal"];

/// What a random policy may hold.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// XACML 2.0 or 3.0.
    pub dialect: Dialect,
    /// The levels of policy sets; with none it is one policy.
    pub depth: usize,
    /// The most children of a policy or set.
    pub width: usize,
    /// Conditions and variables.
    pub conditions: bool,
    /// Obligations and advice.
    pub directives: bool,
    /// Policies in other files, each used several times.
    pub references: bool,
    /// Targets with many alternatives.
    pub wide: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            dialect: Dialect::V3,
            depth: 2,
            width: 3,
            conditions: true,
            directives: true,
            references: true,
            wide: false,
        }
    }
}

impl Shape {
    /// A different shape for each seed: flat and wide or deep and narrow, and one in four XACML 2.0.
    pub fn varied(seed: u64) -> Self {
        let (depth, width) = [(0, 8), (1, 5), (2, 3), (0, 8), (1, 5), (4, 2)][(seed % 6) as usize];
        let dialect = if seed % 4 == 3 { Dialect::V2 } else { Dialect::V3 };
        Self { dialect, depth, width, directives: seed % 5 != 4, ..Self::default() }
    }
}

/// The name and text of each file of a random policy, the root's first.
pub fn files(seed: u64, shape: Shape) -> Vec<(String, String)> {
    let mut writer =
        Writer { rng: ChaCha8Rng::seed_from_u64(seed), shape, elements: 0, variables: 0, shared: Vec::new() };
    let mut texts = Vec::new();
    for depth in (0..shape.depth).filter(|_| shape.references) {
        texts.push(writer.group(depth, &format!("shared-{depth}")));
        writer.shared.push(depth);
    }
    texts.insert(0, writer.group(shape.depth, "root"));
    texts.into_iter().enumerate().map(|(index, text)| (format!("policy-{index}.xml"), text)).collect()
}

/// Reads files that are in memory; the first is the root.
pub fn load(files: impl IntoIterator<Item = (String, String)>) -> Policy {
    let sources = files.into_iter().map(|(name, text)| Source::new(name, text)).collect();
    Loader::new().load_sources(sources).unwrap_or_else(|error| panic!("{error}"))
}

/// A random policy.
pub fn policy(seed: u64, shape: Shape) -> Policy {
    load(files(seed, shape))
}

/// Random requests, in which each attribute is absent, single or a bag, perhaps with duplicates.
pub fn requests(seed: u64, count: usize) -> Vec<Request> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut request = || {
        let mut request = Request::default();
        for field in FIELDS {
            for _ in 0..[0, 1, 1, 1, 1, 2, 2, 3][rng.random_range(0..8)] {
                let text = field.values[rng.random_range(0..field.values.len())];
                let mut attribute = Attribute::designator(
                    AttributeName::new(field.category, field.id),
                    field.data_type.clone(),
                );
                attribute.issuer = (field.id == ROLE.id && rng.random_bool(0.4)).then(|| ISSUER.into());
                request.add(&attribute, Value::parse(&field.data_type, text).expect("a listed value"));
            }
        }
        request
    };
    (0..count).map(|_| request()).collect()
}

fn element(name: &str, attributes: &str, content: &str) -> String {
    format!("<{name}{attributes}>{content}</{name}>\n")
}

struct Writer {
    rng: ChaCha8Rng,
    shape: Shape,
    elements: usize,
    /// How many variables the current policy has defined so far.
    variables: usize,
    /// The depth of each policy that can be referred to.
    shared: Vec<usize>,
}

impl Writer {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())].clone()
    }

    fn repeat(&mut self, counts: &[usize], mut part: impl FnMut(&mut Self) -> String) -> String {
        (0..self.pick(counts)).map(|_| part(self)).collect()
    }

    fn is_v3(&self) -> bool {
        self.shape.dialect == Dialect::V3
    }

    fn fresh_id(&mut self) -> String {
        self.elements += 1;
        format!("e{}", self.elements)
    }

    fn group(&mut self, depth: usize, id: &str) -> String {
        let (level, name, combines) = if depth == 0 {
            (Level::Policy, "Policy", "Rule")
        } else {
            (Level::PolicySet, "PolicySet", "Policy")
        };
        let algorithms =
            [Dialect::V2, self.shape.dialect].map(|dialect| Algorithm::choices(level, dialect)).concat();
        let algorithm = self.pick(&algorithms).uri(level);
        let namespace = if self.is_v3() { "3.0:core:schema:wd-17" } else { "2.0:policy:schema:os" };
        let attributes = format!(
            r#" xmlns="urn:oasis:names:tc:xacml:{namespace}" {name}Id="{id}" Version="1.0" {combines}CombiningAlgId="{algorithm}""#
        );
        let mut content = self.target(&[0, 0, 1]);
        if depth == 0 && self.shape.conditions {
            content += &self.repeat(&[0, 0, 1, 2], |writer| {
                let definition = element(
                    "VariableDefinition",
                    &format!(r#" VariableId="v{}""#, writer.variables),
                    &writer.boolean(1),
                );
                writer.variables += 1;
                definition
            });
        }
        for _ in 0..self.rng.random_range(1..=self.shape.width) {
            content += &if depth == 0 { self.rule() } else { self.member(depth) };
        }
        content += &self.directives();
        self.variables = 0;
        element(name, &attributes, &content)
    }

    fn member(&mut self, depth: usize) -> String {
        if !self.shared.is_empty() && self.rng.random_bool(0.35) {
            let shared = self.pick(&self.shared.clone());
            return format!(
                "<{0}>shared-{shared}</{0}>\n",
                if shared == 0 { "PolicyIdReference" } else { "PolicySetIdReference" }
            );
        }
        let (depth, id) = (self.rng.random_range(0..depth), self.fresh_id());
        self.group(depth, &id)
    }

    fn rule(&mut self) -> String {
        let attributes = format!(
            r#" RuleId="{}" Effect="{}""#,
            self.fresh_id(),
            self.pick(&[Effect::Permit, Effect::Deny])
        );
        let mut content = self.target(&[0, 1, 1, 2, 2]);
        if self.shape.conditions && self.rng.random_bool(0.45) {
            content += &element("Condition", "", &self.boolean(2));
        }
        if self.is_v3() {
            content += &self.directives();
        }
        element("Rule", &attributes, &content)
    }

    fn target(&mut self, any_ofs: &[usize]) -> String {
        let count = self.pick(any_ofs);
        let mut sections = rand::seq::index::sample(&mut self.rng, FIELDS.len(), count).into_vec();
        sections.sort();
        let content = sections.into_iter().map(|section| {
            let field = FIELDS[section];
            let (any_of, all_of) = if self.is_v3() {
                ("AnyOf".to_owned(), "AllOf")
            } else {
                (format!("{}s", field.section), field.section)
            };
            let one_match = |writer: &mut Self| {
                let field =
                    if writer.is_v3() && writer.rng.random_bool(0.3) { writer.pick(&FIELDS) } else { field };
                writer.one_match(field)
            };
            let (all_ofs, matches) =
                if self.shape.wide { ([1, 2, 16, 19], [2, 3, 3, 4]) } else { ([1, 1, 2, 3], [1, 1, 1, 2]) };
            let all_of = |writer: &mut Self| element(all_of, "", &writer.repeat(&matches, one_match));
            element(&any_of, "", &self.repeat(&all_ofs, all_of))
        });
        element("Target", "", &content.collect::<String>())
    }

    fn one_match(&mut self, field: &Field) -> String {
        let name = format!("{}Match", if self.is_v3() { "" } else { field.section });
        let function = self.predicate(field);
        element(
            &name,
            &format!(r#" MatchId="{}""#, self.id(&function)),
            &(self.value(field) + &self.designator(field)),
        )
    }

    /// The name of a test of two values of the field's type.
    fn predicate(&mut self, field: &Field) -> String {
        let name = match self.rng.random_range(0..10) {
            0 if field.data_type == DataType::String => "regexp-match",
            1 if field.data_type == DataType::String && self.is_v3() => {
                self.pick(&["starts-with", "equal-ignore-case"])
            }
            0..=2 => self.pick(&ORDERS),
            _ => "equal",
        };
        format!("{}-{name}", field.data_type)
    }

    fn id(&self, function: &str) -> String {
        Function::by_name(function, self.shape.dialect)
            .expect("a standard function")
            .id(self.shape.dialect)
            .to_owned()
    }

    fn apply(&self, function: &str, arguments: &[String]) -> String {
        element("Apply", &format!(r#" FunctionId="{}""#, self.id(function)), &arguments.concat())
    }

    fn function(&self, name: &str) -> String {
        format!(r#"<Function FunctionId="{}"/>"#, self.id(name))
    }

    fn value(&mut self, field: &Field) -> String {
        let text = self.pick(&field.values[..field.values.len() - 1]);
        element("AttributeValue", &format!(r#" DataType="{}""#, field.data_type.uri()), text)
    }

    fn designator(&mut self, field: &Field) -> String {
        let name = if self.is_v3() {
            format!(r#"AttributeDesignator Category="{}""#, field.category)
        } else {
            format!("{}AttributeDesignator", field.section)
        };
        let issuer = if field.id == ROLE.id && self.rng.random_bool(0.1) {
            format!(r#" Issuer="{ISSUER}""#)
        } else {
            String::new()
        };
        let required = self.rng.random_bool(0.25);
        format!(
            r#"<{name} AttributeId="{}" DataType="{}"{issuer} MustBePresent="{required}"/>"#,
            field.id,
            field.data_type.uri()
        )
    }

    /// Another field of the same type, or the same one.
    fn rival(&mut self, field: &'static Field) -> &'static Field {
        if field.data_type == DataType::String { self.pick(&[&ROLE, &OWNER]) } else { field }
    }

    /// A bag that depends on the request.
    fn read_bag(&mut self, field: &'static Field) -> String {
        let bag = self.designator(field);
        match self.rng.random_range(0..10) {
            0 if field.data_type == DataType::String => {
                self.apply("map", &[self.function("string-normalize-to-lower-case"), bag])
            }
            1 => {
                let other = self.constant_bag(field);
                self.apply(&format!("{}-intersection", field.data_type), &[bag, other])
            }
            _ => bag,
        }
    }

    fn constant_bag(&mut self, field: &'static Field) -> String {
        let values = self.repeat(&[0, 1, 2, 2, 2, 3], |writer| writer.value(field));
        self.apply(&format!("{}-bag", field.data_type), &[values])
    }

    /// A single value that depends on the request, and may fail.
    fn read_one(&mut self, field: &'static Field) -> String {
        let (bag, constant) = (self.designator(field), self.value(field));
        let one = self.apply(&format!("{}-one-and-only", field.data_type), &[bag]);
        match (self.rng.random_range(0..8), &field.data_type) {
            (0, DataType::String) => self.apply("string-normalize-to-lower-case", &[one]),
            (0, _) => self.apply("integer-divide", &[constant, one]),
            (1, DataType::Integer) => self.apply("integer-add", &[one, constant]),
            (2, DataType::Integer) => {
                let bag = self.designator(&ROLE);
                self.apply("string-bag-size", &[bag])
            }
            _ => one,
        }
    }

    fn boolean(&mut self, depth: usize) -> String {
        let operands = |writer: &mut Self| writer.repeat(&[1, 2, 2, 3], |writer| writer.boolean(depth - 1));
        let (name, arguments) = match self.rng.random_range(0..if depth == 0 { 4 } else { 9 }) {
            0 if self.variables > 0 => {
                return format!(
                    r#"<VariableReference VariableId="v{}"/>"#,
                    self.rng.random_range(0..self.variables)
                );
            }
            0..=3 => return self.comparison(),
            4 => ("not", self.boolean(depth - 1)),
            5 => ("n-of", self.value(&LEVEL) + &operands(self)),
            _ => (self.pick(&["and", "or"]), operands(self)),
        };
        self.apply(name, &[arguments])
    }

    fn comparison(&mut self) -> String {
        let field = self.pick(&FIELDS);
        let (kind, rival) = (self.rng.random_range(0..6), self.rival(field));
        let (first_is_bag, second_is_bag) =
            [(false, false), (false, false), (false, true), (false, true), (true, true), (true, true)][kind];
        let (first_varies, second_varies) =
            self.pick(&[(true, false), (true, false), (false, true), (false, true), (true, true)]);
        let mut operand = |field, is_bag, varies| match (is_bag, varies) {
            (true, true) => self.read_bag(field),
            (true, false) => self.constant_bag(field),
            (false, true) => self.read_one(field),
            (false, false) => self.value(field),
        };
        let arguments =
            operand(field, first_is_bag, first_varies) + &operand(rival, second_is_bag, second_varies);
        let (predicate, data_type) = (self.predicate(field), &field.data_type);
        let (name, predicate) = match kind {
            0 | 1 => (predicate, String::new()),
            2 => (format!("{data_type}-is-in"), String::new()),
            3 => (self.pick(&["any-of", "all-of"]).to_owned(), self.function(&predicate)),
            4 => (
                format!("{data_type}-{}", self.pick(&["at-least-one-member-of", "subset", "set-equals"])),
                String::new(),
            ),
            _ => (
                self.pick(&["any-of-any", "all-of-any", "any-of-all", "all-of-all"]).to_owned(),
                self.function(&predicate),
            ),
        };
        self.apply(&name, &[predicate, arguments])
    }

    fn directives(&mut self) -> String {
        let kinds = [("Obligation", "FulfillOn"), ("Advice", "AppliesTo")];
        let (kinds, suffix) = if self.is_v3() { (&kinds[..], "Expression") } else { (&kinds[..1], "") };
        let lists = kinds.iter().map(|(kind, applies)| {
            let list =
                self.repeat(if self.shape.directives { &[0, 0, 0, 0, 1, 2] } else { &[0] }, |writer| {
                    let id = if writer.rng.random() {
                        writer.fresh_id()
                    } else {
                        writer.pick(&["log", "warn"]).to_owned()
                    };
                    let attributes = format!(
                        r#" {kind}Id="{id}" {applies}="{}""#,
                        writer.pick(&[Effect::Permit, Effect::Deny])
                    );
                    element(
                        &format!("{kind}{suffix}"),
                        &attributes,
                        &writer.repeat(&[0, 1, 1, 2], Self::assignment),
                    )
                });
            if list.is_empty() { list } else { element(&format!("{kind}{suffix}s"), "", &list) }
        });
        lists.collect()
    }

    fn assignment(&mut self) -> String {
        let (id, field) =
            (format!(r#" AttributeId="{}""#, self.pick(&["who", "why"])), self.pick(&[&ROLE, &OWNER]));
        if !self.is_v3() {
            return element(
                "AttributeAssignment",
                &format!(r#"{id} DataType="{}""#, field.data_type.uri()),
                self.pick(&["a", "b"]),
            );
        }
        let expr = match self.rng.random_range(0..8) {
            0 | 1 => self.designator(field),
            2 => self.read_one(field),
            3 if self.shape.conditions => self.boolean(0),
            _ => self.value(field),
        };
        element("AttributeAssignmentExpression", &id, &expr)
    }
}
