//! Comparing a level's meshes with those of the level that it replaces, along the coarse cells' borders.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use pcg_kernels::geometry::Frame;

use super::rows::shown;
use super::sample::Sample;
use super::{Mismatch, Outcome};
use crate::world::{CellMode, CellSet, Coord, Level};
use crate::{Cooked, Geometry, Item, Result};

/// The part of a coarse cell's border that one fine cell touches.
struct Stretch {
    coarse: Coord,
    fine: Coord,
    /// Its ends, which differ on one axis.
    ends: [DVec2; 2],
}

/// The bits of a point's place in plan and its height in the world, and of its normal.
type Row = ([u64; 2], u64, Option<[u32; 3]>);

/// Nothing unless the level replaces another.
pub(super) fn check(
    cells: &mut CellSet,
    level: &Level,
    sample: &Sample,
) -> Result<Option<Outcome>> {
    let Some(name) = level.replaces() else { return Ok(None) };
    let coarse = cells.blueprint.level(name)?;
    if level.mode() != CellMode::Xz || level.halo().and(coarse.halo()).is_none() {
        return Ok(Some(Outcome::Skipped("the two are not both xz levels with a halo".into())));
    }
    let mut compared = 0;
    for stretch in sample.blocks.iter().flat_map(|block| stretches(level, coarse, block.first)) {
        cells.cook([(coarse.index(), stretch.coarse), (level.index(), stretch.fine)])?;
        let (outer, inner) = (&cells.of(coarse)[&stretch.coarse], &cells.of(level)[&stretch.fine]);
        for output in level.baked_outputs().filter(|it| coarse.bakes(it)) {
            let [outer, inner] = [(outer, coarse), (inner, level)]
                .map(|(cell, level)| stretch.rows(cell, level, output));
            if has_skirt(&outer) || has_skirt(&inner) {
                continue;
            }
            if let Some(mismatch) = mismatch(output, &outer, &inner) {
                let Stretch { coarse, fine, .. } = stretch;
                let place = format_args!("cell {fine} against cell {coarse} of {name:?}");
                return Ok(Some(Outcome::Failed(mismatch.located(place))));
            }
            compared += inner.len();
        }
    }
    Ok(Some(match compared {
        0 => Outcome::Skipped(format!("it and {name:?} have no meshes that end on a border")),
        _ => Outcome::Passed(format!("it meets {name:?} on {compared} points of their borders")),
    }))
}

/// One on each side of the coarse cell that holds a fine one, in line with that.
fn stretches(level: &Level, outer: &Level, cell: Coord) -> [Stretch; 4] {
    let (coarse, size) = (level.parent_of(cell, outer), level.cell_size());
    let across = (outer.cell_size() / size).round() as i64;
    [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(axis, side)| {
        let mut fine = [cell[0], cell[1]];
        fine[axis] = coarse[axis] * across + side * (across - 1);
        let mut ends = [0.0, 1.0].map(|end| (DVec2::from(fine.map(|it| it as f64)) + end) * size);
        ends[1 - side as usize][axis] = ends[side as usize][axis];
        Stretch { coarse, fine: fine.into(), ends }
    })
}

impl Stretch {
    /// The points of an output's meshes that lie on it.
    fn rows(&self, cell: &Cooked, level: &Level, output: &str) -> BTreeSet<Row> {
        let grid = level.grid_frame().unwrap_or(Frame::WORLD);
        let [min, max] = self.ends.map(|end| end.map(|coordinate| grid.rounded(0, coordinate)));
        let bits = |vector: Vec3| (vector + 0.0).to_array().map(f32::to_bits);
        let on_mesh = |mesh: &Geometry| {
            let mut normals = mesh.points().iter::<Vec3>("normal").into_iter().flatten();
            let places = mesh.points().iter::<Vec3>("P").into_iter().flatten();
            let points = places.map(|offset| (cell.origin + offset.as_dvec3(), normals.next()));
            let on_it = points.filter(|(place, _)| place.xz().clamp(min, max) == place.xz());
            let row = |(place, normal): (DVec3, Option<Vec3>)| {
                let [x, y, z] = (place + 0.0).to_array().map(f64::to_bits);
                ([x, z], y, normal.map(bits))
            };
            Vec::from_iter(on_it.map(row))
        };
        let geometries =
            cell.output(output).unwrap_or_default().iter().filter_map(Item::as_geometry);
        geometries.filter(|it| !it.vertex_points().is_empty()).flat_map(on_mesh).collect()
    }
}

/// A mesh with walls along its border hides its cracks by other means.
fn has_skirt(rows: &BTreeSet<Row>) -> bool {
    rows.iter().zip(rows.iter().skip(1)).any(|(a, b)| a.0 == b.0 && a.1 != b.1)
}

fn mismatch(output: &str, outer: &BTreeSet<Row>, inner: &BTreeSet<Row>) -> Option<Mismatch> {
    let &(place, ..) = outer.symmetric_difference(inner).next()?;
    let heights =
        [outer, inner].map(|rows| rows.iter().find(|row| row.0 == place).map(|row| row.1));
    let [x, z] = place.map(f64::from_bits).map(shown);
    let (attribute, fault) = match heights.map(|height| height.map(f64::from_bits)) {
        [Some(a), Some(b)] if a == b => ("normal", "the levels' normals differ".to_owned()),
        [Some(a), Some(b)] => {
            ("P", format!("the levels leave a crack of {}", (a - b).abs() as f32))
        }
        _ => ("P", "only one level has a point (see borderSpacing and tileSize)".to_owned()),
    };
    let detail = format!("at x {x}, z {z} {fault}");
    Some(Mismatch { output: output.into(), attribute: Some(attribute.into()), detail })
}
