//! `crsr explore`.

use crsr_xacml::{Diagnostic, Result};

use super::Exit;
use crate::app::App;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &App) -> Result<Exit> {
    Err(Diagnostic::error("not-built", "`crsr explore` is not built yet"))
}
