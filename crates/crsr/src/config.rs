//! `crsr.toml`: defaults for the options, vendor extensions, and mutants that are set aside.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crsr_analyse::score::SetAside;
use crsr_xacml::response::Compare;
use crsr_xacml::{Diagnostic, Extensions, Result, Source};
use serde::{Deserialize, Deserializer};

use crate::options::{Format, MutantArgs, WriteXml, algorithm_named, parse_now, percent};
use crate::reports::Reports;

const FILE_NAME: &str = "crsr.toml";

/// The settings. A key is the flag of the same name; paths are relative to the file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub format: Option<Format>,
    pub quiet: bool,
    pub jobs: Option<NonZeroUsize>,
    #[serde(deserialize_with = "as_text")]
    pub now: Option<String>,
    pub out: Option<PathBuf>,
    #[serde(deserialize_with = "one_or_many")]
    pub refs: Vec<PathBuf>,
    pub combine: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub requests: Vec<PathBuf>,
    #[serde(deserialize_with = "one_or_many")]
    pub operators: Vec<String>,
    pub exhaustive: bool,
    pub sample: Option<NonZeroUsize>,
    pub seed: Option<u64>,
    pub xml: WriteXml,
    pub compare: Option<Compare>,
    pub domain: Option<PathBuf>,
    pub budget: Option<u64>,
    pub no_prove: bool,
    #[serde(deserialize_with = "threshold")]
    pub fail_under: Option<f64>,
    #[serde(deserialize_with = "one_or_many")]
    pub report: Vec<String>,
    pub extensions: Extensions,
    pub set_aside: Vec<SetAside>,
}

fn one_or_many<'de, D: Deserializer<'de>, T: From<String>>(
    deserializer: D,
) -> std::result::Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Texts {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Texts::deserialize(deserializer)? {
        Texts::One(text) => vec![text.into()],
        Texts::Many(texts) => texts.into_iter().map(T::from).collect(),
    })
}

/// TOML has types for date-times and numbers, so such a value may come with or without quotes.
fn as_text<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<String>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    Ok(Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
}

fn threshold<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<f64>, D::Error> {
    as_text(deserializer)?.map(|text| percent(&text).map_err(serde::de::Error::custom)).transpose()
}

impl Config {
    /// Reads `named`, or else the nearest `crsr.toml` if there is one.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let levels = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
        let mut candidates = (0..levels).map(|up| PathBuf::from("../".repeat(up) + FILE_NAME));
        named
            .map(Path::to_owned)
            .or_else(|| candidates.find(|path| path.is_file()))
            .map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    /// Refuses a value that its flag would refuse, at its place in the file.
    fn check(&self, source: &Source) -> Result<()> {
        let checks = [
            ("operators", MutantArgs::of(self).over(Default::default()).err()),
            ("report", Reports::named(&self.report).err()),
            ("now", self.now.as_deref().and_then(|now| parse_now(now).err())),
            ("combine", self.combine.as_deref().and_then(|name| algorithm_named(name).err())),
        ];
        let Some((key, error)) = checks.into_iter().find_map(|(key, error)| Some((key, error?))) else {
            return Ok(());
        };
        let table = toml::de::DeTable::parse(source.text()).ok();
        let span = table.and_then(|table| Some(table.get_ref().get(key)?.span()));
        Err(error.at(source, span.unwrap_or_default()))
    }

    fn read(path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        let mut config: Self = toml::from_str(source.text()).map_err(|error| {
            Diagnostic::error("invalid-settings", error.message())
                .with_help("correct or remove it; a key is the name of a flag, as in fail-under = 90")
                .at(&source, error.span().unwrap_or_default())
        })?;
        config.check(&source)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let Self { out, refs, requests, domain, .. } = &mut config;
        out.iter_mut().chain(refs).chain(requests).chain(domain).for_each(|path| *path = folder.join(&*path));
        Ok(config)
    }
}
