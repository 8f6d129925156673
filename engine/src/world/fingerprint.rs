//! A digest of all that a level's cells depend on.

use xxhash_rust::xxh3::xxh3_128;

use super::bind::Source;
use super::{Blueprint, Level};
use crate::{Digest, Result};

impl Blueprint {
    /// For each level: with a coordinate, it decides a cell's outputs, unless the level
    /// [is not keyed](Self::keyed_levels). Names, notes, radii and windows are no part of it.
    pub(crate) fn fingerprints(&self) -> Result<Vec<Digest>> {
        let mut fingerprints: Vec<Digest> = Vec::new();
        for level in self.levels() {
            // Bound, so that the values which binds replace do not count.
            let graph = self.sample_graph(level).map_err(|error| level.blame(error))?;
            let parent = fingerprints.last().filter(|_| level.binds_parent());
            let mut text = format!("{} {parent:?}", graph.fingerprint());
            text += &format!("{:?} {:?} {:?}", level.layout, level.halo(), level.outputs.0);
            for (address, bind) in &level.options.binds {
                text += &match &bind.0 {
                    Source::Level(name, output) => {
                        let source = fingerprints[self.level(name)?.index];
                        format!("{address:?} Level({source}, {output:?})")
                    }
                    other => format!("{address:?} {other:?}"),
                };
                if let Source::Seed(..) = bind.0 {
                    text += &format!("{} {}", self.seed(), level.index);
                }
            }
            match graph.corrections().map_err(|error| level.blame(error))? {
                0 => {}
                corrections => text += &format!(" corrected {corrections}"),
            }
            fingerprints.push(Digest(xxh3_128(text.as_bytes())));
        }
        Ok(fingerprints)
    }

    /// For each level, whether its fingerprint covers all that its cells depend on. No digest can
    /// cover a bind or a node that is the host's own code, here or in a level that it reads.
    pub(crate) fn keyed_levels(&self) -> Vec<bool> {
        let mut keyed: Vec<bool> = Vec::new();
        for level in self.levels() {
            let runs_host_code = level.graph().has_host_node()
                || level.options.binds.values().any(|bind| matches!(bind.0, Source::Host(_)));
            keyed.push(!runs_host_code && level.sources().all(|source| keyed[source]));
        }
        keyed
    }
}

impl Level {
    fn binds_parent(&self) -> bool {
        let mut binds = self.options.binds.values();
        binds.any(|bind| matches!(bind.0, Source::Parent(_) | Source::Host(_)))
    }
}
