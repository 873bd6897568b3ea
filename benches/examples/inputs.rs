//! Writes large inputs, for profiling a command or measuring its memory.
//!
//! `inputs policy RULES none|condition|directives FILE` or `inputs requests POLICY COUNT FOLDER`.

use std::error::Error;

use crsr_benches::workload::{Extra, generated_policy, write_request_files};
use crsr_xacml::Policy;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["policy", rules, extra, file] => {
            let extras = [Extra::None, Extra::Condition, Extra::Directives];
            let extra = extras.into_iter().find(|known| format!("{known:?}").eq_ignore_ascii_case(extra));
            Ok(std::fs::write(file, generated_policy(rules.parse()?, extra.ok_or("unknown shape")?))?)
        }
        ["requests", policy, count, folder] => {
            Ok(write_request_files(&Policy::from_file(policy)?, count.parse()?, folder.as_ref())?)
        }
        _ => {
            Err("use `policy RULES none|condition|directives FILE` or `requests POLICY COUNT FOLDER`".into())
        }
    }
}
