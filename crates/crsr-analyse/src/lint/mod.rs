//! The findings that need the solver: what a policy can never do, and what it does by accident.
//!
//! A finding that says "never" rests on a proof, and an example in one has been run through the PDP.
//! A question that the solver leaves open gives no finding, but is counted in one of its own.

mod conflict;
mod idle;
mod omission;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_solve::{Answer, Reason, Settings, Settled, Solver};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Node, NodeId};
use crsr_xacml::{Diagnostic, Pdp, Policy, Request, Result, Span};

/// Every finding, in order of place. Refuses a policy with a broken reference.
pub fn lint(policy: &Policy, settings: &Settings) -> Result<Vec<Diagnostic>> {
    policy.require_whole()?;
    let mut circuit = Circuit::default();
    let wiring = Wiring::new(&mut circuit, policy);
    let mut linter = Linter {
        policy,
        wiring: &wiring,
        scopes: scopes(&mut circuit, &wiring),
        circuit,
        solver: Solver::new(&[policy], settings),
        hints: crsr_mutate::requests::satisfying(policy),
        settings,
        pdp: Pdp::new(policy),
        is_idle: vec![false; policy.nodes().len()],
        undecided: Vec::new(),
        findings: Vec::new(),
    };
    linter.idle_elements();
    linter.idle_directives();
    linter.conflicts();
    linter.omissions();
    linter.own_up();
    linter.findings.sort_by(|a, b| (a.place(), a.code()).cmp(&(b.place(), b.code())));
    Ok(linter.findings)
}

/// For each node, where all the targets above it match.
fn scopes(circuit: &mut Circuit, wiring: &Wiring) -> Vec<Lit> {
    let policy = wiring.policy();
    let mut scopes = vec![Lit::FALSE; policy.nodes().len()];
    let mut parents_left: Vec<usize> = policy.uses().iter().map(|uses| uses.len()).collect();
    scopes[NodeId::ROOT.index()] = Lit::TRUE;
    let mut ready = vec![NodeId::ROOT];
    while let Some(parent) = ready.pop() {
        let inside = circuit.and(scopes[parent.index()], wiring.target(parent).surely);
        for child in policy.node(parent).children().iter().map(|child| child.node) {
            scopes[child.index()] = circuit.or(scopes[child.index()], inside);
            parents_left[child.index()] -= 1;
            ready.extend((parents_left[child.index()] == 0).then_some(child));
        }
    }
    scopes
}

/// Whether it is a rule that applies to everything: the default that ends a policy.
fn is_catch_all(node: &Node) -> bool {
    node.target.any_ofs.is_empty() && node.rule().is_some_and(|rule| rule.condition.is_none())
}

struct Linter<'a> {
    policy: &'a Policy,
    wiring: &'a Wiring,
    circuit: Circuit,
    scopes: Vec<Lit>,
    solver: Solver,
    /// Requests made from the rules, which answer most questions without a search.
    hints: Vec<Request>,
    settings: &'a Settings,
    pdp: Pdp,
    /// For each node, whether a finding already says that it does nothing.
    is_idle: Vec<bool>,
    undecided: Vec<Reason>,
    findings: Vec<Diagnostic>,
}

impl Linter<'_> {
    fn solve(&mut self, goals: &[Lit]) -> Answer {
        let goal = self.circuit.all(goals);
        let answer = self.solver.solve(&self.circuit, goal);
        if let Answer::Undecided(reason) = &answer {
            self.undecided.push(reason.clone());
        }
        answer
    }

    fn is_impossible(&mut self, goals: &[Lit]) -> bool {
        self.solve(goals) == Answer::Impossible
    }

    fn settle(&mut self, goals: &[Lit], is_hinted: bool) -> Settled {
        let hints = if is_hinted && !goals.is_empty() { &self.hints[..] } else { &[] };
        let settled = self.solver.settle(&mut self.circuit, goals, hints);
        for answer in &settled.answers {
            if let Answer::Undecided(reason) = answer {
                self.undecided.push(reason.clone());
            }
        }
        settled
    }

    /// The questions that no request answers, found for all at once.
    fn impossible_among<T>(&mut self, questions: Vec<(T, Lit)>) -> Vec<T> {
        let goals: Vec<Lit> = questions.iter().map(|&(_, goal)| goal).collect();
        let answers = self.settle(&goals, true).answers;
        questions
            .into_iter()
            .zip(answers)
            .filter(|(_, answer)| *answer == Answer::Impossible)
            .map(|((about, _), _)| about)
            .collect()
    }

    fn report(&mut self, span: Span, code: &'static str, message: String, help: impl Into<String>) {
        let within = if self.settings.domain.is_empty() { "" } else { " (within the domain)" };
        self.findings
            .push(self.policy.locate(Diagnostic::warning(code, message + within).with_help(help), span));
    }

    /// A check that was not made must not look like one that passed.
    fn own_up(&mut self) {
        let Some(reason) = self.undecided.first() else { return };
        let message =
            format!("{} of the solver's checks could not be decided: {reason}", self.undecided.len());
        let help =
            "there may be findings that are not shown; raise --budget, or narrow the requests with --domain";
        self.report(self.policy.node(NodeId::ROOT).span, "undecided-check", message, help);
    }
}

/// The last line of a finding's help.
fn example(request: &Request) -> String {
    format!("\nexample: {}", crsr_solve::in_words(request))
}
