//! What tells the three wrappers apart: their reserved pins and their own params.

use super::{ExposedPin, Wrapper};
use crate::{Error, Param, ParamSchema, ParamType, Pin, PinKind, Result};

const ITERATED: [&str; 2] = ["each", "eachPoint"];
const CARRY: [&str; 1] = ["carry"];
const REPORTS: [&str; 2] = ["rounds", "converged"];

fn among<'a>(pins: &'a [ExposedPin], names: &[&str]) -> Vec<&'a str> {
    pins.iter().map(|pin| pin.name.as_str()).filter(|name| names.contains(name)).collect()
}

impl Wrapper {
    pub const ALL: [Self; 3] = [Self::Subgraph, Self::ForEach, Self::RepeatUntil];

    pub fn name(self) -> &'static str {
        match self {
            Self::Subgraph => "subgraph",
            Self::ForEach => "forEach",
            Self::RepeatUntil => "repeatUntil",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|wrapper| wrapper.name() == name)
    }

    /// The wrapper that a payload with these pins is meant for.
    pub(super) fn inferred(inputs: &[ExposedPin], outputs: &[ExposedPin]) -> Self {
        if !among(inputs, &CARRY).is_empty() || !among(outputs, &CARRY).is_empty() {
            Self::RepeatUntil
        } else if !among(inputs, &ITERATED).is_empty() {
            Self::ForEach
        } else {
            Self::Subgraph
        }
    }

    pub(super) fn check_pins(self, inputs: &[ExposedPin], outputs: &[ExposedPin]) -> Result<()> {
        let iterated = among(inputs, &ITERATED);
        let carried = among(inputs, &CARRY).len() + among(outputs, &CARRY).len();
        let taken = [among(outputs, &ITERATED), among(outputs, &REPORTS)].concat();
        Err(Error::invalid(match self {
            Self::Subgraph | Self::RepeatUntil if !iterated.is_empty() => {
                format!("only a forEach may have an input named {:?}", iterated[0])
            }
            Self::Subgraph | Self::ForEach if carried > 0 => {
                r#"only a repeatUntil may have a pin named "carry""#.to_owned()
            }
            Self::ForEach if iterated.len() != 1 => {
                r#"a forEach needs exactly one input named "each" or "eachPoint""#.to_owned()
            }
            Self::RepeatUntil if carried != 2 => {
                r#"a repeatUntil needs both an input and an output named "carry""#.to_owned()
            }
            Self::RepeatUntil if !taken.is_empty() => {
                format!("a repeatUntil reserves the output name {:?}", taken[0])
            }
            _ => return Ok(()),
        }))
    }

    /// Whether a loop runs over this input, which then takes any number of connections.
    pub(super) fn loops_over(input: &str) -> bool {
        ITERATED.contains(&input) || CARRY.contains(&input)
    }

    /// The outputs that follow the exposed ones.
    pub(crate) fn own_outputs(self) -> Vec<Pin> {
        match self {
            Self::RepeatUntil => REPORTS.map(|name| Pin::of(name, PinKind::Value)).into(),
            _ => Vec::new(),
        }
    }

    /// The params that follow the exposed ones.
    pub(crate) fn own_params(self) -> Vec<ParamSchema> {
        let schema = |name: &str, ty, default: Param, description: &str| ParamSchema {
            name: name.to_owned(),
            description: description.to_owned(),
            ..ParamSchema::of(ty, default)
        };
        match self {
            Self::RepeatUntil => vec![
                schema(
                    "maxRounds",
                    ParamType::U32,
                    12.into(),
                    "The most times that the body runs.",
                )
                .at_least(1)
                .at_most(1024),
                schema(
                    "settleAttr",
                    ParamType::String,
                    "moves".into(),
                    "The detail attribute that the body sets to zero when it has finished.",
                ),
            ],
            _ => Vec::new(),
        }
    }
}
