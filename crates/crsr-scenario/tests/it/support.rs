//! Files for tests.

use std::path::{Path, PathBuf};

use crsr_scenario::model::Model;
use crsr_scenario::{Inputs, Suite};
use crsr_xacml::Diagnostic;
use tempfile::TempDir;

/// A file under the project's examples.
pub fn example(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(path)
}

/// A folder with these files, and with the bank's and the university's.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for path in ["bank/bank.xml", "bank/bank.model.yaml", "univ/univ.xml"] {
        let name = Path::new(path).file_name().expect("a file name");
        std::fs::copy(example(path), folder.path().join(name)).expect("a copy");
    }
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).expect("a written file");
    }
    folder
}

/// Reads `text` as a suite beside `files`.
pub fn read_suite(text: &str, files: &[(&str, &str)]) -> Result<Suite, Vec<Diagnostic>> {
    let folder = folder(&[files, &[("s.yaml", text)]].concat());
    Suite::read(&folder.path().join("s.yaml"), Inputs::default())
}

/// Reads `text` as a model.
pub fn read_model(text: &str) -> Result<Model, Diagnostic> {
    Model::read(&folder(&[("m.yaml", text)]).path().join("m.yaml"), Inputs::default())
}

/// The model of the bank example.
pub fn bank() -> Model {
    Model::read(&example("bank/bank.model.yaml"), Inputs::default()).expect("a model")
}
