//! `crsr completions`: a completion script for a shell.

use clap::CommandFactory;
use crsr_xacml::Result;

use super::Exit;
use crate::app::App;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  crsr completions bash > ~/.local/share/bash-completion/completions/crsr")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "crsr", &mut script);
    let script = String::from_utf8_lossy(&script);
    app.print(
        || serde_json::json!({ "shell": args.shell.to_string(), "script": script }),
        || script.to_string(),
    )?;
    Ok(Exit::Done)
}
