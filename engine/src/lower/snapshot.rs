//! A node's output, waiting for the tape to run.

use pcg_kernels::geometry::{Attributes, Geometry};
use pcg_kernels::tape::Results;
use pcg_kernels::{Exec, Result};

/// How to put a geometry together from a tape's [`Results`].
pub(crate) enum Snapshot {
    Edited {
        surroundings: Geometry,
        attributes: Attributes,
        stage: usize,
        /// A column's place, one of its components, and the stored plane that replaces it.
        stored: Vec<(usize, usize, usize)>,
    },
    /// The input's points whose indices are in this stored plane, with the topology that joins them.
    Subset { input: Geometry, survivors: usize },
}

impl Snapshot {
    pub fn assemble(self, exec: &Exec, results: &Results) -> Result<Geometry> {
        match self {
            Self::Edited { mut surroundings, mut attributes, stage, stored } => {
                let has_ids = attributes.has_ids();
                for (place, component, plane) in stored {
                    attributes.columns_mut()[place].planes_mut()[component] =
                        results.planes[plane].clone();
                }
                attributes.mark_ids(has_ids);
                let domain = attributes.domain();
                surroundings[domain] = attributes.with_len(results.counts[stage]);
                Ok(surroundings)
            }
            Self::Subset { input, survivors } => {
                let survivors = results.planes[survivors].words().dense().unwrap_or_default();
                input.keep_points_and_topology(exec, survivors)
            }
        }
    }
}
