//! A digest of all that a level's cells depend on.

use xxhash_rust::xxh3::xxh3_128;

use super::bind::Source;
use super::{Blueprint, Level};
use crate::{Digest, Result};

impl Blueprint {
    /// For each level: with a coordinate, it decides a cell's outputs, unless the level
    /// [runs the host's code](Level::runs_host_code). Names, radii and windows are no part of it.
    pub(crate) fn fingerprints(&self) -> Result<Vec<Digest>> {
        let mut fingerprints: Vec<Digest> = Vec::new();
        for level in self.levels() {
            // Bound, so that the values which binds replace do not count.
            let graph = self.sample_graph(level).map_err(|error| level.blame(error))?;
            let parent = fingerprints.last().filter(|_| level.reads_parent());
            let mut text = format!("{} {parent:?}", graph.fingerprint());
            text += &format!("{:?} {:?} {:?}", level.layout, level.halo(), level.outputs.0);
            for (address, bind) in &level.options.binds {
                text += &format!("{address:?} {:?}", bind.0);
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
}

impl Level {
    /// Whether a cell may look at its parent's outputs.
    pub(crate) fn reads_parent(&self) -> bool {
        let mut binds = self.options.binds.values();
        self.index > 0 && binds.any(|bind| matches!(bind.0, Source::Parent(_) | Source::Host(_)))
    }

    /// Whether a bind or a node is the host's own code, which no digest can cover.
    pub(crate) fn runs_host_code(&self) -> bool {
        self.options.binds.values().any(|bind| matches!(bind.0, Source::Host(_)))
            || self.graph().has_host_node()
    }
}
