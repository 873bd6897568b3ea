//! The catalogue: operators, their families, and the names that select them.

use std::collections::BTreeSet;
use std::fmt;

use crsr_xacml::{Diagnostic, Result, nearest};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Operators whose mutants are scored together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Change Rule and Swap Rule.
    Crsr,
    /// The 13 operators that the CRSR paper compares itself with.
    Classic,
    /// One small fault of the kind that authors make.
    Element,
}

impl Family {
    /// Every family, in the order of reports.
    pub const ALL: [Self; 3] = [Self::Crsr, Self::Classic, Self::Element];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["crsr", "classic", "element"][self as usize]
    }

    /// Its operators.
    pub fn operators(self) -> impl Iterator<Item = Operator> {
        Operator::ALL.iter().copied().filter(move |operator| operator.family() == self)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

macro_rules! operators {
    ($($variant:ident $name:literal $family:ident $description:literal)*) => {
        /// A kind of fault. Operators sort by family, in the order of reports.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Operator {
            $(#[doc = $description] #[serde(rename = $name)] $variant,)*
        }

        impl Operator {
            /// Every operator, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            const ROWS: &[(&str, Family, &str)] = &[$(($name, Family::$family, $description)),*];
        }
    };
}

operators! {
    Cr "CR" Crsr "Every effect flipped, with one more bit changed"
    Sr "SR" Crsr "The effects of two rules exchanged, with one of their bits cleared"
    Pstt "PSTT" Classic "A policy set's target made always true"
    Pstf "PSTF" Classic "A policy set's target made never true"
    Ptt "PTT" Classic "A policy's target made always true"
    Ptf "PTF" Classic "A policy's target made never true"
    Rtt "RTT" Classic "A rule's target made always true"
    Rtf "RTF" Classic "A rule's target made never true"
    Rct "RCT" Classic "A rule's condition made true"
    Rcf "RCF" Classic "A rule's condition made false"
    Cpc "CPC" Classic "The policy-combining algorithm changed"
    Crc "CRC" Classic "The rule-combining algorithm changed"
    Cpo "CPO" Classic "Two policies exchanged"
    Cro "CRO" Classic "Two rules exchanged"
    Cre "CRE" Classic "A rule's effect flipped"
    Cb "CB" Element "A Match removed"
    Ral "RAL" Element "An alternative of several Matches removed"
    Rer "RER" Element "A rule removed"
    Rep "REP" Element "A policy or policy set removed"
    Anr "ANR" Element "A rule added"
    Fpr "FPR" Element "A Permit rule moved before the first Deny rule"
    Fdr "FDR" Element "A Deny rule moved before the first Permit rule"
    Anf "ANF" Element "A `not` added"
    Rnf "RNF" Element "A `not` removed"
    Clf "CLF" Element "`and` and `or` exchanged"
    Rop "ROP" Element "An operand dropped"
    Ccf "CCF" Element "A comparison function changed"
    Csf "CSF" Element "A set function or quantifier changed"
    Cnof "CNOF" Element "The count of an `n-of` off by one"
    Obo "OBO" Element "A bound off by one"
    Ruf "RUF" Element "Any of an attribute's values accepted where it must have just one"
    Auf "AUF" Element "Just one value required where an attribute may have several"
    Rpt "RPT" Element "A value replaced by another that the policy uses for that attribute"
    Clc "CLC" Element "A value's letter case changed"
    Cat "CAT" Element "An attribute looked up in the wrong category"
    Ota "OTA" Element "Alternatives all required: AllOf where AnyOf was meant"
    Ato "ATO" Element "Requirements made alternatives: AnyOf where AllOf was meant"
    Mbp "MBP" Element "MustBePresent flipped"
    Roa "ROA" Element "An obligation or advice removed"
    Moa "MOA" Element "An obligation or advice moved to the other effect"
}

/// Names that stand for operators: other tools' sets, and their names for ours. XPA's operators for
/// policies also act on policy sets.
const SETS: [(&str, &str); 6] = [
    ("xpa", "PSTT,PSTF,PTT,PTF,RTT,RTF,RCT,RCF,CPC,CRC,CRE,RER,ANF,RNF,FPR,FDR,RPTE"),
    (
        "xacmut",
        "PSTT,PSTF,PTT,PTF,RTT,RTF,RCT,RCF,CPC,CRC,CRE,RER,RPT,ANR,RUF,AUF,CLF,ANF,RNF,CCF,FPR,FDR,CNOF",
    ),
    ("RPTE", "CB,RAL"),
    ("RIF", "RTF"),
    ("CPCA", "CPC"),
    ("CRCA", "CRC"),
];

impl Operator {
    /// Its short name, in upper case.
    pub fn name(self) -> &'static str {
        Self::ROWS[self as usize].0
    }

    /// Its family.
    pub fn family(self) -> Family {
        Self::ROWS[self as usize].1
    }

    /// The fault that it seeds, in a few words.
    pub fn description(self) -> &'static str {
        Self::ROWS[self as usize].2
    }

    /// The operators that a comma-separated list names, in order and each once.
    ///
    /// An entry is an operator, a family, `all`, `xpa` or `xacmut`, in any letter case.
    pub fn parse_list(list: &str) -> Result<Vec<Self>> {
        let names = list.split([',', ' ']).filter(|name| !name.is_empty());
        let operators: BTreeSet<Self> = names.map(Self::named).flatten_ok().try_collect()?;
        if operators.is_empty() {
            return Err(Diagnostic::error("unknown-operator", "no operator is named").with_help(choices()));
        }
        Ok(Vec::from_iter(operators))
    }

    fn named(name: &str) -> Result<Vec<Self>> {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        if let Some((_, list)) = SETS.iter().find(|(known, _)| is(known)) {
            return Self::parse_list(list);
        }
        let chosen = |operator: &Self| is("all") || is(operator.name()) || is(operator.family().name());
        let operators: Vec<_> = Self::ALL.iter().copied().filter(chosen).collect();
        if operators.is_empty() { Err(unknown(name)) } else { Ok(operators) }
    }
}

fn unknown(name: &str) -> Diagnostic {
    let groups = Family::ALL.map(Family::name).into_iter().chain(SETS.map(|(name, _)| name));
    let guess = nearest(name, Operator::ALL.iter().map(|operator| operator.name()).chain(groups));
    let guess = guess.map(|guess| format!("did you mean {guess}? ")).unwrap_or_default();
    Diagnostic::error("unknown-operator", format!("there is no operator or family {name:?}"))
        .with_help(guess + &choices())
}

fn choices() -> String {
    format!("choose from all, crsr, classic, element, xpa, xacmut, {}", Operator::ALL.iter().format(", "))
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
