//! The functions, types and algorithms that a policy may use besides the standard's.

use std::collections::BTreeMap;

use super::algorithm;
use crate::combine::Algorithm;
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::function::Function;
use crate::model::{Dialect, Level};
use crate::names::last_part;
use crate::value::DataType;

const STRUCTURE: &str = "structure";
const HL7_FUNCTIONS: &str = "urn:hl7-org:v3:function:";

/// What a vendor's identifiers mean: the `[extensions]` table of `crsr.toml`.
///
/// Each maps an identifier to a standard one, given in full or by its last part.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extensions {
    /// To a standard function, or to an equality, bag or set function of a structured type: `badge-equal`.
    pub functions: BTreeMap<String, String>,
    /// To a standard type, or to `structure` for a type whose values are compared as XML.
    pub types: BTreeMap<String, String>,
    /// To a standard combining algorithm.
    pub algorithms: BTreeMap<String, String>,
}

/// The remedy for a vendor's identifier, with `example` as its meaning.
pub(super) fn mapping_help(table: &str, id: &str, example: &str) -> String {
    format!(
        "if it means the same as a standard one, say which in crsr.toml, under [extensions.{table}]: {id:?} = {example:?}"
    )
}

/// Extensions, with the functions that the application supplies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    pub extensions: Extensions,
    pub custom: Vec<Function>,
}

fn standard_type(name: &str) -> Option<DataType> {
    DataType::standard().find(|known| known.name() == name || *known == DataType::from_uri(name))
}

impl Vocabulary {
    /// Refuses a mapping to something that does not exist, whether or not a policy uses it.
    pub fn validate(&self) -> Result<()> {
        let Extensions { functions, types, algorithms } = &self.extensions;
        let refuse = |table: &str, (id, meaning): (&String, &String), known: Vec<&str>| {
            let message = format!("[extensions.{table}] maps {id:?} to {meaning:?}, which is not known");
            let help = nearest(last_part(meaning), known)
                .map_or("use a name from the standard".to_owned(), |near| format!("did you mean {near:?}?"));
            Err(Diagnostic::error("invalid-extension", message).with_help(help))
        };
        if let Some(bad) =
            types.iter().find(|(_, meaning)| *meaning != STRUCTURE && standard_type(meaning).is_none())
        {
            let standard: Vec<_> = DataType::standard().collect();
            return refuse("types", bad, standard.iter().map(DataType::name).chain([STRUCTURE]).collect());
        }
        if let Some(bad) = functions.iter().find(|(id, _)| self.function(id, Dialect::V3).is_none()) {
            return refuse("functions", bad, Function::standard(Dialect::V3).map(Function::name).collect());
        }
        let known = Algorithm::choices(Level::PolicySet, Dialect::V3).into_iter().map(Algorithm::name);
        let bad = algorithms.iter().find(|(id, _)| self.algorithm(id, Level::PolicySet).is_none());
        bad.map_or(Ok(()), |bad| refuse("algorithms", bad, known.collect()))
    }

    /// Each vendor's type that stands for a standard one, with that type.
    pub fn type_aliases(&self) -> Vec<(DataType, DataType)> {
        let aliases = self.extensions.types.iter();
        aliases.filter_map(|(id, meaning)| Some((DataType::from_uri(id), standard_type(meaning)?))).collect()
    }

    fn structured_types(&self) -> impl Iterator<Item = &str> {
        let declared = self.extensions.types.iter().filter(|(_, meaning)| *meaning == STRUCTURE);
        declared.map(|(id, _)| id.as_str()).chain(crate::xml::HL7_KEYS.map(|(id, _)| id))
    }

    /// The type with this identifier, if it is standard, declared, or in a supplied function's signature.
    pub(super) fn data_type(&self, id: &str) -> Option<DataType> {
        let data_type = DataType::from_uri(id);
        let is_supplied = self.custom.iter().map(Function::signature).any(|signature| {
            let mut types = signature.parameters.iter().chain(&signature.rest).chain([&signature.result]);
            types.any(|used| used.data_type() == Some(&data_type))
        });
        let is_known = !matches!(data_type, DataType::Other(_))
            || is_supplied
            || self.structured_types().any(|known| known == id);
        let aliased = self.extensions.types.get(id).and_then(|meaning| standard_type(meaning));
        aliased.or(is_known.then_some(data_type))
    }

    /// The function that a vendor's identifier means.
    pub(super) fn function(&self, id: &str, dialect: Dialect) -> Option<Function> {
        if let Some(custom) = self.custom.iter().find(|custom| custom.id(Dialect::V3) == id) {
            return Some(custom.clone());
        }
        let mapped = self.extensions.functions.get(id).map(String::as_str);
        let meaning = mapped.or_else(|| id.strip_prefix(HL7_FUNCTIONS))?;
        Function::by_id(meaning, dialect)
            .or_else(|| Function::by_name(meaning, dialect))
            .or_else(|| self.of_structure(id, meaning))
    }

    /// The function called `name`, such as `CV-equal`, of a structured type.
    fn of_structure(&self, id: &str, name: &str) -> Option<Function> {
        self.structured_types().find_map(|uri| {
            let operation = name.strip_prefix(last_part(uri))?.strip_prefix('-')?;
            Function::structural(id, &DataType::from_uri(uri), operation)
        })
    }

    /// The algorithm that a vendor's identifier means.
    pub(super) fn algorithm(&self, id: &str, level: Level) -> Option<Algorithm> {
        let meaning = self.extensions.algorithms.get(id)?;
        algorithm::by_id(meaning, level).or_else(|| algorithm::by_name(meaning, level, true))
    }

    pub(super) fn unknown_function(&self, id: &str, dialect: Dialect) -> Diagnostic {
        let name = last_part(id);
        let near =
            nearest(name.rsplit('.').next().unwrap_or(name), Function::standard(dialect).map(Function::name));
        let help = match near.and_then(|near| Function::by_name(near, dialect)) {
            _ if self.of_structure(id, name).is_some() => mapping_help("functions", id, name),
            Some(meant) if id.starts_with("urn:oasis:") || id == meant.name() => {
                let otherwise = mapping_help("functions", id, meant.name());
                format!("did you mean {}? Or, {otherwise}", meant.id(dialect))
            }
            _ => mapping_help("functions", id, near.unwrap_or("STANDARD-FUNCTION")),
        };
        Diagnostic::error("unknown-function", format!("{id:?} is not a known function")).with_help(help)
    }
}

pub(super) fn unknown_type(id: &str) -> Diagnostic {
    let standard: Vec<_> = DataType::standard().collect();
    let near = nearest(last_part(id), standard.iter().map(DataType::name)).and_then(standard_type);
    let declare = format!(
        "declare it in crsr.toml, under [extensions.types]: {id:?} = {STRUCTURE:?}, or a standard type's name"
    );
    let help =
        near.map_or(declare.clone(), |meant| format!("did you mean {}? If not, {declare}", meant.uri()));
    Diagnostic::error("unknown-type", format!("{id:?} is not a known data type")).with_help(help)
}
