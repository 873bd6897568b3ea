//! The CSV files of a kill run.

use std::borrow::Cow;
use std::fmt::NumBuffer;
use std::io::{self, Write};

use crsr_analyse::score::{Fate, Score};
use crsr_kill::Plane;
use crsr_mutate::Mutant;
use crsr_xacml::{Policy, Span};
use rayon::prelude::*;

/// `text` as a cell that a spreadsheet will not run: a formula gets an apostrophe in front.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// The `file` and `line` cells of spans in one policy.
pub struct Places<'a> {
    policy: &'a Policy,
    files: Vec<String>,
    line: NumBuffer<usize>,
}

impl<'a> Places<'a> {
    /// Prepares for the spans of `policy`.
    pub fn new(policy: &'a Policy) -> Self {
        let files =
            policy.sources().iter().map(|source| inert(&source.path().to_string_lossy()).into_owned());
        Self { policy, files: files.collect(), line: NumBuffer::new() }
    }

    /// The two cells; empty for an element that no file holds.
    pub fn cells(&mut self, span: Span) -> [&str; 2] {
        match self.policy.source(span) {
            Some(source) => [
                &self.files[span.source.0 as usize],
                source.line(span.start as usize).format_into(&mut self.line),
            ],
            None => ["", ""],
        }
    }
}

/// Writes `results.csv`: a row for each mutant.
pub fn write_results(mut out: impl Write, score: &Score<'_>) -> io::Result<()> {
    out.write_all(b"id,family,operator,file,line,status,kills,killed_by,witness\n")?;
    let parts = (0..score.mutants.len()).into_par_iter().chunks(4096);
    let rows =
        parts.map_init(|| Places::new(score.policy()), |places, part| result_rows(score, places, part));
    rows.collect::<Vec<_>>().into_iter().try_for_each(|rows| out.write_all(&rows?))?;
    out.flush()
}

fn result_rows(score: &Score<'_>, places: &mut Places<'_>, indexes: Vec<usize>) -> io::Result<Vec<u8>> {
    let (mut table, mut row) = (csv::Writer::from_writer(Vec::new()), csv::ByteRecord::new());
    let mut number = NumBuffer::new();
    for index in indexes {
        let (mutant, fate) = (&score.mutants[index], &score.fates[index]);
        let (kills, killer) = match fate {
            Fate::Killed { kills, first } => (*kills, inert(&first.id)),
            _ => (0, "".into()),
        };
        let witness = score.witness(index).and_then(|witness| witness.file.as_deref()).unwrap_or_default();
        let ([file, line], kills) = (places.cells(mutant.span), kills.format_into(&mut number));
        row.clear();
        row.extend([mutant.id(), mutant.family().name(), mutant.operator.name(), file, line]);
        row.extend([fate.status(), kills, &killer, witness]);
        table.write_byte_record(&row)?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Writes `summary.csv`: a row for each operator, and one for each family's total.
pub fn write_summary(out: impl Write, score: &Score<'_>) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    table.write_record(
        "family,operator,mutants,killed,survived,equivalent,undecided,score,lower_bound".split(','),
    )?;
    let by_operator = score.by_operator();
    for (family, total) in score.by_family() {
        let operators = by_operator.iter().filter(|(operator, _)| operator.family() == family);
        for (operator, counts) in
            operators.map(|(operator, counts)| (operator.name(), counts)).chain([("all", &total)])
        {
            let (percent, is_bound) = (counts.score_text(2), score.is_lower_bound(counts));
            table.serialize((family, operator, counts, percent, is_bound))?;
        }
    }
    table.flush()
}

/// Writes the header of `matrix.csv`.
pub fn write_matrix_header(out: impl Write, mutants: &[Mutant]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["request"].into_iter().chain(mutants.iter().map(Mutant::id)))?;
    table.flush()
}

/// Writes a row of `matrix.csv` for each request of a block. `matrix` has a plane for each mutant.
pub fn write_matrix_rows(mut out: impl Write, ids: &[String], matrix: &[Plane]) -> io::Result<()> {
    let mut cells = b",0".repeat(matrix.len());
    for (word, ids) in ids.chunks(64).enumerate() {
        // One word of each plane is small enough to stay in cache for its 64 rows.
        let words: Vec<u64> = matrix.iter().map(|plane| plane.0[word]).collect();
        for (bit, id) in ids.iter().enumerate() {
            let mut name = csv::Writer::from_writer(Vec::new());
            name.write_record([inert(id).as_bytes()])?;
            let name = name.into_inner().map_err(|error| error.into_error())?;
            for ([_, digit], word) in cells.as_chunks_mut().0.iter_mut().zip(&words) {
                *digit = b'0' + (word >> bit & 1) as u8;
            }
            [name.trim_suffix(b"\n"), &cells, b"\n"].into_iter().try_for_each(|part| out.write_all(part))?;
        }
    }
    Ok(())
}
