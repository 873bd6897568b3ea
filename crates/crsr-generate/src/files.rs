//! A suite as the files that a team commits.

use crsr_xacml::message::{Format, write_request, write_response};
use crsr_xacml::model::Dialect;
use crsr_xacml::response::Compare;
use crsr_xacml::suite::{Vocabulary, write_table};
use crsr_xacml::{Policy, Result};
use rayon::prelude::*;

use crate::{Generated, Test};

/// The folder that a suite goes to.
pub trait Destination: Sync {
    /// Whether a file with this name may be written.
    fn accepts(&self, name: &str) -> bool;

    /// Writes a file. Any thread may call this.
    fn write(&self, name: &str, text: &str) -> Result<()>;
}

/// How a suite is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `NAME.xml` and `NAME.response.xml`, in the policy's version of XACML.
    Xml,
    /// `NAME.json` and `NAME.response.json`.
    Json,
    /// One table, `requests.csv`, which expects only decisions.
    Csv,
}

impl Form {
    /// The most that tests in this form can notice.
    pub fn notices(self) -> Compare {
        if self == Self::Csv { Compare::Decision } else { Compare::Response }
    }
}

/// Writes each text to `stem` and its ending, or else to `stem-2` and so on, and gives the stem used.
pub fn place(folder: &impl Destination, stem: &str, files: &[(&str, String)]) -> Result<String> {
    let numbered = (2_u64..).map(|number| format!("{stem}-{number}"));
    let is_free = |stem: &String| files.iter().all(|(ending, _)| folder.accepts(&format!("{stem}.{ending}")));
    let stem = [stem.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
    files.iter().try_for_each(|(ending, text)| folder.write(&format!("{stem}.{ending}"), text))?;
    Ok(stem)
}

impl Generated {
    /// Writes the tests in this form, and then `README.md`, whose name it gives.
    ///
    /// A file that `folder` does not accept gets a number after its name, and so does its test.
    pub fn write(&mut self, policy: &Policy, form: Form, folder: &impl Destination) -> Result<String> {
        let dialect = policy.nodes().map(|(_, node)| node.dialect).max().unwrap_or(Dialect::V3);
        match form {
            Form::Xml => self.write_messages(Format::Xml(dialect), folder)?,
            Form::Json => self.write_messages(Format::Json, folder)?,
            Form::Csv => {
                let cases: Vec<_> = self.tests.iter().map(Test::case).collect();
                place(folder, "requests", &[("csv", write_table(&Vocabulary::new(policy), &cases)?)])?;
            }
        }
        self.write_review(folder)
    }

    /// Writes `README.md`, and gives its name.
    pub fn write_review(&self, folder: &impl Destination) -> Result<String> {
        Ok(place(folder, "README", &[("md", self.review())])? + ".md")
    }

    fn write_messages(&mut self, format: Format, folder: &impl Destination) -> Result<()> {
        let response_ending = format!("response.{}", format.extension());
        self.tests.par_iter_mut().try_for_each(|test| {
            let request = (format.extension(), write_request(&test.request, format));
            let response = (&*response_ending, write_response(std::slice::from_ref(&test.expected), format));
            test.name = place(folder, &test.name, &[request, response])?;
            Ok(())
        })
    }
}
