//! A level's options, and what is refused among them.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::bind::Source;
use super::grid::{FARTHEST_CELL, Grid};
use super::level::Layout;
use super::sectors::{Sectors, Window};
use super::settings::Setting;
use super::{Bind, CellMode, Level, Space, WorldParam, refusal};
use crate::ceilings::WINDOW_CELLS;
use crate::{CookOptions, Error, Graph, Param, Result};

/// How much farther cells are kept than wanted, unless a level says.
const RETAIN_FACTOR: f64 = 1.25;

/// The options of a [`Level`]. [`Blueprint::new`](super::Blueprint::new) checks them.
#[derive(Clone, Debug)]
#[must_use]
pub struct LevelBuilder {
    pub(super) name: SmolStr,
    pub(super) note: Option<SmolStr>,
    pub(super) graph: Graph,
    /// Those that its graph and its inputs were read from.
    pub(super) files: Vec<PathBuf>,
    /// That of the world file, which the paths among its params and settings are relative to.
    pub(super) folder: Option<PathBuf>,
    pub(super) mode: CellMode,
    pub(super) cell_size: f64,
    pub(super) space: Space,
    pub(super) origin: Option<[f64; 3]>,
    /// Its length, and whether it is closed.
    pub(super) path: Option<(f64, bool)>,
    pub(super) generation_radius: Option<f64>,
    pub(super) retain_radius: Option<f64>,
    /// Ahead, then behind.
    pub(super) arcs: [Option<f64>; 2],
    pub(super) retain_arcs: [Option<f64>; 2],
    pub(super) halo: Option<f64>,
    pub(super) cook_outputs: Option<Vec<String>>,
    pub(super) bake_outputs: Option<Vec<String>>,
    pub(super) replaces: Option<SmolStr>,
    pub(super) settings: IndexMap<String, Setting>,
    pub(super) binds: IndexMap<String, Bind>,
}

impl Level {
    /// Starts a level with one cell that covers everything. Only others like it may come before it.
    pub fn unbounded(name: &str, graph: Graph) -> LevelBuilder {
        LevelBuilder::new(name, graph, CellMode::Unbounded, f64::INFINITY)
    }

    /// Starts a level of squares on X and Z.
    pub fn xz(name: &str, graph: Graph, cell_size: f64) -> LevelBuilder {
        LevelBuilder::new(name, graph, CellMode::Xz, cell_size)
    }

    /// Starts a level of cubes.
    pub fn xyz(name: &str, graph: Graph, cell_size: f64) -> LevelBuilder {
        LevelBuilder::new(name, graph, CellMode::Xyz, cell_size)
    }

    /// Starts a level of sectors about `cell_size` long, on a path with two ends.
    pub fn open_path(name: &str, graph: Graph, cell_size: f64, length: f64) -> LevelBuilder {
        let path = Some((length, false));
        LevelBuilder { path, ..LevelBuilder::new(name, graph, CellMode::Path, cell_size) }
    }

    /// Starts a level of sectors about `cell_size` long, on a loop.
    pub fn closed_path(name: &str, graph: Graph, cell_size: f64, length: f64) -> LevelBuilder {
        let path = Some((length, true));
        LevelBuilder { path, ..LevelBuilder::new(name, graph, CellMode::Path, cell_size) }
    }
}

impl LevelBuilder {
    pub(super) fn new(name: &str, graph: Graph, mode: CellMode, cell_size: f64) -> Self {
        Self {
            name: name.into(),
            files: Vec::new(),
            folder: None,
            note: None,
            graph,
            mode,
            cell_size,
            space: Space::World,
            origin: None,
            path: None,
            generation_radius: None,
            retain_radius: None,
            arcs: [None; 2],
            retain_arcs: [None; 2],
            halo: None,
            cook_outputs: None,
            bake_outputs: None,
            replaces: None,
            settings: IndexMap::new(),
            binds: IndexMap::new(),
        }
    }

    /// Changes the size of a bounded level's cells.
    pub fn cell_size(self, cell_size: f64) -> Self {
        if self.mode == CellMode::Unbounded { self } else { Self { cell_size, ..self } }
    }

    /// Chooses what its positions are measured from.
    pub fn space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Pins what an unbounded level in [cell space](Space::Cell) measures from, so that an edit of its
    /// data cannot change the rounding of the rest. Choose a place near the middle of its content.
    pub fn origin(self, origin: [f64; 3]) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Wants the cells whose centres are this near. A bounded level needs this or an arc window,
    /// unless it is to be cooked only where a later level reads it.
    pub fn generation_radius(self, radius: f64) -> Self {
        Self { generation_radius: Some(radius), ..self }
    }

    /// Drops cells farther away than this. It is 1.25 times the generation radius unless set.
    pub fn retain_radius(self, radius: f64) -> Self {
        Self { retain_radius: Some(radius), ..self }
    }

    /// On a path, wants the sectors this far ahead of the anchor and this far behind it.
    pub fn arc_window(self, ahead: f64, behind: f64) -> Self {
        Self { arcs: [ahead, behind].map(Some), ..self }
    }

    /// Drops sectors outside this window. It is 1.25 times the arc window unless set.
    pub fn retain_arc_window(self, ahead: f64, behind: f64) -> Self {
        Self { retain_arcs: [ahead, behind].map(Some), ..self }
    }

    /// Sets how far [`Bind::halo_min`] and [`Bind::halo_max`] lie outside a cell.
    pub fn halo(self, width: f64) -> Self {
        Self { halo: Some(width), ..self }
    }

    /// Cooks and stores only these outputs.
    pub fn cook_outputs(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { cook_outputs: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Has bakes write, and pictures draw, only these of the outputs that it cooks. The others are
    /// only handed down to later levels. With none, a bake has no files for it.
    pub fn bake_outputs(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { bake_outputs: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Says that this level shows the same things as an earlier one, in more detail. It changes no
    /// result, only [what is drawn](super::Blueprint::cells_to_draw).
    pub fn replaces(self, level: &str) -> Self {
        Self { replaces: Some(level.into()), ..self }
    }

    /// Adds free text, which changes no result or key.
    pub fn note(self, text: &str) -> Self {
        Self { note: Some(text.into()), ..self }
    }

    /// Sets an [address](Graph::set) once for all cells, after the world's params, which a field
    /// here may read.
    pub fn set(mut self, address: &str, value: impl TryInto<Param, Error: Into<Error>>) -> Self {
        self.push_setting(address, Setting::Value(value.try_into().map_err(Into::into)));
        self
    }

    /// Sets an [address](Graph::set) for each cell, in place of any earlier bind to it.
    pub fn bind(mut self, address: impl Into<String>, bind: Bind) -> Self {
        self.binds.insert(address.into(), bind);
        self
    }

    /// Checks all that does not concern the binds or the halo's width.
    pub(super) fn build(self, earlier: &[Level], params: &[WorldParam]) -> Result<Level> {
        let layout = self.layout()?;
        earlier.last().map_or(Ok(()), |above| self.check_under(above))?;
        let [generation, retention] = self.windows(layout)?;
        let outputs = match &self.cook_outputs {
            None => CookOptions::new(),
            Some(names) if names.is_empty() => {
                return Err(refusal("cookOutputs is empty; leave it out to cook every output"));
            }
            Some(names) => CookOptions::new().outputs(names),
        };
        let outputs = outputs.select(&self.graph).map_err(|error| error.within("cookOutputs"))?;
        let mut baked = self.bake_outputs.iter().flatten();
        if let Some(name) = baked.find(|name| outputs.0.iter().all(|cooked| cooked != *name)) {
            return Err(Error::unknown("cooked output", name, &outputs.0).within("bakeOutputs"));
        }
        let level = Level {
            graph: self.resolve(params)?,
            sources: self.sources(earlier),
            runs_host_code: !self.graph.host_types().is_empty()
                || self.binds.values().any(|bind| matches!(bind.0, Source::Host(_))),
            shared_frame: self.shared_frame(earlier)?,
            options: Arc::new(self),
            index: earlier.len(),
            layout,
            generation,
            retention,
            outputs,
            readings: Arc::default(),
            goes_by_radius: true,
        };
        level.check_replaces(earlier).map_err(|error| error.within("replaces"))?;
        Ok(level)
    }

    fn layout(&self) -> Result<Layout> {
        let on_grid = matches!(self.mode, CellMode::Xz | CellMode::Xyz);
        if let Some(halo) = self.halo {
            require(on_grid, "only an xz or xyz level has a halo; remove it")?;
            at_least("halo", halo, 0.0)?;
        }
        require(
            self.mode == CellMode::Path || !self.has_arc_option(),
            "only a path level has an arc window; remove it, or set cellMode to \"path\"",
        )?;
        if self.mode == CellMode::Unbounded {
            return Ok(Layout::Unbounded);
        }
        let size = positive("cellSize", self.cell_size)?;
        match self.path {
            None if on_grid => Ok(Layout::Grid(Grid { size, spatial: self.mode == CellMode::Xyz })),
            None => {
                Err(refusal("a path level needs a path, with its length and whether it is closed"))
            }
            Some(_) if on_grid => {
                Err(refusal("only a path level has a path; remove it, or set cellMode to \"path\""))
            }
            Some((length, closed)) => {
                let count = positive("the path's length", length)? / size;
                require(count <= FARTHEST_CELL, "the path is over the limit of 2^51 sectors")?;
                Ok(Layout::Sectors(Sectors::new(length, closed, size)))
            }
        }
    }

    fn check_under(&self, above: &Level) -> Result<()> {
        use CellMode::{Path, Unbounded, Xyz, Xz};
        let parent = above.name();
        let fault = match (above.mode(), self.mode) {
            (Unbounded, _) => return Ok(()),
            (_, Unbounded) => format!(
                "only the first levels can be unbounded, and {parent:?} is not; put it above"
            ),
            (Xyz, Xz) => {
                format!("an xz level cannot be under the xyz level {parent:?}; put it above")
            }
            (Path, Xz | Xyz) | (Xz | Xyz, Path) => format!(
                "path levels and boxed levels do not nest, so it cannot be under {parent:?}; \
                 give each kind a world of its own"
            ),
            _ if self.path != above.options.path => {
                format!("its path must have the same length and closure as that of {parent:?}")
            }
            _ if self.cell_size > above.cell_size() => format!(
                "cellSize {} may not be larger than the {} of {parent:?}; levels go coarse to fine",
                self.cell_size,
                above.cell_size()
            ),
            _ => return Ok(()),
        };
        Err(refusal(fault))
    }

    fn has_arc_option(&self) -> bool {
        self.arcs.iter().chain(&self.retain_arcs).any(Option::is_some)
    }

    pub(super) fn has_window(&self) -> bool {
        self.generation_radius.is_some() || self.has_arc_option()
    }

    /// The generation window, then the retain window.
    fn windows(&self, layout: Layout) -> Result<[Window; 2]> {
        let retained = |name, given: Option<f64>, wanted: f64| {
            given.map_or(Ok(wanted * RETAIN_FACTOR), |given| at_least(name, given, wanted))
        };
        let [ahead, behind] = if let Layout::Unbounded = layout {
            [[0.0; 2]; 2]
        } else if self.has_arc_option() {
            require(
                self.generation_radius.or(self.retain_radius).is_none(),
                "an arc window takes the place of generationRadius and retainRadius; remove them",
            )?;
            let half = |side: usize, name, retain_name| -> Result<_> {
                let missing = || refusal(format!("an arc window needs {name} too; it may be 0"));
                let wanted = at_least(name, self.arcs[side].ok_or_else(missing)?, 0.0)?;
                Ok([wanted, retained(retain_name, self.retain_arcs[side], wanted)?])
            };
            [half(0, "aheadArc", "retainAheadArc")?, half(1, "behindArc", "retainBehindArc")?]
        } else if let Some(radius) = self.generation_radius {
            let wanted = positive("generationRadius", radius)?;
            [[wanted, retained("retainRadius", self.retain_radius, wanted)?]; 2]
        } else {
            require(self.retain_radius.is_none(), "a retainRadius needs a generationRadius")?;
            [[0.0; 2]; 2]
        };

        let span = ahead[0] + behind[0];
        let cells = match layout {
            Layout::Unbounded => 1.0,
            Layout::Sectors(sectors) => (span / sectors.width).min(sectors.count as f64),
            Layout::Grid(Grid { size, spatial }) => {
                let across = span / size;
                across * across * if spatial { across } else { 1.0 }
            }
        };
        WINDOW_CELLS.check(cells as usize)?;
        Ok([0, 1].map(|window| Window { ahead: ahead[window], behind: behind[window] }))
    }
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(otherwise)) }
}

fn positive(name: &str, value: f64) -> Result<f64> {
    let fault = || refusal(format!("{name} must be finite and above 0, not {value}"));
    (value.is_finite() && value > 0.0).then_some(value).ok_or_else(fault)
}

pub(super) fn at_least(name: &str, value: f64, least: f64) -> Result<f64> {
    let fault = || refusal(format!("{name} must be finite and at least {least}, not {value}"));
    (value.is_finite() && value >= least).then_some(value).ok_or_else(fault)
}
