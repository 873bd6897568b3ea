//! The strategies that list requests without looking at what they do: `crsr`, `random`, `combinatorial`.

mod array;
mod space;

use array::{Array, Combination};
use crsr_solve::{Answer, Domain};
use crsr_xacml::response::Case;
use crsr_xacml::{Diagnostic, Request, Result};
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use space::{Bags, Space};

use crate::name::tidied;
use crate::options::too_large;
use crate::search::Search;
use crate::{MAX_REQUESTS, Options, Strategy};

const DEFAULT_RANDOM_COUNT: usize = 100;
/// The share of random requests in which one attribute is varied, and so may be absent or a bag.
const VARIED_SHARE: f64 = 0.25;
/// The most changes to a request that tops up the `crsr` strategy.
const MAX_CHANGES: usize = 3;
/// After this many draws in a row that bring no new request, the space counts as used up.
const MAX_MISSES: usize = 2_000;

/// New requests within the domain, up to a count.
struct List<'a> {
    existing: HashSet<Request>,
    requests: IndexSet<Request, RandomState>,
    domain: &'a Domain,
    count: usize,
}

impl List<'_> {
    fn is_full(&self) -> bool {
        self.requests.len() >= self.count
    }

    /// Adds a request if it is new and there is room.
    fn add(&mut self, request: Request) -> bool {
        !self.is_full() && !self.existing.contains(&request) && self.requests.insert(request)
    }

    fn admitted(&self, space: &Space, bags: &Bags) -> Option<Request> {
        space.request(bags).filter(|request| self.domain.admits(request))
    }

    fn fill(&mut self, space: &Space, mut draw: impl FnMut() -> Bags) {
        let mut misses = 0;
        while !self.is_full() && misses < MAX_MISSES {
            let is_new = self.admitted(space, &draw()).is_some_and(|request| self.add(request));
            misses = if is_new { 0 } else { misses + 1 };
        }
    }

    /// Fills the list with requests of the pool that have had a few changes.
    fn fill_near(&mut self, space: &Space, pool: &[Request], random: &mut ChaCha8Rng) {
        self.fill(space, || {
            let mut bags = space.bags(pool.choose(random).unwrap_or(&Request::default()));
            (0..random.random_range(0..=MAX_CHANGES)).for_each(|_| space.vary(&mut bags, random));
            bags
        });
    }
}

/// The requests of one of these strategies that are not among `existing`.
pub(crate) fn requests(
    search: &mut Search<'_>,
    existing: &[Case],
    options: &Options,
) -> Result<Vec<Request>> {
    let default_count = if options.strategy == Strategy::Random { DEFAULT_RANDOM_COUNT } else { usize::MAX };
    let mut list = List {
        existing: existing.iter().map(|case| tidied(case.request.clone())).collect(),
        requests: IndexSet::default(),
        domain: &options.settings.domain,
        count: options.count.unwrap_or(default_count),
    };
    let mut random = ChaCha8Rng::seed_from_u64(options.settings.seed);
    match options.strategy {
        Strategy::Crsr => made_with_mutants(search, &mut list, options.count.is_some(), &mut random)?,
        Strategy::Random => drawn(search, &mut list, &mut random)?,
        _ => combined(search, &mut list, options.strength, &mut random)?,
    }
    Ok(list.requests.into_iter().collect())
}

fn made_with_mutants(
    search: &mut Search<'_>,
    list: &mut List<'_>,
    tops_up: bool,
    random: &mut ChaCha8Rng,
) -> Result<()> {
    let mut made = search.pool().to_vec();
    if made.len() > list.count {
        made.shuffle(random);
    }
    made.iter().for_each(|request| _ = list.add(request.clone()));
    if tops_up && !list.is_full() {
        list.fill_near(&Space::new(search)?, search.pool(), random);
    }
    Ok(())
}

fn drawn(search: &mut Search<'_>, list: &mut List<'_>, random: &mut ChaCha8Rng) -> Result<()> {
    let space = Space::new(search)?;
    list.fill(&space, || {
        let mut bags = space.draw(random);
        if random.random_bool(VARIED_SHARE) {
            space.vary(&mut bags, random);
        }
        bags
    });
    // A small space, or a domain that rules out nearly every draw.
    list.fill_near(&space, search.pool(), random);
    Ok(())
}

fn combined(
    search: &mut Search<'_>,
    list: &mut List<'_>,
    strength: usize,
    random: &mut ChaCha8Rng,
) -> Result<()> {
    let space = Space::new(search)?;
    let mut array = Array::new(space.sizes(), strength)?;
    let row_of = |request: &Request| -> Vec<Option<usize>> {
        space.bags(request).iter().map(|bag| bag.first().copied().filter(|_| bag.len() == 1)).collect()
    };
    list.existing.iter().for_each(|request| array.add(&row_of(request)));
    while !list.is_full()
        && let Some(combination) = array.next()
    {
        let row = array.row_with(&combination, random.random::<u32>() as usize);
        if let Some(request) =
            list.admitted(&space, &row.iter().map(|value| Vec::from_iter(*value)).collect())
        {
            array.add(&row);
            list.add(request);
        } else if let Some(request) = solved(search, &space, &combination)? {
            array.add(&row_of(&request));
            list.add(request);
        }
        if list.requests.len() > MAX_REQUESTS {
            return Err(too_large("requests", "lower --strength, or give --count"));
        }
    }
    Ok(())
}

/// A request in the domain that holds `combination`; none if it is proved that there is none.
fn solved(search: &mut Search<'_>, space: &Space, combination: &Combination) -> Result<Option<Request>> {
    let wires: Vec<_> =
        combination.iter().map(|&(attribute, value)| space.has_only(search, attribute, value)).collect();
    let goal = search.circuit.all(&wires);
    match search.solver.solve(&search.circuit, goal) {
        Answer::Undecided(reason) => {
            let message =
                format!("cannot tell whether a request can hold some combination of values: {reason}");
            Err(Diagnostic::error("undecided", message)
                .with_help("raise --budget, or choose another strategy"))
        }
        answer => Ok(answer.witness().map(tidied)),
    }
}
