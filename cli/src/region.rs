//! `--region`, and gathering what lies in one for a picture.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;
use pcg_engine::bake::{Bake, Region};
use pcg_engine::glam::{DVec3, Vec3};
use pcg_engine::world::{Blueprint, Level};
use pcg_engine::{Cooked, Engine, Item, Warning};

use crate::number::Number;
use crate::report::quoted;

/// A region, with its corners unless it is an arc.
#[derive(Clone, Copy)]
pub struct Area {
    pub region: Region,
    corners: Option<[DVec3; 2]>,
}

impl FromStr for Area {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split(',').map(|part| part.trim().parse().map(|Number(it)| it));
        let (region, corners) = match numbers.collect::<Result<Vec<_>>>()?[..] {
            [start, end] => (Region::arc(start, end)?, None),
            [x0, z0, x1, z1] => {
                (Region::xz([x0, z0], [x1, z1])?, Some([[x0, f64::MIN, z0], [x1, f64::MAX, z1]]))
            }
            [x0, y0, z0, x1, y1, z1] => {
                (Region::xyz([x0, y0, z0], [x1, y1, z1])?, Some([[x0, y0, z0], [x1, y1, z1]]))
            }
            _ => bail!("expected X0,Z0,X1,Z1, or X0,Y0,Z0,X1,Y1,Z1, or S0,S1"),
        };
        Ok(Self { region, corners: corners.map(|corners| corners.map(DVec3::from)) })
    }
}

/// What a bake of a region would write, in the order of its levels and cells.
pub struct Gathered {
    pub cells: usize,
    /// What the items' positions are offsets from: zero, unless some cell has an origin.
    pub origin: DVec3,
    pub items: Vec<Item>,
    pub warnings: Vec<Warning>,
}

impl Area {
    /// Cooks the region's cells, of one level or of all, and keeps one output or all.
    pub fn gather<'a>(
        self,
        engine: &Engine,
        world: &'a Blueprint,
        level: Option<&str>,
        output: Option<&str>,
    ) -> Result<Gathered> {
        let named = level.map(|name| world.level(name)).transpose()?;
        let is_drawn = |name: &&str| output.is_none_or(|output| output == *name);
        // A level that is asked for by name can show what it only hands down.
        let shown = |level: &'a Level| match named {
            Some(it) if it.index() != level.index() => Vec::new(),
            None if world.is_replaced(level) => Vec::new(),
            Some(_) if output.is_some() || level.baked_outputs().next().is_none() => {
                level.outputs().collect()
            }
            _ => Vec::from_iter(level.baked_outputs()),
        };
        let known: IndexSet<_> = world.levels().iter().flat_map(shown).collect();
        ensure!(
            known.iter().any(is_drawn),
            "there is no output{} to draw; there are: {}",
            output.map(|name| format!(" {}", quoted(name))).unwrap_or_default(),
            listed(&known),
        );
        let drawn = |level| shown(level).into_iter().filter(is_drawn);
        let levels = world.levels().iter().map(|it| it.to_builder().bake_outputs(drawn(it)));
        let narrowed = Blueprint::with_params(world.seed(), world.params().to_vec(), levels)?;
        let cells = Mutex::new(BTreeMap::new());
        Bake::new(&narrowed, self.region).for_each_cell(engine, |level, coord, cooked| {
            cells
                .lock()
                .unwrap_or_else(|it| it.into_inner())
                .insert((level.index(), coord), cooked.clone());
            Ok(())
        })?;
        let cells = cells.into_inner().unwrap_or_else(|it| it.into_inner());
        let mut items = Vec::new();
        let mut origins = cells.values().map(|cooked| DVec3::from(cooked.origin()));
        let origin = origins.rfind(|&origin| origin != DVec3::ZERO).unwrap_or_default();
        for cooked in cells.values() {
            let cooked = cooked.relative_to(origin.into())?;
            items.extend(cooked.scene()?.flat_map(|(_, items)| items).cloned());
        }
        let mut seen = IndexSet::new();
        let warnings = cells.values().flat_map(Cooked::warnings);
        let warnings =
            warnings.filter(|it| seen.insert((it.code(), it.level(), it.node(), it.file())));
        Ok(Gathered { cells: cells.len(), origin, items, warnings: warnings.cloned().collect() })
    }

    /// The box around what lies inside it. Coarse cells reach far outside, and must not set the frame.
    pub fn frame(self, Gathered { origin, items, .. }: &Gathered) -> Option<[Vec3; 2]> {
        let [min, max] = self.corners?.map(|corner| (corner - *origin).as_vec3());
        let geometries = items.iter().filter_map(Item::as_geometry);
        let points = geometries.flat_map(|it| it.points().iter::<Vec3>("P")).flatten();
        let batches = items.iter().filter_map(Item::as_instances).flatten();
        let origins = batches.flat_map(|it| it.transforms()).map(|it| it.w_axis.truncate());
        let inside = points.chain(origins).filter(|at| at.is_finite() && *at == at.clamp(min, max));
        let [low, high] =
            inside.map(|at| [at.y; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some([min.with_y(low), max.with_y(high)])
    }
}

fn listed(names: &IndexSet<&str>) -> String {
    match names.is_empty() {
        true => "none".to_owned(),
        false => names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", "),
    }
}
