//! A world's description, apart from any viewpoint.

use pcg_scheduler::FloatMode;

use super::seams::check_halo;
use super::{CellContext, Level, LevelBuilder, refusal};
use crate::{Error, Geometry, Graph, Item, Meta, Result, Warning};

/// A checked seed and stack of levels: everything that decides what a world's cells hold.
#[derive(Clone, Debug)]
pub struct Blueprint {
    seed: u32,
    levels: Vec<Level>,
    max_cells_per_level: usize,
    pub(super) meta: Option<Meta>,
}

impl Blueprint {
    /// Checks the levels, which go from coarse to fine.
    pub fn new(seed: u32, levels: impl IntoIterator<Item = LevelBuilder>) -> Result<Self> {
        let mut blueprint = Self::empty(seed);
        levels.into_iter().try_for_each(|level| blueprint.push(level))?;
        blueprint.finished()
    }

    /// The same levels under another seed.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Sets the most cells that a level holds after an update. It is 256 unless set.
    pub fn with_max_cells_per_level(self, most: usize) -> Result<Self> {
        match most {
            0 => Err(refusal("maxCellsPerLevel must be at least 1")),
            _ => Ok(Self { max_cells_per_level: most, ..self }),
        }
    }

    /// The same world with a geometry in every free `dataInput` node of this id.
    pub(crate) fn bind_input(
        mut self,
        node: &str,
        read: impl FnOnce() -> Result<Geometry>,
    ) -> Result<Self> {
        let is_free = |level: &Level, id: &str| {
            let address = format!("{id}.items");
            level.options.binds.iter().all(|(bound, _)| *bound != address)
        };
        let inputs = self.levels.iter().flat_map(|level| {
            let free = level.graph().data_inputs().filter(|id| is_free(level, id));
            free.map(|id| (level.index, id.to_owned()))
        });
        let inputs: Vec<_> = inputs.collect();
        if inputs.iter().all(|(_, id)| id != node) {
            let ids = inputs.iter().map(|(_, id)| id);
            return Err(Error::unknown("dataInput node", node, ids).in_world());
        }
        let item = Item::from(read()?);
        for &(index, _) in inputs.iter().filter(|(_, id)| id == node) {
            let mut graph = self.levels[index].graph().clone();
            graph.set(&format!("{node}.items"), item.clone())?;
            self = self.with_graph(index, graph)?;
        }
        Ok(self)
    }

    /// The world's seed.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// The most cells that a level holds after an update.
    pub fn max_cells_per_level(&self) -> usize {
        self.max_cells_per_level
    }

    /// The title and description that its file gave.
    pub fn meta(&self) -> Option<&Meta> {
        self.meta.as_ref()
    }

    /// The levels, coarse to fine.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The [warnings](Graph::warnings) of each level's graph. Those about [seams](Self::seams) are apart.
    pub fn warnings(&self) -> Vec<Warning> {
        let of_level = |level: &Level| {
            let graph = self.sample_graph(level);
            let warnings = graph.as_ref().unwrap_or(level.graph()).warnings();
            Vec::from_iter(warnings.into_iter().map(|warning| warning.in_level(level.name())))
        };
        let _mode = FloatMode::standard();
        self.levels.iter().flat_map(of_level).collect()
    }

    /// The level of this name. The error lists the names there are.
    pub fn level(&self, name: &str) -> Result<&Level> {
        let names = self.levels.iter().map(Level::name);
        let found = self.levels.iter().find(|level| level.name() == name);
        found.ok_or_else(|| Error::unknown("level", name, names).in_world())
    }

    /// The level just above the one at `index`.
    pub(crate) fn above(&self, index: usize) -> Option<&Level> {
        self.levels.get(index.checked_sub(1)?)
    }

    pub(super) fn empty(seed: u32) -> Self {
        Self { seed, levels: Vec::new(), max_cells_per_level: 256, meta: None }
    }

    pub(super) fn push(&mut self, level: LevelBuilder) -> Result<()> {
        let _mode = FloatMode::standard();
        if level.name.is_empty() {
            return Err(refusal(format!("level {} needs a name", self.levels.len())));
        }
        if self.levels.iter().any(|other| other.name() == level.name) {
            return Err(refusal(format!("two levels are named {:?}; rename one", level.name)));
        }
        let level = self.check(level, self.levels.len())?;
        check_halo(self, &level).map_err(|error| level.blame(error))?;
        self.levels.push(level);
        Ok(())
    }

    pub(super) fn finished(self) -> Result<Self> {
        if self.levels.is_empty() {
            Err(refusal("a world needs at least one level"))
        } else {
            Ok(self)
        }
    }

    /// The same world with another graph in one level, if that level and the next still fit it.
    pub(super) fn with_graph(&self, index: usize, graph: Graph) -> Result<Self> {
        let _mode = FloatMode::standard();
        let mut edited = self.clone();
        edited.levels[index] =
            self.check(LevelBuilder { graph, ..self.levels[index].to_builder() }, index)?;
        if let Some(below) = self.levels.get(index + 1) {
            edited.check(below.to_builder(), index + 1)?;
        }
        Ok(edited)
    }

    fn check(&self, options: LevelBuilder, index: usize) -> Result<Level> {
        let name = options.name.clone();
        let checked = options.build(self.above(index)).and_then(|level| {
            self.sample_graph(&level)?;
            Ok(level)
        });
        checked.map_err(|error| error.within(format_args!("level {name:?}")).in_world())
    }

    /// A level's graph as its first cell has it, but for the parent's items and the host's own binds.
    pub(super) fn sample_graph(&self, level: &Level) -> Result<Graph> {
        let cell = CellContext::new(self.seed, level, level.first_cell(), None);
        let mut graph = level.graph().clone();
        for (address, bind) in &level.options.binds {
            bind.check(&mut graph, address, &cell, self.above(level.index))?;
        }
        Ok(graph)
    }
}
