//! Small edits that undo a mutation, where no mutation operator is sure to: each operator tries one
//! other value or function, and a repair must try them all.

use crsr_mutate::{Family, Mutant, Operator};
use crsr_xacml::edit::{Change, Edit, ExprAt, Piece};
use crsr_xacml::function::{Function, Operation, Type};
use crsr_xacml::model::{AllOf, AttributeUse, Dialect, Expr, ExprKind, Match, MatchAt, Node, NodeId};
use crsr_xacml::{DataType, Policy, Span, Value};
use itertools::Itertools;

use super::candidate::Candidate;
use super::pool::{Values, call, is_connective, is_quantity};

/// The most values, or attributes, tried in the place of one.
const MAX_TRIED: usize = 64;

/// The operators whose mutants are tried as they are. The others add nothing that an author would keep.
pub(super) fn operators() -> Vec<Operator> {
    use Operator::{Anr, Clc, Rpt};
    let is_useful =
        |operator: &Operator| operator.family() != Family::Crsr && ![Anr, Clc, Rpt].contains(operator);
    Operator::ALL.iter().copied().filter(is_useful).collect()
}

/// A mutant as a repair. One that throws much away is large.
pub(super) fn of_mutant(policy: &Policy, mutant: &Mutant) -> Candidate {
    use Operator as Op;
    let node = policy.node(mutant.node);
    let size = match mutant.operator {
        Op::Pstt | Op::Ptt | Op::Rtt => node.target.matches().count().min(3),
        Op::Rct | Op::Rer | Op::Ral => 2,
        // Removing an element says the same as making it false, and more plainly.
        Op::Rep | Op::Rcf | Op::Rtf => 3,
        Op::Pstf | Op::Ptf => 4,
        _ => 1,
    };
    Candidate::new(mutant.node, mutant.edits().to_vec(), size, mutant.change(policy))
}

/// The functions of `dialect` that an author could have meant by `function`.
fn other_functions(function: &Function, dialect: Dialect) -> impl Iterator<Item = Function> {
    let is_test = function.signature().result == Type::BOOLEAN && !function.signature().parameters.is_empty();
    let orders_names = |other: &Function| {
        let compared = other.signature().parameters.first().and_then(Type::data_type);
        matches!(other.operation(), Operation::Order(_)) && !compared.is_some_and(is_quantity)
    };
    let is_alike = move |other: &&Function| {
        other.signature() == function.signature()
            && *other != function
            && other.since() <= dialect
            && (is_test || function.signature().rest.is_some() || function.signature().parameters.len() != 1)
            && (!orders_names(other) || orders_names(function))
    };
    Function::standard(dialect).filter(is_alike).cloned()
}

/// Other attributes of the same type, those with the same id first, and itself with MustBePresent flipped.
fn other_uses(used: &AttributeUse, values: &Values) -> Vec<AttributeUse> {
    let own = &used.attribute;
    let others = values.keys().filter(|other| other.data_type == own.data_type && *other != own);
    let others = others.sorted_by_key(|other| other.name.id() != own.name.id()).take(MAX_TRIED);
    let flipped = AttributeUse { must_be_present: !used.must_be_present, ..used.clone() };
    others.map(|attribute| AttributeUse { attribute: attribute.clone(), ..*used }).chain([flipped]).collect()
}

/// A Match with another function or attribute. Its other values are in the pool.
pub(super) fn of_match(id: NodeId, node: &Node, at: MatchAt, values: &Values) -> Vec<Candidate> {
    let old = node.target.at(at);
    let functions = other_functions(&old.function, node.dialect)
        .filter(|function| function.check_match(&old.value, &old.attribute.attribute.data_type).is_ok())
        .map(|function| Match { function, ..old.clone() });
    // Before XACML 3.0 a Match cannot leave its section.
    let stays = |used: &AttributeUse| {
        let target = crsr_xacml::model::Target::new([vec![vec![
            old.clone(),
            Match { attribute: used.clone(), ..old.clone() },
        ]]]);
        crsr_xacml::fragment::Writer::new(node.dialect, "").can_write(&target)
    };
    let attributes = other_uses(&old.attribute, values)
        .into_iter()
        .filter(stays)
        .map(|attribute| Match { attribute, ..old.clone() });
    let candidate = |new: Match| {
        let text = if new.attribute.attribute == old.attribute.attribute && new.function == old.function {
            format!("MustBePresent becomes {} in {old}", new.attribute.must_be_present)
        } else {
            format!("{old} becomes {new}")
        };
        // A pattern in the place of a name lets in values that nobody has thought of.
        let loosens = old.function.operation() == Operation::Equal
            && new.function != old.function
            && old.value.as_text().is_some();
        Candidate::new(
            id,
            vec![Edit::Node(id, Change::ReplaceMatch(at, Box::new(new)))],
            1 + usize::from(loosens),
            text,
        )
    };
    functions.chain(attributes).map(candidate).collect()
}

/// The Matches of one AnyOf, as alternatives of so many each.
pub(super) fn regroupings(id: NodeId, node: &Node, at: usize) -> Vec<Candidate> {
    let all_ofs = &node.target.any_ofs[at].all_ofs;
    let matches = all_ofs.iter().flat_map(|all_of| &all_of.matches).cloned().collect_vec();
    let regrouped = |each: usize| {
        let mut target = node.target.clone();
        target.any_ofs[at].all_ofs =
            matches.chunks(each).map(|chunk| AllOf { matches: chunk.to_vec(), span: Span::NONE }).collect();
        let text = format!("{} Matches become alternatives of {each} each", matches.len());
        Candidate::new(id, vec![Edit::Node(id, Change::SetTarget(Box::new(target)))], 1, text)
    };
    (2..matches.len().min(MAX_TRIED / 8))
        .filter(|each| matches.len().is_multiple_of(*each))
        .map(regrouped)
        .collect()
}

/// The expression at `at` negated and, unless it joins others, with any one of its parts changed.
pub(super) fn of_expr(id: NodeId, node: &Node, at: &ExprAt, values: &Values) -> Vec<Candidate> {
    let Some(old) = at.find(node) else { return Vec::new() };
    let mut attributes = old.attributes();
    if attributes.is_empty() {
        attributes.extend(values.keys().cloned());
    }
    let constants = |data_type: &DataType| {
        let known = attributes.iter().filter_map(|attribute| values.get(attribute)).flatten();
        known.filter(|value| value.data_type() == *data_type).unique().take(MAX_TRIED).cloned().collect()
    };
    let mut variants = Vec::from_iter(call("not", vec![old.clone()], node.dialect));
    if !is_connective(old) {
        variants.extend(Variants { constants: &constants, values, dialect: node.dialect }.of(old));
    }
    let candidate = |new: Expr| {
        let text = format!("{old} becomes {new}");
        Candidate::new(id, vec![Edit::Node(id, Change::ReplaceExpr(at.clone(), Box::new(new)))], 1, text)
    };
    variants.into_iter().map(candidate).collect()
}

struct Variants<'a> {
    constants: &'a dyn Fn(&DataType) -> Vec<Value>,
    values: &'a Values,
    dialect: Dialect,
}

impl Variants<'_> {
    /// Each well-typed expression that differs from `expr` in one part, or has one more operand.
    fn of(&self, expr: &Expr) -> Vec<Expr> {
        let constants = |data_type: &DataType| (self.constants)(data_type).into_iter().map(Expr::from);
        match &expr.kind {
            ExprKind::Value(value) => constants(&value.data_type()).filter(|other| other != expr).collect(),
            ExprKind::Attribute(used) => other_uses(used, self.values)
                .into_iter()
                .map(|used| ExprKind::Attribute(used).into())
                .collect(),
            ExprKind::Function(function) => other_functions(function, self.dialect)
                .map(|other| ExprKind::Function(other).into())
                .collect(),
            ExprKind::Variable(_) => Vec::new(),
            ExprKind::Apply(function, arguments) => {
                let mut applications: Vec<_> = other_functions(function, self.dialect)
                    .map(|other| (other, arguments.to_vec()))
                    .collect();
                if let Some(Type::One(data_type)) = &function.signature().rest {
                    applications.extend(
                        constants(data_type)
                            .map(|more| (function.clone(), [&arguments[..], &[more]].concat())),
                    );
                }
                for (index, argument) in arguments.iter().enumerate().take(MAX_TRIED / 4) {
                    let with = |new| {
                        (function.clone(), [&arguments[..index], &[new], &arguments[index + 1..]].concat())
                    };
                    applications.extend(self.of(argument).into_iter().map(with));
                }
                applications.retain(|(function, arguments)| function.check(arguments).is_ok());
                let applied =
                    applications.into_iter().map(|(function, arguments)| Expr::apply(function, arguments));
                applied.filter(|new| new.result_type() == expr.result_type()).collect()
            }
        }
    }
}

/// For each two of the children of `id` at these positions: either moved to just past the other.
pub(super) fn moves(policy: &Policy, id: NodeId, positions: &[u32]) -> Vec<Candidate> {
    let children = policy.node(id).children();
    let end = children.len() as u32;
    let both = |(&a, &b): (&u32, &u32)| {
        [
            (b, "before", a, [0..a, b..b + 1, a..b, b + 1..end]),
            (a, "after", b, [0..a, a + 1..b + 1, a..a + 1, b + 1..end]),
        ]
    };
    let candidate = |(moved, side, other, ranges): (u32, &str, u32, [std::ops::Range<u32>; 4])| {
        let pieces = ranges.into_iter().filter(|range| !range.is_empty()).map(Piece::Keep).collect();
        let text = format!("it moves {side} {}", policy.node(children[other as usize].node));
        Candidate::new(
            children[moved as usize].node,
            vec![Edit::Node(id, Change::SetChildren(pieces))],
            1,
            text,
        )
    };
    positions
        .iter()
        .cartesian_product(positions)
        .filter(|(a, b)| a < b)
        .flat_map(both)
        .map(candidate)
        .collect()
}
