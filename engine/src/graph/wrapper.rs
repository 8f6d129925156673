//! What tells the wrappers apart: their reserved pins and their own params.

use super::{ExposedPin, Wrapper, rules};
use crate::{Error, Param, ParamSchema, ParamType, Pin, PinKind, Result};

const ITERATED: [&str; 2] = ["each", "eachPoint"];
const CARRY: [&str; 1] = ["carry"];
const REPORTS: [&str; 2] = ["rounds", "converged"];

fn among<'a>(pins: &'a [ExposedPin], names: &[&str]) -> Vec<&'a str> {
    pins.iter().map(|pin| pin.name.as_str()).filter(|name| names.contains(name)).collect()
}

impl Wrapper {
    pub const ALL: [Self; 5] =
        [Self::Subgraph, Self::ForEach, Self::RepeatUntil, Self::ApplyRules, Self::WithNormals];

    pub fn name(self) -> &'static str {
        match self {
            Self::Subgraph => "subgraph",
            Self::ForEach => "forEach",
            Self::RepeatUntil => "repeatUntil",
            Self::ApplyRules => "applyRules",
            Self::WithNormals => "withNormals",
        }
    }

    pub(super) fn article(self) -> &'static str {
        if self == Self::ApplyRules { "an" } else { "a" }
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
            Self::ApplyRules => return rules::check_names(inputs, outputs),
            Self::Subgraph | Self::RepeatUntil | Self::WithNormals if !iterated.is_empty() => {
                format!("only a forEach may have an input named {:?}", iterated[0])
            }
            Self::Subgraph | Self::ForEach | Self::WithNormals if carried > 0 => {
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
            Self::WithNormals if inputs.is_empty() || outputs.is_empty() => {
                "a withNormals needs an input for its points, and an output".to_owned()
            }
            _ => return Ok(()),
        }))
    }

    /// Whether a loop runs over this input, which then takes any number of connections.
    pub(super) fn loops_over(input: &str) -> bool {
        ITERATED.contains(&input) || CARRY.contains(&input)
    }

    /// The inputs that come before the exposed ones.
    pub(crate) fn own_inputs(self) -> Vec<Pin> {
        if self == Self::ApplyRules { vec![Pin::IN] } else { Vec::new() }
    }

    /// The outputs that follow the exposed ones.
    pub(crate) fn own_outputs(self) -> Vec<Pin> {
        let reports = REPORTS.map(|name| Pin::of(name, PinKind::Value));
        match self {
            Self::RepeatUntil => reports.into(),
            Self::ApplyRules => [[Pin::OUT, Pin::geometry("trail")], reports].concat(),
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
            Self::WithNormals => vec![
                schema(
                    "normalStep",
                    ParamType::F32,
                    0.1.into(),
                    "How far to each side of a point the body is tried. Finer bumps are smoothed over.",
                )
                .at_least(1e-6),
            ],
            Self::ApplyRules => {
                let name = |name, default: &str, help| {
                    schema(name, ParamType::String, default.into(), help)
                };
                let list = |name, help| {
                    schema(name, ParamType::StringList, Param::Texts(Vec::new()), help)
                };
                vec![
                    schema(
                        "maxDepth",
                        ParamType::U32,
                        32.into(),
                        "The most rounds. Cells that still have a rule then come out as they are.",
                    )
                    .at_least(1)
                    .at_most(1024),
                    name("labelAttr", "piece", "The string attribute that names each cell's rule."),
                    name(
                        "depthAttr",
                        "ruleDepth",
                        "Gets the round, from 0, in which a cell met its rule or was finished. Empty writes none.",
                    ),
                    name(
                        "rollAttr",
                        "ruleRoll",
                        "Gets a random number from 0 up to 1, new each time a cell meets a rule. Empty writes none.",
                    ),
                    name(
                        "parentAttr",
                        "ruleParent",
                        "Gets the row of `trail` that a cell was made from, or -1. Empty writes none.",
                    ),
                    list(
                        "scoped",
                        "Rules whose cells share a roll with all that descend from the same ancestor.",
                    ),
                    list(
                        "scopeOf",
                        "For each of `scoped`, the rule that the ancestor met, or `root` for the point of `in`.",
                    ),
                ]
            }
            _ => Vec::new(),
        }
    }
}
