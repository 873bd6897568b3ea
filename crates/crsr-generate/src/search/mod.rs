//! A few requests that meet every goal which can be met.
//!
//! The aims, in order: each goal has a request or a proof that none exists; a request is odd only
//! if some goal needs that; no request can be dropped, and there are few.

mod cover;
mod find;
mod near;
mod pick;
mod plainness;
mod pool;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_kill::Positions;
use crsr_solve::Solver;
use crsr_xacml::logic::Logic;
use crsr_xacml::{Request, Result};
use itertools::Itertools;

pub(crate) use pick::Pick;
pub(crate) use plainness::tests;
use plainness::{Oddities, Oddness};
use pool::Pool;
use rayon::prelude::*;

use crate::Options;
use crate::name::tidied;

/// One policy's circuit, with the solver and the requests found so far.
pub(crate) struct Search<'a> {
    pub circuit: Circuit,
    pub solver: Solver,
    wiring: &'a Wiring,
    options: &'a Options,
    oddities: Oddities,
    /// All within the domain.
    pool: Pool,
}

impl<'a> Search<'a> {
    /// Starts from the requests that are made with the mutants. `circuit` holds `wiring` and no more.
    pub fn new(mut circuit: Circuit, wiring: &'a Wiring, options: &'a Options) -> Result<Self> {
        let oddities = Oddities::new(&mut circuit, wiring);
        let solver = Solver::new(&[wiring.policy()], &options.settings);
        let mut search = Self { circuit, solver, wiring, options, oddities, pool: Pool::default() };
        let requests = search.within_domain(crsr_mutate::requests::made_with(wiring.policy()));
        search.keep(requests)?;
        Ok(search)
    }

    /// The requests that the domain admits once they have the attributes that it requires.
    fn within_domain(&mut self, mut requests: Vec<Request>) -> Vec<Request> {
        let domain = &self.options.settings.domain;
        if domain.is_empty() {
            return requests;
        }
        let least = self.solver.solve(&self.circuit, Lit::TRUE).witness().unwrap_or_default();
        requests.retain_mut(|request| {
            domain.admits(request) || {
                near::complete(request, &least);
                domain.admits(request)
            }
        });
        requests
    }

    /// For each goal, the positions of the first `cap` of `requests` that meet it.
    fn meeting<'r>(
        &self,
        goals: &[Lit],
        requests: impl IntoIterator<Item = &'r Request>,
        cap: usize,
    ) -> Result<Vec<Positions>> {
        let requests = requests.into_iter().collect_vec();
        crsr_kill::meeting(&self.circuit, goals, &requests, cap, &self.options.environment)
    }

    /// The requests found so far.
    pub fn pool(&self) -> &[Request] {
        &self.pool.requests
    }

    /// Where a request gets no error and has no attribute with several values.
    pub fn plain(&mut self) -> Lit {
        self.circuit.and(!self.oddities.fails, !self.oddities.has_bag)
    }

    /// Where a request has no attribute with several values.
    pub fn single_valued(&self) -> Lit {
        !self.oddities.has_bag
    }

    /// Adds requests to `pool`, and says what is odd about each.
    fn add(&self, pool: &mut Pool, requests: Vec<Request>) -> Result<Vec<Oddness>> {
        let requests: Vec<Request> = requests.into_par_iter().map(tidied).collect();
        let lists = self.meeting(&self.oddities.wires(), &requests, usize::MAX)?;
        let oddness = (0..requests.len() as u32).map(|at| Oddness::of(&lists, at)).collect_vec();
        pool.add(requests, &oddness, self.options.settings.seed);
        Ok(oddness)
    }

    fn keep(&mut self, requests: Vec<Request>) -> Result<()> {
        let mut pool = std::mem::take(&mut self.pool);
        self.add(&mut pool, requests)?;
        self.pool = pool;
        Ok(())
    }

    /// Gives the pool a request, plain or not, for each goal that can have one.
    pub fn include(&mut self, goals: &[Lit]) -> Result<()> {
        let settled = self.solver.settle(&mut self.circuit, goals, &self.pool.requests);
        self.keep(settled.requests)
    }
}
