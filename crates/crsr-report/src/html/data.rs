//! What the page's script is given. `templates/kill/data.js` reads it, and must change with it.
//!
//! Whatever there may be many of is a tuple, and names its texts by number.

use std::borrow::Cow;

use crsr_analyse::score::{Fate, Score, Witness};
use crsr_encode::{Bit, Encoding};
use crsr_kill::{Picture, Tally};
use crsr_mutate::{Family, Operator};
use crsr_solve::in_words;
use crsr_xacml::model::NodeId;
use crsr_xacml::{Policy, Request, names};
use rayon::prelude::*;
use serde::Serialize;

use super::listing::Listing;
use super::texts::{Text, Texts};

/// Past this many mutants a killed one is shown with its operator's description, not its own change.
const MAX_ALL_DESCRIBED: usize = 10_000;

#[derive(Serialize)]
pub(super) struct Data<'a> {
    texts: Texts<'a>,
    listing: Listing<'a>,
    /// Each operator's name, family and description.
    operators: Vec<(Operator, Family, &'static str)>,
    nodes: Vec<NodeEntry<'a>>,
    /// The survivors in the order in which to show them, and then the others.
    mutants: Vec<MutantEntry<'a>>,
    witnesses: Vec<WitnessEntry<'a>>,
    spellings: Vec<String>,
    bits: Vec<BitEntry>,
    matrix: Option<Matrix<'a>>,
}

/// Its kind, id, short id, parent, first row and number of rows.
type NodeEntry<'a> = (&'static str, &'a str, &'a str, Option<u32>, usize, usize);

/// Its id, operator, node, first row, number of rows, status, change, bits, and then:
/// for a killed one its first killer and kills, for a survivor its answer and witness (from 1), and
/// for an undecided one the reason.
type MutantEntry<'a> = (&'a str, usize, u32, usize, usize, u8, Text, Text, Text, u64);

/// Its attributes in words, the policy's answer, and its file.
type WitnessEntry<'a> = (Vec<Text>, Text, Option<&'a str>);

/// Its node, part, what the policy says there, and its row.
type BitEntry = (u32, Text, Text, usize);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Matrix<'a> {
    mutants_per_column: usize,
    rows: &'a [(u64, Vec<u64>)],
    /// The id of each row's request, if no row has more than one.
    names: Vec<&'a str>,
}

impl<'a> Matrix<'a> {
    fn new(tally: &'a Tally) -> Option<Self> {
        let Picture { mutants_per_column, rows, .. } = tally.picture.as_ref()?;
        let mut names = Vec::new();
        if rows.len() as u64 == tally.requests {
            // A request is either the first to kill some mutant or redundant.
            let mut killers = vec![None; rows.len()];
            tally.killers.iter().flatten().for_each(|first| killers[first.index as usize] = Some(&*first.id));
            let mut redundant = tally.redundant_ids.iter().map(String::as_str);
            names.extend(killers.into_iter().filter_map(|killer| killer.or_else(|| redundant.next())));
        }
        Some(Self { mutants_per_column: *mutants_per_column, rows, names })
    }
}

/// The words for one mutant. They are the costly part, so every thread makes some.
#[derive(Default)]
struct Words<'a> {
    change: Cow<'a, str>,
    bits: Cow<'a, str>,
    note: Cow<'a, str>,
}

impl<'a> Data<'a> {
    pub fn new(score: &'a Score<'a>) -> Self {
        let policy = score.policy();
        let ((listing, encoding), order) =
            rayon::join(|| (Listing::new(policy), Encoding::new(policy)), || order_shown(score));
        let mut data = Self {
            texts: Texts::default(),
            operators: Operator::ALL
                .iter()
                .map(|&known| (known, known.family(), known.description()))
                .collect(),
            nodes: policy.nodes().map(|(id, _)| node_entry(policy, &listing, id)).collect(),
            listing,
            mutants: Vec::with_capacity(order.len()),
            witnesses: Vec::new(),
            spellings: encoding.spellings(),
            bits: Vec::new(),
            matrix: Matrix::new(&score.tally),
        };
        // The commonest text gets the shortest number.
        data.texts.add("");
        let words: Vec<Words<'_>> = order.par_iter().map(|&index| words(score, &encoding, index)).collect();
        order.into_iter().zip(words).for_each(|(index, words)| data.add_mutant(score, index, words));
        score.witnesses.iter().for_each(|witness| data.add_witness(witness));
        encoding.bits().iter().for_each(|&bit| data.add_bit(policy, bit));
        data
    }

    fn add_mutant(&mut self, score: &'a Score<'a>, index: usize, words: Words<'a>) {
        let mutant = &score.mutants[index];
        let (status, number) = match score.fates[index] {
            Fate::Survived { witness } => (0, witness.map_or(0, |witness| witness as u64 + 1)),
            Fate::Undecided { .. } => (1, 0),
            Fate::Equivalent => (2, 0),
            Fate::Killed { kills, .. } => (3, kills),
        };
        let (row, rows) = self.listing.rows_of(mutant.span);
        let [change, bits, note] = [words.change, words.bits, words.note]
            .map(|text| if text.is_empty() { 0 } else { self.texts.add(text) });
        let (operator, node) = (mutant.operator as usize, mutant.node.0);
        self.mutants.push((mutant.id(), operator, node, row, rows, status, change, bits, note, number));
    }

    fn add_witness(&mut self, witness: &'a Witness) {
        let Request { attributes, contents, .. } = &witness.request;
        let attributes =
            attributes.iter().map(|held| Request { attributes: vec![held.clone()], ..Request::default() });
        let contents =
            contents.iter().map(|held| Request { contents: vec![held.clone()], ..Request::default() });
        let parts = attributes.chain(contents).map(|part| self.texts.add(in_words(&part))).collect();
        self.witnesses.push((parts, self.texts.add(witness.outcome.to_string()), witness.file.as_deref()));
    }

    fn add_bit(&mut self, policy: &Policy, bit: Bit) {
        let (part, says) = (self.texts.add(bit.part.name()), self.texts.add(bit.text(policy)));
        self.bits.push((bit.node.0, part, says, self.listing.rows_of(bit.span(policy)).0));
    }
}

fn order_shown(score: &Score<'_>) -> Vec<usize> {
    let mut order = score.survivors();
    order
        .extend((0..score.fates.len()).filter(|&index| !matches!(score.fates[index], Fate::Survived { .. })));
    order
}

fn node_entry<'a>(policy: &'a Policy, listing: &Listing<'_>, id: NodeId) -> NodeEntry<'a> {
    let (node, parent) = (policy.node(id), policy.parent(id).map(|parent| parent.0));
    let (row, rows) = listing.rows_of(node.span);
    (node.element(), &node.id, names::last_part(&node.id), parent, row, rows)
}

fn words<'a>(score: &'a Score<'a>, encoding: &Encoding, index: usize) -> Words<'a> {
    let (mutant, fate) = (&score.mutants[index], &score.fates[index]);
    let note = match fate {
        Fate::Killed { first, .. } => Cow::from(&*first.id),
        Fate::Undecided { reason } => reason.into(),
        _ => score.mutant_outcome(index).map(|answer| answer.to_string()).unwrap_or_default().into(),
    };
    if matches!(fate, Fate::Killed { .. }) && score.mutants.len() > MAX_ALL_DESCRIBED {
        return Words { note, ..Words::default() };
    }
    let change = mutant.change(score.policy());
    Words {
        change: score.advice(index).into_iter().fold(change, |change, advice| change + ". " + advice).into(),
        bits: mutant.bits(encoding).unwrap_or_default().into(),
        note,
    }
}
