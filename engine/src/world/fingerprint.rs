//! Digests of what a level's cells depend on.

use xxhash_rust::xxh3::xxh3_128;

use super::bind::Source;
use super::{Blueprint, Level, Space};
use crate::data::ContentKey;
use crate::{Digest, Graph, Result};

impl Blueprint {
    /// For each level: with a coordinate, it decides a cell's outputs, unless the level
    /// [is not keyed](Self::keyed_levels). It covers whole files and whole levels, so any edit to them
    /// changes it. Names, notes, radii and windows are no part of it.
    pub(crate) fn fingerprints(&self) -> Result<Vec<Digest>> {
        let mut fingerprints: Vec<Digest> = Vec::new();
        // Only cell space reads precise positions, but any level can hand them down.
        let has_cell_space = self.levels().iter().any(|level| level.space() == Space::Cell);
        let mut precise_inputs: Vec<String> = Vec::new();
        for level in self.levels() {
            // Bound, so that the values which binds replace do not count.
            let graph = self.sample_graph(level).map_err(|error| level.blame(error))?;
            let parent = fingerprints.last().filter(|_| level.binds_parent());
            let mut text = format!("{} {parent:?}", graph.fingerprint());
            let source = |place: usize| level.sources().nth(place).map(|it| fingerprints[it]);
            let corrections = graph.corrections().map_err(|error| level.blame(error))?;
            text += &level.describe(&graph, self.seed(), corrections, |place| {
                source(place).map(|it| it.to_string()).unwrap_or_default()
            });
            for bind in level.options.binds.values() {
                if let Source::Items(items) = &bind.0 {
                    text += &String::from(ContentKey::of_items(items));
                }
            }
            if has_cell_space {
                let mut inputs = String::from(graph.inputs_key());
                inputs.extend(level.sources().map(|source| precise_inputs[source].as_str()));
                let key = precise_inputs.push_mut(ContentKey::of_text(&inputs).into());
                text.extend((level.space() == Space::Cell).then_some(key.as_str()));
            }
            fingerprints.push(Digest(xxh3_128(text.as_bytes())));
        }
        Ok(fingerprints)
    }

    /// For each level, whether its fingerprint covers all that its cells depend on. No digest can
    /// cover the host's own code or data, here or in a level that it reads.
    pub(crate) fn keyed_levels(&self) -> Vec<bool> {
        let mut keyed: Vec<bool> = Vec::new();
        for level in self.levels() {
            let is_supplied = level.options.binds.values().any(|bind| bind.is_supplied());
            let is_own = !is_supplied && !level.runs_host_code;
            keyed.push(is_own && level.sources().all(|source| keyed[source]));
        }
        keyed
    }
}

impl Level {
    /// Covers all that its cells depend on but data: items, files and the levels that it reads. `graph`
    /// is its own, with the binds that are the same in every cell.
    pub(super) fn footprint_key(&self, graph: &Graph, seed: u32) -> ContentKey {
        // A body that refuses its values never cooks, so it has no result to correct.
        let corrections = graph.corrections().unwrap_or_default();
        let own = self.describe(graph, seed, corrections, |place| place.to_string());
        let version = env!("CARGO_PKG_VERSION");
        ContentKey::of_text(&format!("{version} {} {own}", graph.document_digest()))
    }

    /// Its cells and binds. `source` says what to call a level, by its place among those that it reads.
    fn describe(
        &self,
        graph: &Graph,
        seed: u32,
        corrections: u64,
        source: impl Fn(usize) -> String,
    ) -> String {
        let mut text = format!("{:?} {:?} {:?}", self.layout, self.halo(), self.outputs.0);
        for (address, bind) in &self.options.binds {
            text += &match &bind.0 {
                Source::Level(name, output) => {
                    let place = self.reads().position(|it| it == name).unwrap_or_default();
                    format!("{address:?} Level({}, {output:?})", source(place))
                }
                Source::Items(_) => format!("{address:?} Items"),
                other => format!("{address:?} {other:?}"),
            };
            if let Source::Seed(..) | Source::Host(_) | Source::Supply(_) = bind.0 {
                text += &format!("{seed} {}", self.index);
            }
            text.extend(bind.1.map(|crop| format!(" {crop:?}")));
        }
        if corrections > 0 {
            text += &format!(" corrected {corrections}");
        }
        // Its grid, and which nodes place it, depend on other levels too.
        text.extend(graph.space.as_ref().map(|space| format!(" in {space:?}")));
        text
    }

    fn binds_parent(&self) -> bool {
        let mut binds = self.options.binds.values();
        binds.any(|bind| matches!(bind.0, Source::Parent(_) | Source::Host(_)))
    }
}
