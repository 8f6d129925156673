//! Cooking chosen cells, and all that they read, with no viewer.

use std::collections::{BTreeMap, BTreeSet};

use pcg_scheduler::{Cancel, FloatMode, Workers};

use super::{Basis, Blueprint, CellContext, CellCooker, Coord, Level};
use crate::{Cooked, Engine, Graph, Result};

/// The cells of a world that have been cooked so far. None is ever dropped.
pub(crate) struct CellSet<'a> {
    pub engine: &'a Engine,
    pub blueprint: &'a Blueprint,
    cookers: Vec<Option<CellCooker>>,
    cells: Vec<BTreeMap<Coord, Cooked>>,
    /// Whether a level's cells are started from the last to the first.
    is_reversed: bool,
}

impl<'a> CellSet<'a> {
    pub fn new(engine: &'a Engine, blueprint: &'a Blueprint) -> Self {
        let cookers = blueprint.levels().iter().map(|_| None).collect();
        let cells = vec![BTreeMap::new(); blueprint.levels().len()];
        Self { engine, blueprint, cookers, cells, is_reversed: false }
    }

    pub fn reversed(self) -> Self {
        Self { is_reversed: true, ..self }
    }

    /// Cooks those of these cells that it lacks, each given with the place of its level, and what
    /// they read. A level's cells cook at once, as in a world.
    pub fn cook(&mut self, cells: impl IntoIterator<Item = (usize, Coord)>) -> Result<()> {
        let levels = self.blueprint.levels();
        let mut wanted = vec![BTreeSet::new(); levels.len()];
        cells.into_iter().for_each(|(level, coord)| _ = wanted[level].insert(coord));
        for level in levels.iter().rev() {
            let (earlier, own) = wanted.split_at_mut(level.index);
            own[0].retain(|coord| !self.cells[level.index].contains_key(coord));
            for source in level.sources() {
                earlier[source]
                    .extend(own[0].iter().map(|&it| level.parent_of(it, &levels[source])));
            }
        }
        let cancel = Cancel::new();
        for (level, coords) in levels.iter().zip(wanted).filter(|(_, it)| !it.is_empty()) {
            if self.cookers[level.index].is_none() {
                let basis = Basis::new(self.blueprint, level.index).into();
                let cooker = CellCooker::prepare(self.engine, self.blueprint, basis, &cancel)?;
                self.cookers[level.index] = Some(cooker);
            }
            let mut coords = Vec::from_iter(coords);
            if self.is_reversed {
                coords.reverse();
            }
            let cook = |&coord: &Coord| {
                let cooked = self.cooker(level).cook(coord, &self.sources(level, coord), &cancel);
                cooked.map(|cooked| (coord, cooked))
            };
            let cooked = Workers::new(&self.engine.pool, &cancel).map(&coords, cook)?;
            self.cells[level.index].extend(cooked);
        }
        Ok(())
    }

    pub fn of(&self, level: &Level) -> &BTreeMap<Coord, Cooked> {
        &self.cells[level.index]
    }

    /// That of a level which has a cell here.
    pub fn cooker(&self, level: &Level) -> &CellCooker {
        self.cookers[level.index].as_ref().expect("a level with a cooked cell has a cooker")
    }

    pub fn sources(&self, level: &Level, coord: Coord) -> Vec<&Cooked> {
        let cells = self.blueprint.source_cells(level, coord);
        cells.map(|(source, coord)| &self.cells[source][&coord]).collect()
    }
}

impl Blueprint {
    /// A level's graph as one of its cells has it: with every bind applied, and no outputs but those
    /// that the level cooks. It cooks to that cell's digest, and any of its nodes can be inspected.
    ///
    /// The cells that it reads are cooked here. An unbounded level's one cell is `[0, 0]`.
    pub fn cell_graph(
        &self,
        engine: &Engine,
        level: &str,
        coord: impl Into<Coord>,
    ) -> Result<Graph> {
        let _entry = engine.enter()?;
        let (level, _mode) = (self.level(level)?, FloatMode::standard());
        self.check_map()?;
        let (coord, mut cells) = (level.check_cell(coord.into())?, CellSet::new(engine, self));
        cells.cook(self.source_cells(level, coord))?;
        let sources = cells.sources(level, coord);
        let cell = CellContext::new(self.seed(), level, coord, None);
        let cell = cell.reading(self.above(level.index), &sources);
        let mut graph = self.sample_graph(level).map_err(|error| level.blame(error))?;
        cell.contain(|| cell.bind(&mut graph, &engine.inline()))?;
        for (name, _) in level.graph().outputs() {
            if level.outputs().all(|cooked| cooked != name) {
                graph.remove_output(name)?;
            }
        }
        Ok(graph)
    }

    /// The cells that one cell reads, each with the place of its level.
    pub(crate) fn source_cells(
        &self,
        level: &Level,
        coord: Coord,
    ) -> impl Iterator<Item = (usize, Coord)> {
        level.sources().map(move |source| (source, level.parent_of(coord, &self.levels()[source])))
    }
}
