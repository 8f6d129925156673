//! What a search finds.

use smol_str::SmolStr;

use crate::Id;
use crate::world::Cell;

/// An instance that a [`Search`](super::Search) found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub(super) cell: Option<Cell>,
    pub(super) output: SmolStr,
    pub(super) output_index: usize,
    pub(super) asset_id: SmolStr,
    pub(super) batch: usize,
    pub(super) index: usize,
    pub(super) id: Option<Id>,
    pub(super) position: [f64; 3],
    pub(super) distance: f64,
}

impl Hit {
    /// The cell that holds it, if a world was searched.
    pub fn cell(&self) -> Option<&Cell> {
        self.cell.as_ref()
    }

    /// The name of its output.
    pub fn output(&self) -> &str {
        &self.output
    }

    /// Its asset.
    pub fn asset_id(&self) -> &str {
        &self.asset_id
    }

    /// Its batch's place among the output's [instances](crate::Cooked::instances).
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// Its place in that batch.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its id, if its point had one.
    pub fn id(&self) -> Option<Id> {
        self.id
    }

    /// Where it stands in the world.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// How far it stands from the place that was asked about, or how far the ray went to reach it.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Nearest first. Ties do not depend on the order in which cells were stored.
    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        let key = |it: &Self| {
            let cell = it.cell().map(|cell| (cell.level_index(), cell.coord()));
            (cell, it.output_index, it.batch, it.index)
        };
        self.distance.total_cmp(&other.distance).then_with(|| key(self).cmp(&key(other)))
    }
}

/// What a ray can hit of an asset, in the asset's own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum HitShape {
    /// The box around its batch's [mesh](crate::Batch::mesh), or nothing if that has none.
    #[default]
    MeshBox,
    /// The box between this low and this high corner.
    Box([f64; 3], [f64; 3]),
    /// Nothing: rays pass through it.
    Nothing,
}
