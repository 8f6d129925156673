//! A world's params as knobs.

use pcg_engine::world::{Blueprint, WorldParam};

use crate::document::{Card, Knob, has_widget};

/// The knobs of a running world, and how it differs from its file.
pub fn card(file: &Blueprint, running: &Blueprint) -> Card {
    let addresses: Vec<_> = running.levels().iter().flat_map(|it| it.graph().addresses()).collect();
    // Only a graph knows whether a param is an integer or an enum. One that none has does nothing.
    let knob = |param: &WorldParam| {
        let key = key_of(param);
        let mut knob = Knob::new(addresses.iter().find(|it| it.key == key && has_widget(it))?);
        knob.address.value = param.value().clone();
        knob.min = knob.min.into_iter().chain(param.min()).reduce(f64::max);
        knob.max = knob.max.into_iter().chain(param.max()).reduce(f64::min);
        knob.description = param.description().map_or(knob.description, str::to_owned);
        knob.note = param.note().map(str::to_owned).or(knob.note);
        Some(knob)
    };
    let seed = (file.seed() != running.seed()).then(|| ("seed".to_owned(), running.seed().into()));
    let turned = running.params().iter().zip(file.params()).filter(|(a, b)| a.value() != b.value());
    let turned = turned.map(|(param, _)| (key_of(param), param.value().clone()));
    Card {
        sections: vec![(String::new(), running.params().iter().filter_map(knob).collect())],
        changes: seed.into_iter().chain(turned).collect(),
        ..Card::default()
    }
}

fn key_of(param: &WorldParam) -> String {
    format!("${}", param.name())
}
