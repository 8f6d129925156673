//! The values worth turning, and which of them differ from the graph as it was opened.

use std::collections::HashMap;

use anyhow::Result;
use pcg_engine::world::{Blueprint, WorldParam};
use pcg_engine::{Address, Graph, Param, ParamType, Scope};

use super::panel::{Control, Panel};

/// What the knobs card shows.
#[derive(Debug, Default)]
pub struct Card {
    pub sections: Vec<(String, Vec<Knob>)>,
    /// Whether a panel file made the sections, which are then tabs.
    pub is_tabbed: bool,
    /// What the panel file names that the graph cannot give.
    pub problems: Vec<String>,
    /// Setting these in order turns the graph as opened into the graph as it is, but for its shape.
    pub changes: Vec<(String, Param)>,
}

/// An address, and how to offer it.
#[derive(Clone, Debug)]
pub struct Knob {
    pub address: Address,
    /// More addresses that get the same value.
    pub also: Vec<String>,
    pub label: String,
    pub description: String,
    pub note: Option<String>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    step: Option<f64>,
    pub unit: Option<String>,
}

impl Knob {
    pub fn new(address: &Address) -> Self {
        let schema = &address.schema;
        Self {
            address: address.clone(),
            also: Vec::new(),
            label: schema.name().to_owned(),
            description: schema.description().to_owned(),
            note: schema.note().map(str::to_owned),
            min: schema.min(),
            max: schema.max(),
            step: None,
            unit: None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.address.schema.param_type(), ParamType::I32 | ParamType::U32)
    }

    /// The graph param that writes it, which must be turned instead.
    pub fn driver(&self) -> Option<&str> {
        driver(&self.address)
    }

    /// Unless one is given, about 200 steps cover the range, each 1, 2 or 5 times a power of ten.
    pub fn step(&self) -> Option<f64> {
        self.step.or(self.is_integer().then_some(1.0)).or_else(|| {
            let least = (self.max? - self.min?) / 200.0;
            let power = least.log10().floor();
            let steps = [1, 2, 5, 10].map(|factor| format!("{factor}e{power}").parse::<f64>());
            steps.into_iter().flatten().find(|&step| step > 0.0 && step >= least * (1.0 - 1e-9))
        })
    }
}

fn driver(address: &Address) -> Option<&str> {
    match &address.scope {
        Scope::Node { driver, .. } => driver.as_deref(),
        _ => None,
    }
}

fn is_plain(address: &Address) -> bool {
    !matches!(address.value, Param::Field(_))
}

impl Card {
    pub(super) fn new(
        addresses: &[Address],
        panel: Option<&Panel>,
        changes: Vec<(String, Param)>,
    ) -> Self {
        let mut card = Self { is_tabbed: panel.is_some(), changes, ..Self::default() };
        let Some(panel) = panel else {
            let offered = |it: &&Address| it.exposed && is_plain(it) && driver(it).is_none();
            for address in addresses.iter().filter(offered) {
                let title = match &address.scope {
                    Scope::Node { node, .. } | Scope::Inline { node, .. } => node,
                    _ => "",
                };
                match card.sections.last_mut().filter(|(last, _)| last == title) {
                    Some((_, knobs)) => knobs.push(Knob::new(address)),
                    None => card.sections.push((title.to_owned(), vec![Knob::new(address)])),
                }
            }
            return card;
        };
        let by_key = addresses.iter().map(|address| (&*address.key, address)).collect();
        for section in &panel.sections {
            let knobs = section.controls.iter().filter_map(|it| card.knob(it, &by_key)).collect();
            card.sections.push((section.title.clone(), knobs));
        }
        card
    }

    fn knob(&mut self, control: &Control, by_key: &HashMap<&str, &Address>) -> Option<Knob> {
        let mut find = |key: &str, like: Option<&Address>| {
            let ty = |address: &Address| address.schema.param_type();
            let problem = match by_key.get(key) {
                None => "is not in the graph",
                Some(it) if !is_plain(it) => "holds a field",
                Some(it) if like.is_some_and(|like| ty(like) != ty(it)) => "is of another type",
                Some(it) if like.is_some() && driver(it).is_some() => "is set by a graph param",
                Some(&address) => return Some(address),
            };
            self.problems.push(format!("the panel names {key}, which {problem}"));
            None
        };
        let address = find(&control.param, None)?;
        let also = control.also.iter().filter(|key| find(key, Some(address)).is_some());
        let plain = Knob::new(address);
        Some(Knob {
            also: also.cloned().collect(),
            label: control.label.clone().unwrap_or(plain.label),
            description: control.description.clone().unwrap_or(plain.description),
            min: control.min.or(plain.min),
            max: control.max.or(plain.max),
            step: control.step,
            unit: control.unit.clone(),
            note: plain.note,
            address: plain.address,
        })
    }

    /// The changes as flags for `pcg`, quoted for a POSIX shell.
    pub fn flags(&self) -> Result<String> {
        let flag = |(address, value): &(String, Param)| {
            let value = match value {
                Param::Field(field) => format!("{field:#}"),
                plain => plain.to_json(),
            };
            Ok(format!("--set {}", shlex::try_quote(&format!("{address}={value}"))?))
        };
        Ok(self.changes.iter().map(flag).collect::<Result<Vec<_>>>()?.join(" "))
    }
}

/// Replays the differences on a copy of `from`, so that what follows from an earlier one, such as a
/// slot that a graph param drives, is not listed again.
pub(super) fn changes(from: &Graph, to: &Graph) -> Vec<(String, Param)> {
    let values = to.addresses().into_iter().map(|address| (address.key, address.value));
    let (fields, plain): (Vec<_>, Vec<_>) =
        values.partition(|(_, value)| matches!(value, Param::Field(_)));
    let (mut replayed, mut changes) = (from.clone(), Vec::<(String, Param)>::new());
    let seed = ("seed".to_owned(), to.seed().into());
    for (key, value) in [seed].into_iter().chain(plain).chain(fields) {
        let differs = replayed.get(&key).is_ok_and(|before| before != value);
        if differs && replayed.set(&key, value.clone()).is_ok() {
            // A rewritten field brings its own inline values.
            changes.retain(|(earlier, _)| earlier.rsplit_once('.').is_none_or(|it| it.0 != key));
            changes.push((key, value));
        }
    }
    changes
}

/// A world's params as knobs, and how it differs from the world as it was opened.
pub(super) fn of_world(opened: &Blueprint, world: &Blueprint) -> Card {
    let addresses: Vec<_> = world.levels().iter().flat_map(|it| it.graph().addresses()).collect();
    let key_of = |param: &WorldParam| format!("${}", param.name());
    // Only a graph knows whether a param is an integer or an enum. One that none has does nothing.
    let knob = |param: &WorldParam| {
        let key = key_of(param);
        let mut knob = Knob::new(addresses.iter().find(|it| it.key == key && is_plain(it))?);
        knob.address.value = param.value().clone();
        knob.min = knob.min.into_iter().chain(param.min()).reduce(f64::max);
        knob.max = knob.max.into_iter().chain(param.max()).reduce(f64::min);
        knob.description = param.description().map_or(knob.description, str::to_owned);
        knob.note = param.note().map(str::to_owned).or(knob.note);
        Some(knob)
    };
    let seed = (opened.seed() != world.seed()).then(|| ("seed".to_owned(), world.seed().into()));
    let is_turned = |param: &&WorldParam| {
        opened.params().iter().any(|it| it.name() == param.name() && it.value() != param.value())
    };
    let turned = world.params().iter().filter(is_turned);
    let turned = turned.map(|param| (key_of(param), param.value().clone()));
    Card {
        sections: vec![(String::new(), world.params().iter().filter_map(knob).collect())],
        changes: seed.into_iter().chain(turned).collect(),
        ..Card::default()
    }
}
