//! `crsr encode`: shows a policy as a bit vector.

use std::path::PathBuf;

use crsr_encode::{Encoding, Stats};
use crsr_report::mutants::{bits_json, bits_text, stats_text};
use crsr_xacml::Result;

use super::Exit;
use crate::app::App;
use crate::options::PolicyArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr encode policy.xml --stats")]
pub struct Args {
    /// A policy file or folder
    policy: PathBuf,
    /// Count rules, conditions, subjects, resources, actions and functions instead of listing the bits
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    reading: PolicyArgs,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let policy = app.load_whole(&args.policy, &args.reading)?;
    let encoding = Encoding::new(&policy);
    let spellings = encoding.spellings();
    if args.stats {
        let stats = Stats::new(&policy);
        app.print(
            || serde_json::json!({ "spellings": spellings, "stats": stats }),
            || format!("{}\n\n{}", spellings.join("\n"), stats_text(&stats)),
        )?;
    } else {
        let text = || format!("{}\n\n{}", spellings.join("\n"), bits_text(&policy, &encoding));
        app.print(|| bits_json(&policy, &encoding), text)?;
    }
    Ok(Exit::Done)
}
