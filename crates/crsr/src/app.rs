//! What every command starts from: the settings, the clock, and the means to read a policy and to print.

use std::path::{Path, PathBuf};

use crsr_xacml::suite::Suite;
use crsr_xacml::value::DateTime;
use crsr_xacml::{Diagnostic, Environment, Loader, Pdp, Place, Policy, Result};
use serde::Serialize;

use crate::config::Config;
use crate::console;
use crate::options::{Format, GlobalArgs, PolicyArgs, algorithm_named, parse_now};
use crate::paths::is_suite;

const DEFAULT_OUT: &str = "crsr.out";

/// The general options, merged with the settings file.
pub struct App {
    pub config: Config,
    pub format: Format,
    pub quiet: bool,
    /// Has the one instant that serves the whole run.
    pub environment: Environment,
    /// That instant, if the user gave it.
    pub stated_now: Option<DateTime>,
}

impl App {
    pub fn new(global: GlobalArgs) -> Result<Self> {
        let config = Config::find(global.config.as_deref())?;
        if let Some(jobs) = global.jobs.or(config.jobs) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get());
            pool.build_global()
                .map_err(|error| Diagnostic::error("threads", error.to_string()).with_help("lower --jobs"))?;
        }
        let stated_now = global.now.as_deref().or(config.now.as_deref()).map(parse_now).transpose()?;
        let environment = Environment::at(stated_now.unwrap_or_else(DateTime::now));
        let (format, quiet) =
            (global.format.or(config.format).unwrap_or_default(), global.quiet || config.quiet);
        Ok(Self { config, format, quiet, environment, stated_now })
    }

    /// The folder of `mutate`, `kill` and `show`.
    pub fn out_folder(&self, flag: Option<&Path>) -> PathBuf {
        flag.or(self.config.out.as_deref()).unwrap_or(Path::new(DEFAULT_OUT)).to_owned()
    }

    /// A loader with the user's references, algorithm and extensions.
    pub fn loader(&self, args: &PolicyArgs) -> Result<Loader> {
        let PolicyArgs { refs, combine } = args.or(&self.config);
        let loader =
            refs.into_iter().fold(Loader::new().extensions(&self.config.extensions), Loader::references);
        Ok(match combine {
            Some(name) => loader.combine_with(algorithm_named(&name)?),
            None => loader,
        })
    }

    /// [`load_whole`], with the user's options.
    pub fn load_whole(&self, path: &Path, args: &PolicyArgs) -> Result<Policy> {
        load_whole(&self.loader(args)?, path)
    }

    /// A PDP with the run's clock.
    pub fn pdp(&self, policy: &Policy) -> Pdp {
        Pdp::with_environment(policy, self.environment.clone())
    }

    /// Lists the requests at `paths`, and warns of any file or column that is passed over.
    pub fn open_suite(&self, paths: &[PathBuf], policy: &Policy) -> Result<Suite> {
        if let Some(path) = paths.iter().find(|path| is_suite(path)) {
            return Err(Diagnostic::error("not-requests", "this is a suite, not a file of requests")
                .with_help("use `crsr test SUITE` or `crsr kill --suite SUITE`; other commands take request files and tables")
                .at_place(Place::file(path)));
        }
        Suite::open(paths, policy)
            .inspect(|suite| suite.warnings().iter().for_each(|warning| self.warn(warning)))
    }

    /// Prints the command's result: `json` or `text`, as `--format` asks.
    pub fn print<J: Serialize>(&self, json: impl FnOnce() -> J, text: impl FnOnce() -> String) -> Result<()> {
        match self.format {
            Format::Json => console::print_json(&json()),
            Format::Text => console::print(&text()).map(drop),
        }
    }

    /// Prints an account of work whose result is in files. `--quiet` leaves out its text form.
    pub fn summarise<J: Serialize>(
        &self,
        json: impl FnOnce() -> J,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        if self.quiet && self.format == Format::Text { Ok(()) } else { self.print(json, text) }
    }

    /// Prints a line that only a person needs, unless `--quiet`.
    pub fn remark(&self, line: &str) -> Result<()> {
        if self.quiet || self.format == Format::Json { Ok(()) } else { console::print(line).map(drop) }
    }

    /// Prints a warning on standard error, unless `--quiet`.
    pub fn warn(&self, warning: &Diagnostic) {
        if !self.quiet {
            console::diagnose(warning);
        }
    }
}

/// Reads a policy to score or prove, which is refused unless every reference resolves.
pub fn load_whole(loader: &Loader, path: &Path) -> Result<Policy> {
    let policy = loader.load(path)?;
    policy.require_whole()?;
    if policy.nodes().len() > 1000 {
        crate::memory::use_huge_pages(true);
    }
    Ok(policy)
}
