//! Changing a running world: its graphs, params, inputs and blueprint.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::spatial::Aabb;
use pcg_scheduler::FloatMode;

use super::bind::Source;
use super::level::Layout;
use super::{Bind, Blueprint, Coord, Level, LevelBuilder, World, refusal};
use crate::{Error, Graph, Item, Param, Result};

impl World {
    /// Edits a level's graph, and reads again the changed files that graphs name. Its cells go
    /// stale unless that changes nothing for them. If `edit` fails, or leaves a graph that the
    /// level cannot use, nothing changes.
    pub fn edit<T>(
        &mut self,
        level: &str,
        edit: impl FnOnce(&mut Graph) -> Result<T>,
    ) -> Result<T> {
        let level = self.blueprint.level(level)?;
        let (index, mut graph) = (level.index, level.graph().clone());
        let outcome = edit(&mut graph)?;
        let (edited, _mode) = (level.edited(graph, self.blueprint.params()), FloatMode::standard());
        self.adopt(self.blueprint.with_level(index, &edited)?, true);
        Ok(outcome)
    }

    /// Changes one of the world's [params](Blueprint::params), named without a `$`. That makes the
    /// levels that use it stale. If it fails, nothing changes.
    pub fn set_param(&mut self, name: &str, value: impl Into<Param>) -> Result<()> {
        let names = self.blueprint.params().iter().map(|param| param.name());
        let place = names.clone().position(|it| it == name);
        let place = place.ok_or_else(|| Error::unknown("world param", name, names).in_world())?;
        let edited = Blueprint::clone(&self.blueprint).with_param(place, value.into())?;
        let _mode = FloatMode::standard();
        self.adopt(edited, false);
        Ok(())
    }

    /// Takes another blueprint, such as its own loaded again, and reads changed files again. Only the
    /// cells that could see a difference go stale.
    ///
    /// Inputs and images that were set on this world go with the old blueprint. From the first level
    /// with another name or cell size on, cells are evicted.
    pub fn reload(&mut self, blueprint: Blueprint) {
        let _mode = FloatMode::standard();
        self.images.clear();
        self.adopt(blueprint, true);
        self.reset_demands();
    }

    /// Replaces the items of a level's `dataInput` node. If the input has a reach, only the cells whose
    /// parts change go stale.
    pub fn set_input(
        &mut self,
        level: &str,
        node: &str,
        items: impl IntoIterator<Item = impl Into<Item>>,
    ) -> Result<()> {
        let (level, address) = (self.blueprint.level(level)?, format!("{node}.items"));
        level.graph().check_input(node).map_err(|error| level.blame(error).in_world())?;
        let (index, old) = (level.index, level.options.binds.get(&address));
        let bind = Bind(Bind::items(items).0, old.and_then(|old| old.1));
        match old {
            // Nothing needs checking, and a game may do this in every frame.
            Some(Bind(Source::Items(_), Some(_))) => {
                let level = &mut Arc::make_mut(&mut self.blueprint).levels[index];
                Arc::make_mut(&mut level.options).binds.insert(address.clone(), bind);
                let _mode = FloatMode::standard();
                let basis = self.work[index].basis.with_data_of(&self.blueprint, |_| false);
                self.recheck(basis, |changed| changed == address, |_| false);
                Ok(())
            }
            Some(Bind(Source::Parent(_) | Source::Level(..), _)) => Err(level.blame(refusal(
                format!("node {node:?} gets its items from another level; set that one's input"),
            ))),
            _ => self.rebind(index, address, bind),
        }
    }

    /// Binds an [address](Graph::set) of a level, in place of any earlier bind, input or setting there.
    /// This is how a world that was loaded gets a [supply](Bind::supply). If it fails, nothing changes.
    pub fn set_bind(&mut self, level: &str, address: &str, bind: Bind) -> Result<()> {
        self.rebind(self.blueprint.level(level)?.index, address.to_owned(), bind)?;
        self.reset_demands();
        Ok(())
    }

    fn rebind(&mut self, index: usize, address: String, bind: Bind) -> Result<()> {
        let (level, _mode) = (&self.blueprint.levels()[index], FloatMode::standard());
        let mut options = LevelBuilder::clone(&level.options).bind(address, bind);
        let settings = level.options.settings.keys();
        for replaced in
            Vec::from_iter(settings.filter(|it| options.bind_over(level.graph(), it).is_some()))
        {
            options.settings.shift_remove(replaced);
        }
        self.adopt(self.blueprint.with_level(index, &options)?, false);
        Ok(())
    }

    /// Makes every cell stale, so that it is cooked again when it is next wanted. Images, meshes
    /// and tables that its graphs name, and that have changed, are read again.
    pub fn invalidate(&mut self) {
        self.reread_files();
        (0..self.work.len()).for_each(|level| self.make_stale(level, |_| true));
    }

    /// Makes a level's cells stale.
    pub fn invalidate_level(&mut self, level: &str) -> Result<()> {
        let index = self.blueprint.level(level)?.index;
        self.reread_files();
        self.make_stale(index, |_| true);
        Ok(())
    }

    /// Makes one cell stale, if it is stored or being cooked.
    pub fn invalidate_cell(&mut self, level: &str, coord: impl Into<Coord>) -> Result<()> {
        let level = self.blueprint.level(level)?;
        let coord = level.check_coord(coord.into())?;
        self.make_stale(level.index, |it| it == coord);
        Ok(())
    }

    /// Makes stale the cells of a level that could see into a box, with their halo or the reach of a
    /// [supply](Bind::supply). The box includes its faces. A path level's cells have none, so it refuses.
    pub fn invalidate_region(&mut self, level: &str, min: [f64; 3], max: [f64; 3]) -> Result<()> {
        let (level, [min, max]) = (self.blueprint.level(level)?, [min, max].map(DVec3::from));
        if !min.cmple(max).all() {
            return Err(refusal(format!("the region from {min} to {max} ends below its start")));
        }
        let (index, layout, sight) = (level.index, level.layout, level.sight());
        if let Layout::Sectors(_) = layout {
            return Err(level.blame(refusal("its cells cover an arc; use invalidate_cell")));
        }
        let region = Aabb { min, max };
        self.make_stale(index, |coord| {
            let Layout::Grid(grid) = layout else { return true };
            let [min, max] = grid.bounds(coord);
            Aabb { min, max }.grown(sight).overlaps(&region)
        });
        Ok(())
    }

    fn reread_files(&mut self) {
        if self.blueprint.levels().iter().any(|level| level.graph().files.has_read_files()) {
            let _mode = FloatMode::standard();
            self.adopt(Blueprint::clone(&self.blueprint), true);
        }
    }
}

impl Level {
    /// How far outside a cell the host's data can matter to it.
    fn sight(&self) -> f64 {
        let supplies = self.options.binds.values().filter(|bind| bind.is_supplied());
        supplies.filter_map(|bind| Some(bind.1?.reach)).fold(self.halo().unwrap_or(0.0), f64::max)
    }
}

impl Blueprint {
    fn with_level(&self, index: usize, edited: &LevelBuilder) -> Result<Self> {
        self.rebuilt(|place, options| {
            if place == index {
                options.clone_from(edited);
            }
            Ok(())
        })
    }
}
