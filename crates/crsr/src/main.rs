//! The `crsr` command: arguments, progress, messages and exit codes. The work is done in the libraries.

mod app;
mod commands;
mod config;
mod console;
mod manifest;
mod memory;
mod options;
mod output;
mod paths;
mod reports;

use std::process::ExitCode;

use clap::Parser;

use crate::app::App;
use crate::commands::{Command, Exit};
use crate::options::GlobalArgs;

/// Tells you whether the tests of your XACML policy would catch a mistake in it.
#[derive(Parser)]
#[command(
    name = "crsr",
    version,
    after_help = "\
Example:
  crsr check policy.xml                      find mistakes in the policy
  crsr kill policy.xml --requests tests/     see which seeded faults the tests miss
  crsr generate policy.xml --extend tests/   write the requests that they lack

Exit status: 0 done, 1 a finding, 2 unusable input or arguments."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

fn main() -> ExitCode {
    memory::prepare();
    let Cli { command, global } = Cli::parse();
    let format = global.format.unwrap_or_default();
    let exit = match App::new(global) {
        Ok(app) => command.run(&app).unwrap_or_else(|error| console::fail(&error, app.format)),
        Err(error) => console::fail(&error, format),
    };
    ExitCode::from(match exit {
        Exit::Done => 0,
        Exit::Finding => 1,
        Exit::Unusable => 2,
    })
}
