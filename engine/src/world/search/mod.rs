//! Finding instances near a place or along a ray.

mod hit;
mod ray;

use glam::DVec3;
use pcg_kernels::spatial::Aabb;
use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;

pub use hit::{Hit, HitShape};
use ray::Ray;

use super::{Cell, World};
use crate::data::{Extent, InstanceTree};
use crate::{Batch, Cooked, Error, Item, Result};

/// The instances of a cook or of a world's stored cells, to ask about. Places are in the world, so a
/// cell's [origin](Cooked::origin) is taken care of.
///
/// The first search measures every batch, and indexes those that it comes near. Later ones reuse that.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a>(Scope<'a>);

#[derive(Clone, Copy, Debug)]
enum Scope<'a> {
    Cooked(&'a Cooked),
    /// With the place of the only level to search.
    World(&'a World, Option<usize>),
}

/// One batch that is searched.
struct Candidate<'a> {
    cell: Option<&'a Cell>,
    origin: DVec3,
    /// Its output's place and name.
    output: (usize, &'a str),
    /// Its own place in that output.
    place: usize,
    batch: &'a Batch,
    tree: &'a InstanceTree,
}

impl Cooked {
    /// Searches the instances of all its outputs.
    pub fn search(&self) -> Search<'_> {
        Search(Scope::Cooked(self))
    }
}

impl World {
    /// Searches the instances that are drawn: those of the [baked outputs](super::Level::baked_outputs)
    /// of the [cells to draw](super::Blueprint::cells_to_draw), stale or not. So none is found twice.
    pub fn search(&self) -> Search<'_> {
        Search(Scope::World(self, None))
    }

    /// Searches the baked outputs of all of one level's stored cells, drawn or not.
    pub fn search_level(&self, level: &str) -> Result<Search<'_>> {
        Ok(Search(Scope::World(self, Some(self.blueprint.level(level)?.index))))
    }

    /// Those of the stored cells that another level of detail hides.
    fn hidden_cells(&self) -> FxHashSet<(usize, super::Coord)> {
        let levels = self.blueprint.levels().iter();
        let levels = levels.filter(|it| it.replaces().is_some() || self.blueprint.is_replaced(it));
        let cells = levels.flat_map(|it| self.store.coords_of(it.index).map(|at| (it.index, at)));
        let mut hidden = FxHashSet::from_iter(cells.clone());
        self.blueprint.cells_to_draw(cells).for_each(|cell| _ = hidden.remove(&cell));
        hidden
    }
}

impl Search<'_> {
    /// The instances that stand within `radius` of a place, nearest first.
    pub fn within(self, place: [f64; 3], radius: f64) -> Result<Vec<Hit>> {
        let _mode = FloatMode::standard();
        let (place, mut limit) = (finite("place", place)?, length("radius", radius)?);
        let mut hits = Vec::new();
        self.each_batch(&mut |it| {
            let place = place - it.origin;
            let gap = |extent: &Extent| {
                let [min, max] = extent.around(DVec3::ZERO);
                Some(Aabb { min, max }.distance_squared(place).sqrt())
            };
            it.tree.search(it.batch, &mut limit, gap, |index, _| {
                let distance = it.offset(index).distance(place);
                hits.extend((distance <= radius).then(|| it.hit(index, distance)));
            });
            Ok(())
        })?;
        hits.sort_unstable_by(Hit::order);
        Ok(hits)
    }

    /// The first instance that a ray hits within `distance`, which may be infinite. `shape` is given an
    /// asset's id, and its answer is turned, scaled and moved with each instance.
    ///
    /// `direction` may have any length. A ray that starts inside a shape hits it at once, and an instance
    /// with a scale of 0 is never hit.
    pub fn first_along(
        self,
        origin: [f64; 3],
        direction: [f64; 3],
        distance: f64,
        shape: impl Fn(&str) -> HitShape,
    ) -> Result<Option<Hit>> {
        let _mode = FloatMode::standard();
        let (origin, mut limit) = (finite("origin", origin)?, length("distance", distance)?);
        let direction = finite("direction", direction)?;
        let direction = (direction / direction.abs().max_element()).try_normalize();
        let direction =
            direction.ok_or_else(|| Error::invalid("the direction must not be zero"))?;
        let mut first: Option<Hit> = None;
        self.each_batch(&mut |it| {
            let Some(corners) = it.corners(shape(it.batch.asset_id()))? else { return Ok(()) };
            let ray = Ray { origin: origin - it.origin, direction };
            let reach = corners[0].abs().max(corners[1].abs());
            let gap = |extent: &Extent| ray.entry(extent.around(reach));
            it.tree.search(it.batch, &mut limit, gap, |index, limit| {
                let own = ray.seen_from(&it.batch.transforms()[index]);
                if let Some(entry) = own.and_then(|ray| ray.entry(corners)).filter(|it| it <= limit)
                {
                    *limit = entry;
                    first =
                        first.take().into_iter().chain([it.hit(index, entry)]).min_by(Hit::order);
                }
            });
            Ok(())
        })?;
        Ok(first)
    }

    fn each_batch(self, visit: &mut dyn FnMut(Candidate) -> Result<()>) -> Result<()> {
        let mut search = |cell: Option<&Cell>, cooked: &Cooked, counts: &dyn Fn(&str) -> bool| {
            for (index, (name, items)) in cooked.outputs().enumerate().filter(|it| counts(it.1.0)) {
                for (place, (batch, tree)) in items.iter().flat_map(Item::searchable).enumerate() {
                    let (origin, output) = (cooked.origin, (index, name));
                    visit(Candidate { cell, origin, output, place, batch, tree })?;
                }
            }
            Ok(())
        };
        let (world, only) = match self.0 {
            Scope::Cooked(cooked) => return search(None, cooked, &|_| true),
            Scope::World(world, only) => (world, only),
        };
        let hidden = if only.is_none() { world.hidden_cells() } else { FxHashSet::default() };
        for (cell, cooked) in &mut world.store.entities.query::<(&Cell, &Cooked)>() {
            let level = &world.blueprint.levels()[cell.level_index()];
            let is_shown = !hidden.contains(&(level.index, cell.coord()));
            if only.map_or(is_shown, |only| only == level.index) {
                search(Some(cell), cooked, &|output| level.bakes(output))?;
            }
        }
        Ok(())
    }
}

impl Candidate<'_> {
    /// Where an instance stands, from the origin.
    fn offset(&self, index: usize) -> DVec3 {
        self.batch.transforms()[index].w_axis.truncate().as_dvec3()
    }

    fn hit(&self, index: usize, distance: f64) -> Hit {
        Hit {
            cell: self.cell.cloned(),
            output: self.output.1.into(),
            output_index: self.output.0,
            asset_id: self.batch.asset_id().into(),
            batch: self.place,
            index,
            id: self.batch.channels.ids().map(|ids| ids.get(index).into()),
            position: (self.origin + self.offset(index)).to_array(),
            distance,
        }
    }

    fn corners(&self, shape: HitShape) -> Result<Option<[DVec3; 2]>> {
        let [low, high] = match shape {
            HitShape::Nothing => return Ok(None),
            HitShape::MeshBox => return Ok(self.tree.mesh_box(self.batch)),
            HitShape::Box(low, high) => [low, high].map(DVec3::from),
        };
        if low.is_finite() && high.is_finite() && low.cmple(high).all() {
            return Ok(Some([low, high]));
        }
        Err(Error::invalid(format!(
            "the box of asset {:?} must go from a finite low corner to a high one, not from {low} to {high}",
            self.batch.asset_id()
        )))
    }
}

fn finite(name: &str, vector: [f64; 3]) -> Result<DVec3> {
    let refusal = || Error::invalid(format!("the {name} must be finite, not {vector:?}"));
    Some(DVec3::from(vector)).filter(|it| it.is_finite()).ok_or_else(refusal)
}

fn length(name: &str, length: f64) -> Result<f64> {
    let refusal = || Error::invalid(format!("the {name} must be 0 or more, not {length}"));
    (length >= 0.0).then_some(length).ok_or_else(refusal)
}
