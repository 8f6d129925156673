//! Comparing blocks of cells with one cook of each block.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outcome;
use super::compare::same_content;
use super::sample::{Sample, cells};
use crate::ceilings::deeper;
use crate::world::{Anchoring, Block, CellMode, CellSet, Level, OutputTraits};
use crate::{Cooked, Engine, ErrorKind, Graph, Item, Result};

/// A start line is measured by cooking the whole lap, so only on a path of this many sectors or fewer.
const LONGEST_LAP: i64 = 256;

pub(super) struct SeamCheck<'a> {
    cells: CellSet<'a>,
    /// For each output of each level.
    traits: Vec<Vec<OutputTraits>>,
    /// What stands for a block of a level when a later level's block is cooked as one.
    handed_down: FxHashMap<(usize, Block), Cooked>,
}

impl<'a> SeamCheck<'a> {
    pub fn new(cells: CellSet<'a>) -> Self {
        Self { traits: cells.blueprint.output_traits(), cells, handed_down: FxHashMap::default() }
    }

    pub fn level(&mut self, level: &Level, sample: &Sample) -> Result<Outcome> {
        if let Some(reason) = level.why_not_seamless() {
            let reason = format!("the level {reason}, so it does not claim to be seamless");
            return Ok(Outcome::Skipped(reason));
        }
        let outputs = level.outputs().zip(self.traits[level.index()].iter().copied());
        // What is only handed down may hold its halo on purpose, or be the cell's own.
        let is_measured = |(name, it): &(&str, OutputTraits)| {
            level.bakes(name) || !it.overlaps && it.anchoring != Anchoring::Cell
        };
        let measured: IndexMap<_, _> = outputs.filter(is_measured).collect();
        if measured.is_empty() {
            let reason = "the level only hands down what is not shared out among its cells";
            return Ok(Outcome::Skipped(reason.into()));
        }
        // A path level has no key to make the claim with, so its graph has to.
        let is_own =
            |it: &OutputTraits| it.anchoring == Anchoring::Cell && level.mode() == CellMode::Path;
        if let Some((name, _)) = measured.iter().find(|(_, it)| is_own(it)) {
            return Ok(Outcome::Skipped(format!(
                "output {name:?} is made relative to each sector, so the level does not claim to be seamless"
            )));
        }
        let lap = Block::lap(level).filter(|lap| lap.last[0] < LONGEST_LAP);
        let blocks = sample.blocks.iter().chain(&sample.straddling).copied().chain(lap);
        let blocks = Vec::from_iter(blocks.collect::<IndexSet<_>>());
        self.cells.cook(cells(level, &blocks))?;
        let (mut rows, mut unmeasured) = (IndexMap::<String, usize>::new(), None);
        for block in blocks {
            let place =
                format!("cells {} to {} against one cook of them all", block.first, block.last);
            let borders = self.borders(level, &[block]);
            let is_stretched = level.mode() == CellMode::Path || !borders.is_empty();
            let whole = match self.as_one(level, block) {
                Ok(whole) => whole.only(|name| {
                    measured.get(name).is_some_and(|it| borders.is_empty() || !it.is_per_source)
                }),
                // The cells did cook, and a graph need not take several cells' outputs, or a longer arc.
                Err(error) if is_stretched && is_the_graphs(error.kind()) => {
                    unmeasured.get_or_insert(format!("could not measure {place}: {error}"));
                    continue;
                }
                Err(error) => return Err(error),
            };
            match same_content(&whole, &self.cooked(level, block)) {
                Ok(counts) => {
                    for ((name, _), count) in whole.outputs().zip(counts) {
                        *rows.entry(name.to_owned()).or_default() += count;
                    }
                }
                Err(mismatch) => return Ok(Outcome::Failed(mismatch.located(place + &borders))),
            }
        }
        let empty = rows.iter().find(|(_, rows)| **rows == 0).map(|(name, _)| {
            format!("output {name:?} is empty where it was checked, which proves nothing; try another position")
        });
        let start_line = match lap {
            Some(_) => ", and around the whole lap",
            None if level.is_closed() => "; the lap is too long to measure its start line",
            None => "",
        };
        let (total, borders) =
            (rows.values().sum::<usize>(), self.borders(level, &sample.straddling));
        let apart = measured.iter().find(|(_, it)| it.is_per_source && !borders.is_empty());
        let apart = apart.map(|(name, _)| {
            format!(
                "output {name:?} takes in all of the cell that it reads, so it was not measured{}",
                &borders[1..]
            )
        });
        let passed =
            format!("cells equal one cook of their block on {total} elements{borders}{start_line}");
        Ok(unmeasured.or(empty).or(apart).map_or(Outcome::Passed(passed), Outcome::Noted))
    }

    /// A clause that names the levels whose borders these blocks cross, if they cross any.
    fn borders(&self, level: &Level, blocks: &[Block]) -> String {
        let sources = level.sources().map(|source| &self.cells.blueprint.levels()[source]);
        let is_crossed =
            |source: &&Level| blocks.iter().any(|it| !it.in_source(level, source).is_one_cell());
        match Vec::from_iter(sources.filter(is_crossed).map(Level::name)) {
            names if names.is_empty() => String::new(),
            names => format!(", across the borders of {}", pcg_kernels::choices(names)),
        }
    }

    fn cooked(&self, level: &Level, block: Block) -> Vec<&Cooked> {
        block.cells(level).iter().map(|cell| &self.cells.of(level)[cell]).collect()
    }

    fn as_one(&mut self, level: &Level, block: Block) -> Result<Cooked> {
        let mut sources = Vec::new();
        for source in level.sources().map(|source| &self.cells.blueprint.levels()[source]) {
            sources.push(deeper(|| self.hand_down(source, block.in_source(level, source)))?);
        }
        block.cook_as_one(self.cells.cooker(level), &Vec::from_iter(&sources))
    }

    /// A block's outputs: those that are anchored from one cook of it, and the others from its cells.
    fn hand_down(&mut self, level: &Level, block: Block) -> Result<Cooked> {
        let key = (level.index(), block);
        if let Some(known) = self.handed_down.get(&key) {
            return Ok(known.clone());
        }
        self.cells.cook(cells(level, &[block]))?;
        let mut cooked = self.cells.of(level)[&block.first].clone();
        if block.is_one_cell() {
            return Ok(cooked);
        }
        let anchorings = Vec::from_iter(self.traits[level.index()].iter().map(|it| it.anchoring));
        if anchorings.contains(&Anchoring::World) {
            cooked = self.as_one(level, block)?;
        }
        let (parts, outputs) = (self.cooked(level, block), anchorings.iter().enumerate());
        for (output, _) in outputs.filter(|(_, anchoring)| **anchoring != Anchoring::World) {
            let parts: Vec<_> = parts.iter().map(|part| &part.outputs[output].1[..]).collect();
            cooked.outputs[output].1 = joined(self.cells.engine, &parts)?;
        }
        self.handed_down.insert(key, cooked.clone());
        Ok(cooked)
    }
}

fn is_the_graphs(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::Refused | ErrorKind::Invalid | ErrorKind::Limit)
}

/// One output of several cells, as one cell would hand it down. A node searches one item at a time,
/// so where each cell has one geometry of some tags, those are merged.
fn joined(engine: &Engine, cells: &[&[Item]]) -> Result<Vec<Item>> {
    let (mut groups, mut seen) = (IndexMap::<_, Vec<Item>>::new(), FxHashSet::default());
    for items in cells {
        let mut alike = FxHashMap::<_, usize>::default();
        items.iter().for_each(|item| *alike.entry(item.tags()).or_default() += 1);
        // What the cells share is there once.
        for item in items.iter().filter(|item| seen.insert(item.revision())) {
            let is_merged = item.as_geometry().is_some() && alike[item.tags()] == 1;
            let key = if is_merged { Ok(item.tags()) } else { Err(item.revision()) };
            groups.entry(key).or_default().push(item.clone());
        }
    }
    let mut graph = Graph::new(0);
    graph.add_node("cells", "dataInput")?;
    graph.add_node("join", "mergePrimitives")?;
    graph.connect(("cells", "out"), ("join", "in"))?;
    graph.add_output("joined", ("join", "out"))?;
    let mut items = Vec::new();
    for group in groups.into_values() {
        if let [only] = &group[..] {
            items.push(only.clone());
            continue;
        }
        let has_origin = group.iter().filter_map(Item::origin).any(|it| it != glam::DVec3::ZERO);
        graph.space = has_origin.then(|| crate::graph::CellSpace::unbounded().into());
        graph.set("cells.items", &group[..])?;
        let merged = engine.cook(&graph)?.geometry("joined")?.clone();
        items.push(Item::from(merged).with_tags(group[0].tags()));
    }
    Ok(items)
}
