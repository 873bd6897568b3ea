//! `crsr man`: the manual page of crsr or of one command.

use std::path::Path;

use clap::CommandFactory;
use crsr_xacml::{Diagnostic, Result};

use super::Exit;
use crate::app::App;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  crsr man > ~/.local/share/man/man1/crsr.1\n  crsr man kill | man -l -")]
pub struct Args {
    /// The command whose page to print [default: the page of crsr itself]
    command: Option<String>,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let mut command = crate::Cli::command().disable_help_subcommand(true);
    command.build();
    if let Some(name) = &args.command {
        let unknown = || {
            Diagnostic::error("unknown-command", format!("crsr has no command {name:?}"))
                .with_help("see `crsr --help`")
        };
        command = command.find_subcommand(name).ok_or_else(unknown)?.clone();
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(command)
        .render(&mut page)
        .map_err(|error| Diagnostic::io(Path::new("manual page"), &error))?;
    let page = String::from_utf8_lossy(&page);
    app.print(|| serde_json::json!({ "roff": page }), || page.to_string())?;
    Ok(Exit::Done)
}
