//! The cells in which a reach that is too small would show first.

use glam::DVec3;
use indexmap::IndexSet;
use pcg_kernels::Exec;
use pcg_kernels::spatial::Aabb;

use super::Crop;
use crate::world::grid::Grid;
use crate::world::level::Layout;
use crate::world::{Bind, Blueprint, CellContext, Coord, Level};
use crate::{Item, Result};

/// How many places on an item are tried.
const PLACES: usize = 4096;
/// How many cells are taken that hold some of an item, that only just miss more of a polyline, and
/// that only just miss another thing.
const QUOTAS: [usize; 3] = [3, 6, 6];

impl Level {
    /// Whether any of its binds has a reach.
    pub(crate) fn has_reach(&self) -> bool {
        self.options.binds.values().any(|bind| bind.1.is_some())
    }
}

impl Blueprint {
    /// The same world, but one level gets all its inputs whole.
    pub(crate) fn without_reaches(&self, level: &Level) -> Result<Self> {
        self.rebuilt(|index, options| {
            options.binds.values_mut().filter(|_| index == level.index).for_each(|it| it.1 = None);
            Ok(())
        })
    }
}

impl CellContext<'_> {
    /// Cells of its level that are on and beside the elements of what it gets a part of.
    pub(crate) fn cells_at_reach(&self, exec: &Exec) -> Result<Vec<Coord>> {
        let (level, mut cells) = (self.level(), Vec::new());
        let Layout::Grid(grid) = level.layout else { return Ok(cells) };
        for (address, bind) in &level.options.binds {
            let Some(crop) = bind.1 else { continue };
            let whole = Bind(bind.0.clone(), None).handed(address, self, exec)?;
            let items = whole.iter().flatten().filter(|item| item.as_value().is_none());
            for item in items.take(QUOTAS[0]) {
                cells.extend(crop.probes(level, address, grid, item, exec)?);
            }
        }
        Ok(cells)
    }
}

impl Crop {
    fn probes(
        self,
        level: &Level,
        address: &str,
        grid: Grid,
        item: &Item,
        exec: &Exec,
    ) -> Result<Vec<Coord>> {
        let mut places = item.places(grid.size / 4.0, PLACES);
        places.retain(|&place| place.is_finite() && grid.check_within_reach(place).is_ok());
        let cell_of = |place: DVec3| grid.coord((place / grid.size).floor().as_i64vec3().into());
        let mut found = [(); 3].map(|()| IndexSet::new());
        let stride = places.len().div_ceil(QUOTAS[0]).max(1);
        found[0].extend(places.iter().step_by(stride).map(|&place| cell_of(place)));

        // For each place and way, the first cell that is past the reach, and how far that is.
        let ways = DVec3::AXES.into_iter().filter(|way| grid.spatial || way.y == 0.0);
        let ways = ways.flat_map(|way| [way, -way]);
        let mut misses = Vec::new();
        for (place, way) in places.iter().flat_map(|&it| ways.clone().map(move |way| (it, way))) {
            let beyond = place + way * (self.reach + grid.size);
            if grid.check_within_reach(beyond).is_ok() {
                let [min, max] = grid.bounds(cell_of(beyond));
                misses.push((Aabb { min, max }.distance_squared(place).sqrt(), cell_of(beyond)));
            }
        }
        misses.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (options, frame) = (self.options(level, address), level.grid_frame());
        let exec = &Exec { frame: frame.as_ref(), ..*exec };
        for (distance, cell) in misses.into_iter().take(PLACES) {
            if found.iter().any(|cells| cells.contains(&cell)) {
                continue;
            }
            let [min, max] = grid.bounds(cell);
            let part =
                |reach| item.part(exec, options, Aabb { min, max }, reach).map(|it| it.counts);
            let (given, wider) = (part(self.reach)?, part(distance)?);
            let kind = if given[1] == wider[1] { 1 } else { 2 };
            if given != wider && found[kind].len() < QUOTAS[kind] {
                found[kind].insert(cell);
            }
            if (1..3).all(|kind| found[kind].len() == QUOTAS[kind]) {
                break;
            }
        }
        Ok(found.into_iter().flatten().collect())
    }
}
