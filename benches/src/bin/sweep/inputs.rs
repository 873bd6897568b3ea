//! The files that the timed commands read.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crsr_benches::shape::Shape;
use crsr_benches::workload::{reaching_requests, write_request_files};
use crsr_mutate::requests::made_with;
use crsr_mutate::{Mutants, Operator, Options};
use crsr_xacml::message::{Format, write_request, write_request_line};
use crsr_xacml::response::Case;
use crsr_xacml::suite::{Vocabulary, write_table};
use crsr_xacml::{Policy, Request};

use crate::Result;

/// The requests for a policy with under a hundred rules, and for any other.
const REQUESTS: [usize; 2] = [100, 30_000];

/// What [`in_each_format`] writes.
pub const FORMATS: [&str; 4] = ["requests.csv", "requests.jsonl", "xml", "json"];

/// What the capitals in a command line stand for.
pub struct Words {
    policy: PathBuf,
    edited: PathBuf,
    mutant: String,
}

impl Words {
    pub fn fill(&self, line: &str) -> Vec<OsString> {
        let filled = line.split(' ').map(|word| match word {
            "POLICY" => self.policy.clone().into(),
            "EDITED" => self.edited.clone().into(),
            "MUTANT" => self.mutant.clone().into(),
            _ => word.into(),
        });
        filled.collect()
    }
}

fn lines<'a>(requests: impl Iterator<Item = &'a Request>) -> String {
    requests.map(|request| write_request_line(request).trim_end().to_owned() + "\n").collect()
}

/// Writes requests for a policy in `folder`, and a copy of it in which a rule half way has the other effect.
pub fn beside(path: &Path, folder: &Path) -> Result<Words> {
    let (policy, edited) = (Policy::from_file(path)?, folder.join("edited"));
    fs::create_dir_all(&edited)?;
    let (made, count) = (made_with(&policy), REQUESTS[usize::from(policy.rules().count() >= 100)]);
    let spread = made.iter().step_by(made.len().div_ceil(count));
    fs::write(folder.join("requests.jsonl"), lines(spread.cycle().take(count)))?;
    fs::write(folder.join("one.jsonl"), lines(made.iter().take(1)))?;
    let mutants = Mutants::generate(
        &policy,
        &Options { operators: Operator::parse_list("CRE")?, ..Options::default() },
    )?;
    let mutant = &mutants[mutants.len() / 2];
    let copy = |file: &Path| edited.join(file.file_name().unwrap_or_default());
    policy.sources().iter().try_for_each(|source| fs::write(copy(source.path()), source.text()))?;
    for (source, text) in crsr_mutate::xml::apply(&policy, mutant.edits()) {
        fs::write(copy(policy.sources()[source.0 as usize].path()), text)?;
    }
    Ok(Words { policy: path.to_owned(), edited: copy(path), mutant: mutant.id().to_owned() })
}

/// Writes a policy of 2,500 rules, and `count` requests in each of the [`FORMATS`], unless that is done.
pub fn in_each_format(count: usize, folder: &Path) -> Result<()> {
    let [table, json_lines, xml, json] = FORMATS.map(|name| folder.join(name));
    if table.exists() {
        return Ok(());
    }
    let policy = Policy::from_file(Shape::Targets.write(2_500, &folder.join("policy"))?)?;
    let case = |(row, request)| Case { id: format!("r{row}"), request, expected: None, place: None };
    let cases: Vec<_> = reaching_requests(&policy, 0).take(count).enumerate().map(case).collect();
    write_request_files(&policy, count, &xml)?;
    fs::create_dir_all(&json)?;
    for Case { id, request, .. } in &cases {
        fs::write(json.join(format!("{id}.json")), write_request(request, Format::Json))?;
    }
    fs::write(json_lines, lines(cases.iter().map(|case| &case.request)))?;
    Ok(fs::write(table, write_table(&Vocabulary::new(&policy), &cases)?)?)
}
