//! The single edits that bear on the failing tests, each with the tests that fail after it.

use crsr_mutate::{Mutants, Options};
use crsr_xacml::Result;
use crsr_xacml::edit::{Change, Edit, ExprAt};
use crsr_xacml::function::Type;
use crsr_xacml::model::{Effect, Level, NodeId};
use itertools::Itertools;

use super::hole::{Hole, Place};
use super::learn::{Clause, Demand, Learner};
use super::pool::{Known, Pool};
use super::trial::Trial;
use super::{directive, spread, tweak};
use crate::rows::{Rows, complement};

/// The most holes of one node, since each probe copies its target.
const MAX_HOLES_IN_NODE: usize = 256;
/// The most holes that are filled with one test, and with several.
const MAX_FILLED: usize = 2048;
const MAX_LEARNT: usize = 48;
/// The most tests kept for one hole, of those that do equally well.
const MAX_TIES: usize = 8;
/// The most children of one group that are moved past each other, or that get a new rule before them.
const MAX_RIVALS: usize = 8;

/// One edit that might be part of a patch.
#[derive(Clone)]
pub(super) struct Candidate {
    /// The element that it blames.
    pub node: NodeId,
    pub edits: Vec<Edit>,
    /// Roughly how many parts of the policy it writes or removes.
    pub size: usize,
    pub change: String,
    /// The tests that fail after it, once it has been tried.
    pub failing: Rows,
    /// How much access it gives, which is estimated only for the best.
    pub gained: usize,
}

impl Candidate {
    pub fn new(node: NodeId, edits: Vec<Edit>, size: usize, change: String) -> Self {
        Self { node, edits, size, change, failing: Rows::new(), gained: 0 }
    }
}

/// Looks for candidates in one policy.
pub(super) struct Finder<'a, 't> {
    pub trial: &'a mut Trial<'t>,
    pub pool: &'a Pool,
    /// Whether only an edit after which no test fails is wanted.
    pub must_fix_all: bool,
    pub max_size: usize,
}

impl Finder<'_, '_> {
    /// Changes to what is there come before additions, which settles ties.
    pub fn candidates(&mut self) -> Result<Vec<Candidate>> {
        let policy = self.trial.policy();
        let mutants =
            Mutants::generate(policy, &Options { operators: tweak::operators(), ..Options::default() })?;
        let mutants = self
            .trial
            .promising(mutants.iter().collect(), self.must_fix_all, |mutant| vec![mutant.edits()])?;
        let mut found: Vec<_> = mutants.iter().map(|mutant| tweak::of_mutant(policy, mutant)).collect();

        let (rivals, mut holes) = (self.rivals()?, self.holes()?);
        let mut tweaks = self.tweaks(&holes);
        tweaks.extend(rivals.iter().flat_map(|(id, positions)| tweak::moves(policy, *id, positions)));
        tweaks.extend(self.directives()?);
        let flipped = "every effect is flipped".to_owned();
        tweaks.push(Candidate::new(
            NodeId::ROOT,
            vec![Edit::FlipAllEffects],
            policy.rules().count().clamp(2, 3),
            flipped,
        ));
        found.extend(self.trial.promising(tweaks, self.must_fix_all, |tweak| vec![tweak.edits.clone()])?);

        holes.extend(self.new_rules(&rivals)?);
        found.extend(self.fillings(holes)?);
        found.retain(|candidate| candidate.size <= self.max_size);
        let failing =
            self.trial.failing_after(&found.iter().map(|candidate| &candidate.edits[..]).collect_vec())?;
        let tried =
            found.into_iter().zip(failing).map(|(candidate, failing)| Candidate { failing, ..candidate });
        Ok(tried.filter(|candidate| !self.must_fix_all || candidate.failing.is_clear()).collect())
    }

    fn promising(&mut self, mut holes: Vec<Hole>) -> Result<Vec<Hole>> {
        let policy = self.trial.policy();
        holes.retain(|hole| !policy.node(hole.node).span.is_none());
        self.trial.promising(holes, self.must_fix_all, |hole| hole.probes(policy))
    }

    fn holes(&mut self) -> Result<Vec<Hole>> {
        let nodes = self.trial.policy().nodes();
        self.promising(nodes.flat_map(|(id, node)| Hole::all_in(id, node).take(MAX_HOLES_IN_NODE)).collect())
    }

    fn tweaks(&self, holes: &[Hole]) -> Vec<Candidate> {
        let (policy, values) = (self.trial.policy(), &self.pool.values);
        let mut tweaks = Vec::new();
        for Hole { node: id, place } in holes {
            match place {
                Place::Match(at) => tweaks.extend(tweak::of_match(*id, policy.node(*id), *at, values)),
                Place::Alternative(at) => tweaks.extend(tweak::regroupings(*id, policy.node(*id), *at)),
                Place::Expr(at) => tweaks.extend(tweak::of_expr(*id, policy.node(*id), at, values)),
                _ => {}
            }
        }
        for (id, node) in policy.nodes() {
            let variables = (0..).zip(node.group().into_iter().flat_map(|group| &group.variables));
            for (index, _) in variables.filter(|(_, variable)| variable.expr().result_type() != Type::BOOLEAN)
            {
                tweaks.extend(tweak::of_expr(
                    id,
                    node,
                    &ExprAt { variable: Some(index), path: <_>::default() },
                    values,
                ));
            }
        }
        tweaks
    }

    /// Each group that a failing test enters, with the positions of its children that apply to one.
    fn rivals(&mut self) -> Result<Vec<(NodeId, Vec<u32>)>> {
        let Trial { wiring, circuit, .. } = &mut *self.trial;
        let of_node = |(id, _)| {
            [circuit.all(&[wiring.reached(id), wiring.target(id).maybe]), wiring.verdict(id).applies(circuit)]
        };
        let wires = wiring.policy().nodes().flat_map(of_node).collect_vec();
        let rows = self.trial.on_tests(&wires)?;
        let groups =
            self.trial.policy().nodes().filter(|(_, node)| node.group().is_some() && !node.span.is_none());
        let rivals = groups.filter_map(|(id, node)| {
            let entering = &rows[id.index() * 2] & &self.trial.failing;
            let applying = (0..)
                .zip(node.children())
                .filter(|(_, child)| !rows[child.node.index() * 2 + 1].is_disjoint(&entering));
            let positions = applying.map(|(position, _)| position).collect_vec();
            (!entering.is_clear()).then(|| (id, spread(positions.into_iter(), MAX_RIVALS).collect()))
        });
        Ok(rivals.collect())
    }

    /// The first and the last failing test: with two faults, they are often of one each.
    fn seeds(&self, failing: &Rows) -> Vec<usize> {
        failing
            .minimum()
            .into_iter()
            .chain(failing.maximum().filter(|_| !self.must_fix_all))
            .dedup()
            .collect()
    }

    /// An obligation or advice that a test misses, put on each element that could return it.
    fn directives(&mut self) -> Result<Vec<Candidate>> {
        let (trial, mut found) = (&*self.trial, Vec::new());
        for row in self.seeds(&trial.failing) {
            let case = trial.tests.cases[row];
            let Some((effect, missing)) = directive::missing(case, &trial.pdp.decide(&case.request)) else {
                continue;
            };
            let forms = missing
                .iter()
                .flat_map(|wanted| directive::forms(trial, &self.pool.values, case, wanted, effect))
                .collect_vec();
            let wires = trial
                .policy()
                .nodes()
                .filter(|_| !forms.is_empty())
                .map(|(id, _)| trial.wiring.decides(id, effect));
            let deciding = trial
                .policy()
                .nodes()
                .zip(trial.on_tests(&wires.collect_vec())?)
                .filter(|(_, rows)| rows.contains(row));
            for ((id, node), _) in deciding.take(MAX_LEARNT) {
                found.extend(forms.iter().filter(|form| directive::can_hold(node, form)).map(|form| {
                    let change = format!("the {} {} is added for {effect}", form.kind, form.id);
                    Candidate::new(
                        id,
                        vec![Edit::Node(id, Change::AddDirective(Box::new(form.clone())))],
                        1,
                        change,
                    )
                }));
            }
        }
        Ok(found)
    }

    /// A new rule goes last, or just before one that applies to a failing test. It has the obligations
    /// and advice that such a test would still miss.
    fn new_rules(&mut self, rivals: &[(NodeId, Vec<u32>)]) -> Result<Vec<Hole>> {
        let (trial, mut holes) = (&*self.trial, Vec::new());
        let policy = trial.policy();
        let holds_rules =
            |id: NodeId| policy.node(id).group().is_some_and(|group| group.level == Level::Policy);
        for (id, positions) in rivals.iter().filter(|(id, _)| holds_rules(*id) && self.max_size >= 3) {
            let positions = positions.iter().copied().chain([policy.node(*id).children().len() as u32]);
            for (position, effect) in positions.rev().cartesian_product([Effect::Permit, Effect::Deny]) {
                let hole = |directives| Hole { node: *id, place: Place::Rule(position, effect, directives) };
                holes.push(hole(Vec::new()));
                let Some((always, row)) = hole(Vec::new()).probes(policy).pop().zip(trial.failing.minimum())
                else {
                    continue;
                };
                let case = trial.tests.cases[row];
                let missing = directive::missing(case, &trial.pdp.decide_edited(&always, &case.request));
                let missing = missing
                    .filter(|(wanted, _)| *wanted == effect)
                    .map(|(_, missing)| missing)
                    .unwrap_or_default();
                let forms = missing
                    .iter()
                    .map(|wanted| directive::forms(trial, &self.pool.values, case, wanted, effect));
                let is_current = policy.node(*id).dialect == crsr_xacml::model::Dialect::V3;
                holes.extend(
                    forms
                        .multi_cartesian_product()
                        .filter(|all| is_current && !all.is_empty())
                        .take(4)
                        .map(hole),
                );
            }
        }
        self.promising(holes)
    }

    fn fillings(&mut self, mut holes: Vec<Hole>) -> Result<Vec<Candidate>> {
        let policy = self.trial.policy();
        let least_size =
            |hole: &Hole| if hole.is_wide() { hole.size(policy.node(hole.node), &[]) } else { 1 };
        holes.retain(|hole| least_size(hole) <= self.max_size);
        // A new rule is the last resort, so it is never crowded out.
        holes.sort_by_cached_key(|hole| (!matches!(hole.place, Place::Rule(..)), least_size(hole)));
        holes.truncate(MAX_FILLED);
        let probes = holes.iter().flat_map(|hole| hole.probes(policy)).collect_vec();
        let probed = self.trial.failing_after(&probes.iter().map(|edits| &edits[..]).collect_vec())?;
        let demands = probed.into_iter().tuples().map(Demand::new);
        let most = if self.must_fix_all { 0 } else { self.trial.failing.count_ones(..) - 1 };
        let mut open = holes
            .iter()
            .zip(demands)
            .map(|(hole, demand)| (demand.hopeless().count_ones(..), hole, demand))
            .collect_vec();
        open.retain(|(hopeless, ..)| *hopeless <= most);

        let mut found = Vec::new();
        for (_, hole, demand) in &open {
            let size = |known: &&Known| hole.size(policy.node(hole.node), &[vec![&known.test]]);
            let best =
                demand.best_tests(self.fitting(hole), most).into_iter().sorted_by_key(size).take(MAX_TIES);
            found.extend(best.filter_map(|known| self.filled(hole, &[Clause::of(known)], None)));
        }
        open.retain(|(_, hole, _)| hole.is_wide() && self.max_size >= 2);
        let is_alternative = |hole: &Hole| matches!(hole.place, Place::Alternative(_));
        open.sort_by_cached_key(|(hopeless, hole, _)| {
            (*hopeless, if is_alternative(hole) { 3 } else { least_size(hole) })
        });
        open.iter().take(MAX_LEARNT).for_each(|(_, hole, demand)| found.extend(self.learnt(hole, demand)));
        found.sort_by_key(|(is_addition, _)| *is_addition);
        Ok(found.into_iter().map(|(_, candidate)| candidate).collect())
    }

    /// The pool's tests that can be written in `hole`.
    fn fitting(&self, hole: &Hole) -> impl Iterator<Item = &Known> {
        let policy = self.trial.policy();
        let parent =
            policy.uses()[hole.node.index()].first().filter(|_| policy.node(hole.node).rule().is_some());
        let (within, is_in_target) =
            (policy.node(parent.map_or(hole.node, |(parent, _)| *parent)), hole.is_in_target());
        let defined = match &hole.place {
            Place::Expr(at) | Place::Operand(at, _) => {
                at.variable.zip(within.group()).map(|(index, group)| &group.variables[index as usize].id)
            }
            _ => None,
        };
        self.pool.tests.iter().filter(move |known| {
            (!is_in_target || known.test.as_match.is_some()) && known.fits(within, defined)
        })
    }

    /// Formulas for `hole`: of Matches alone, and of any tests; for all the failing requests, and for one.
    fn learnt(&self, hole: &Hole, demand: &Demand) -> Vec<(bool, Candidate)> {
        let all = self.fitting(hole).collect_vec();
        let matches = all.iter().copied().filter(|known| known.test.as_match.is_some()).collect_vec();
        let mut fixable = self.trial.failing.clone();
        fixable.difference_with(&demand.hopeless());
        let passing = complement(&self.trial.failing);
        let mut kept = vec![&passing | &fixable];
        for seed in
            self.seeds(&fixable).into_iter().filter(|_| !self.must_fix_all && fixable.count_ones(..) > 1)
        {
            kept.push(passing.clone());
            kept.last_mut().into_iter().for_each(|rows| rows.insert(seed));
        }
        let mut found = Vec::new();
        for (tests, kept) in
            [&matches, &all].into_iter().dedup_by(|a, b| a.len() == b.len()).cartesian_product(&kept)
        {
            let learner = Learner::new(demand, tests, kept);
            let formula = learner.formula();
            let plain = self.filled(hole, &formula, None);
            if matches!(hole.place, Place::Target | Place::Rule(..)) {
                found.extend(self.filled(
                    hole,
                    &learner.narrowed(formula),
                    plain.as_ref().map(|(_, plain)| plain.size),
                ));
            }
            found.extend(plain);
        }
        found.into_iter().unique_by(|(_, candidate)| candidate.change.clone()).collect()
    }

    /// The candidate that puts `formula` in `hole`, and whether it adds to the policy without changing it.
    fn filled(&self, hole: &Hole, formula: &[Clause<'_>], size: Option<usize>) -> Option<(bool, Candidate)> {
        let (policy, node) = (self.trial.policy(), self.trial.policy().node(hole.node));
        let filling =
            formula.iter().map(|clause| clause.tests.iter().map(|known| &known.test).collect()).collect_vec();
        let edit = hole
            .fill(policy, &filling)
            .filter(|_| !filling.is_empty() || matches!(hole.place, Place::Rule(..)))?;
        let size = size.unwrap_or_else(|| hole.size(node, &filling));
        let is_addition = !matches!(hole.place, Place::Match(_) | Place::Expr(_) | Place::Target);
        Some((is_addition, Candidate::new(hole.node, vec![edit], size, hole.describe(node, &filling))))
    }
}
