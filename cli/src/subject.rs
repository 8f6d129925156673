//! What a command that cooks one graph works on: a graph file, or one cell of a world.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use pcg_engine::world::{Blueprint, CellMode, Coord, Level};
use pcg_engine::{Engine, Graph};
use serde_json::{Value, json};

use crate::cooking::GraphFlags;
use crate::exit::misuse;
use crate::files;
use crate::number::Number;
use crate::report::quoted;

#[derive(Args)]
pub struct SubjectFlags {
    /// Work on this node's output, cooking only what it needs. WRAPPER/ID names one in a body.
    #[arg(long, value_name = "ID")]
    pub node: Option<String>,
    /// Which of the node's output pins [default: its first].
    #[arg(long, value_name = "NAME", requires = "node")]
    pin: Option<String>,
    /// In a world, the level to work on.
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    /// Which of the level's cells, counted in cells. Cubes take X,Y,Z, and a path's sectors one number.
    #[arg(long, value_name = "X,Z", value_parser = coord)]
    cell: Option<Coord>,
}

fn coord(text: &str) -> Result<Coord> {
    let whole = |part: &str| match part.trim().parse()? {
        Number(x) if x.fract() == 0.0 => Ok(x as i64),
        _ => bail!("expected whole numbers, as it counts cells"),
    };
    Ok(match text.split(',').map(whole).collect::<Result<Vec<_>>>()?[..] {
        [sector] => [sector].into(),
        [x, z] => [x, z].into(),
        [x, y, z] => [x, y, z].into(),
        _ => bail!("expected X,Z, or X,Y,Z, or a sector's number"),
    })
}

pub struct Subject {
    pub graph: Graph,
    path: PathBuf,
    cell: Option<Cell>,
}

struct Cell {
    world: Blueprint,
    level: String,
    coord: Coord,
}

impl SubjectFlags {
    pub fn is_empty(&self) -> bool {
        self.node.is_none() && self.level.is_none() && self.cell.is_none()
    }

    /// With `--node`, that is the graph's only output, and is named `node.pin`.
    pub fn load(&self, path: &Path, edits: &GraphFlags, engine: &Engine) -> Result<Subject> {
        let mut subject = self.whole(path, edits, engine)?;
        if let Some(node) = &self.node {
            subject.graph = subject.graph.probe(node, self.pin.as_deref())?;
        }
        Ok(subject)
    }

    fn whole(&self, path: &Path, edits: &GraphFlags, engine: &Engine) -> Result<Subject> {
        if self.level.is_none() && self.cell.is_none() {
            // Tried first, so that a graph is read only once.
            match edits.load(path, engine) {
                Ok(graph) => {
                    return Ok(Subject { graph, path: path.into(), cell: None });
                }
                Err(error) if !Blueprint::is_world_file(path) => return Err(error),
                Err(_) => {}
            }
        }
        let world = edits.load_world(path, engine)?;
        let level = self.level_in(&world)?;
        let coord = match (self.cell, level.mode()) {
            (Some(coord), _) => coord,
            (None, CellMode::Unbounded) => [0, 0].into(),
            (None, mode) => {
                let example = match mode {
                    CellMode::Xyz => "0,0,0",
                    CellMode::Path => "0",
                    _ => "0,0",
                };
                let level = quoted(level.name());
                return Err(misuse(format!(
                    "name a cell of level {level}, as in --cell {example}"
                )));
            }
        };
        let (graph, level) = (world.cell_graph(engine, level.name(), coord)?, level.name().into());
        Ok(Subject { graph, path: path.into(), cell: Some(Cell { world, level, coord }) })
    }

    fn level_in<'a>(&self, world: &'a Blueprint) -> Result<&'a Level> {
        match (&self.level, world.levels()) {
            (Some(name), _) => Ok(world.level(name)?),
            (None, [only]) => Ok(only),
            (None, levels) => {
                let names: Vec<_> = levels.iter().map(|level| quoted(level.name())).collect();
                Err(misuse(format!(
                    "this file is a world, so name one cell with --level NAME --cell X,Z, or draw a part with render --region; its levels are {}",
                    names.join(", ")
                )))
            }
        }
    }
}

impl Subject {
    /// The graph's, or the world's.
    pub fn seed(&self) -> u32 {
        self.cell.as_ref().map_or(self.graph.seed(), |cell| cell.world.seed())
    }

    /// Its file, and for a world, the cell.
    pub fn name(&self) -> String {
        let cell =
            |Cell { level, coord, .. }: &Cell| format!(" level {} cell {coord}", quoted(level));
        format!("{}{}", self.path.display(), self.cell.as_ref().map(cell).unwrap_or_default())
    }

    /// A JSON report with the `level` and the `cell` added, for a world.
    pub fn placed(&self, mut report: Value) -> Value {
        if let Some(Cell { level, coord, .. }) = &self.cell {
            (report["level"], report["cell"]) = (json!(level), json!(coord[..]));
        }
        report
    }

    /// Refuses to write over a file that it is made from.
    pub fn spare(&self, out: &Path) -> Result<()> {
        let named = self.cell.as_ref().map_or_else(|| self.graph.files(), |it| it.world.files());
        files::spare_all(&self.path, &named, out)
    }
}
