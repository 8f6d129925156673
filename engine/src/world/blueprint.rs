//! A world's description, apart from any viewpoint.

use pcg_scheduler::FloatMode;

use super::seams::check_halo;
use super::{CellContext, Level, LevelBuilder, WorldParam, refusal};
use crate::ceilings::WORLD_PARAMS;
use crate::{Error, Graph, Meta, Result, Warning};

/// A checked seed, params and stack of levels: everything that decides what a world's cells hold.
#[derive(Clone, Debug)]
pub struct Blueprint {
    seed: u32,
    pub(super) params: Vec<WorldParam>,
    pub(super) levels: Vec<Level>,
    max_cells_per_level: usize,
    pub(super) meta: Option<Meta>,
}

impl Blueprint {
    /// Checks the levels, which go from coarse to fine.
    pub fn new(seed: u32, levels: impl IntoIterator<Item = LevelBuilder>) -> Result<Self> {
        Self::with_params(seed, [], levels)
    }

    /// The same as [`new`](Self::new), for a world whose params reach its levels' graphs.
    pub fn with_params(
        seed: u32,
        params: impl IntoIterator<Item = WorldParam>,
        levels: impl IntoIterator<Item = LevelBuilder>,
    ) -> Result<Self> {
        let mut blueprint = Self::empty(seed);
        params.into_iter().try_for_each(|param| blueprint.declare(param))?;
        levels.into_iter().try_for_each(|level| blueprint.push(level))?;
        blueprint.finished(|_, error| error)
    }

    /// The same levels under another seed.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Sets the most cells that a level holds after an update. It is 256 unless set. Cells that
    /// are cooked for wanted cells to read stay even past it.
    pub fn with_max_cells_per_level(self, most: usize) -> Result<Self> {
        match most {
            0 => Err(refusal("maxCellsPerLevel must be at least 1")),
            _ => Ok(Self { max_cells_per_level: most, ..self }),
        }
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

    /// Its params, in the order they were declared.
    pub fn params(&self) -> &[WorldParam] {
        &self.params
    }

    /// The levels, coarse to fine.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The [warnings](Graph::warnings) of each level's graph, and those about params that do not
    /// arrive, windows that cannot be filled and cells that are all alike. Those about [seams](Self::seams) are apart.
    pub fn warnings(&self) -> Vec<Warning> {
        let of_level = |level: &Level| {
            let graph = self.sample_graph(level);
            let warnings = graph.as_ref().unwrap_or(level.graph()).warnings_as(true);
            let warnings = [self.unpassed_params(level), warnings].concat();
            let warnings = warnings.into_iter().map(|warning| warning.in_level(level.name()));
            Vec::from_iter(warnings.chain(self.shortfalls(level)))
        };
        let unused =
            self.params.iter().filter(|it| !self.levels.iter().any(|level| level.uses(it)));
        let unused = unused.map(|param| {
            let message = format!("world param {:?} reaches no node of any level", param.name());
            let fix = "read it in a field, give a graph param its name, or remove it";
            Warning::new("unused-param", message, fix).about(param.name())
        });
        let _mode = FloatMode::standard();
        unused.chain(self.levels.iter().flat_map(of_level)).chain(self.stacked_outputs()).collect()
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
        Self { seed, params: Vec::new(), levels: Vec::new(), max_cells_per_level: 256, meta: None }
    }

    /// Params are declared before any level.
    pub(super) fn declare(&mut self, param: WorldParam) -> Result<()> {
        let _mode = FloatMode::standard();
        WORLD_PARAMS.check(self.params.len() + 1)?;
        if self.params.iter().any(|other| other.name == param.name) {
            return Err(param.blame(refusal("it is declared twice")));
        }
        param.check().map_err(|error| param.blame(error))?;
        self.params.push(param);
        Ok(())
    }

    pub(super) fn push(&mut self, level: LevelBuilder) -> Result<()> {
        let _mode = FloatMode::standard();
        if level.name.is_empty() {
            return Err(refusal(format!("level {} needs a name", self.levels.len())));
        }
        if self.levels.iter().any(|other| other.name() == level.name) {
            return Err(refusal(format!("two levels are named {:?}; rename one", level.name)));
        }
        let level = self.check(level)?;
        check_halo(self, &level).map_err(|error| level.blame(error))?;
        self.levels.push(level);
        Ok(())
    }

    /// Checks what needs all the levels. `locate` gets an error and the place of the level at fault.
    pub(super) fn finished(mut self, locate: impl Fn(usize, Error) -> Error) -> Result<Self> {
        if self.levels.is_empty() {
            return Err(refusal("a world needs at least one level"));
        }
        self.check_map_origins()
            .and_then(|()| self.link())
            .map_err(|(index, error)| locate(index, error))?;
        Ok(self)
    }

    /// The same world with each level's options edited, if they all still fit together.
    pub(super) fn rebuilt(
        &self,
        edit: impl Fn(usize, &mut LevelBuilder) -> Result<()>,
    ) -> Result<Self> {
        let _mode = FloatMode::standard();
        let (params, meta) = (self.params.clone(), self.meta.clone());
        let mut edited = Self { params, meta, levels: Vec::new(), ..*self };
        for level in &self.levels {
            let mut options = LevelBuilder::clone(&level.options);
            edit(level.index, &mut options)?;
            edited.levels.push(edited.check(options)?);
        }
        edited.finished(|_, error| error)
    }

    pub(super) fn with_halos_checked(self) -> Result<Self> {
        let _mode = FloatMode::standard();
        for level in &self.levels {
            check_halo(&self, level).map_err(|error| level.blame(error))?;
        }
        Ok(self)
    }

    /// Checks the options of the next level.
    fn check(&self, options: LevelBuilder) -> Result<Level> {
        let name = options.name.clone();
        let checked = options.build(&self.levels, &self.params).and_then(|level| {
            self.sample_graph(&level)?;
            Ok(Level { readings: self.readings(&level).into(), ..level })
        });
        checked.map_err(|error| error.within(format_args!("level {name:?}")).in_world())
    }

    /// A level's graph as its first cell has it, but for other levels' items and the host's own binds.
    pub(super) fn sample_graph(&self, level: &Level) -> Result<Graph> {
        let cell = CellContext::new(self.seed, level, level.first_cell(), None);
        let mut graph = level.graph().clone();
        for (address, bind) in &level.options.binds {
            bind.check(&mut graph, address, &cell, &self.levels[..level.index])?;
        }
        cell.enter_space(&mut graph, &self.levels[..level.index])?;
        graph.short_reaches = level.short_reaches();
        Ok(graph)
    }
}
