//! Normals that a file would get wrong: stale ones, and those that are made up tile by tile.

use glam::DVec3;
use pcg_kernels::geometry::{Domain, NORMAL, Vectors};
use rustc_hash::FxHashMap;

use super::surface::Surface;
use super::{Exporter, Format, Pixels};
use crate::cook::stale_normals;
use crate::{Cooked, Geometry, Item, Warning};

/// The cosine of a degree. Faces that differ by less shade alike.
const ALIKE: f64 = 0.99985;

impl Format {
    fn shades(self) -> bool {
        matches!(self, Self::Glb | Self::Usda | Self::Obj | Self::Tscn)
    }
}

fn geometries<'a>(
    outputs: impl Iterator<Item = (&'a str, &'a [Item])>,
) -> impl Iterator<Item = (&'a str, &'a Geometry)> {
    outputs.flat_map(|(name, items)| {
        items.iter().filter_map(move |it| Some((name, it.as_geometry()?)))
    })
}

impl Exporter {
    /// What an image of one of these outputs' rasters would get wrong.
    pub(crate) fn raster_warnings(
        &self,
        cooked: &Cooked,
        pixels: &Pixels,
        format: Format,
    ) -> Vec<Warning> {
        let has_normals = pixels.raster.attribute.split('_').next() == Some(NORMAL);
        let own = cooked.only(|name| has_normals && name == pixels.output);
        let stale = has_normals.then(|| self.stale_normals(&own, Format::Json));
        stale.into_iter().flatten().chain(pixels.clipping(format)).collect()
    }

    /// A warning for each output that a file of this format would hold with stale normals.
    pub(crate) fn stale_normals(&self, cooked: &Cooked, format: Format) -> Vec<Warning> {
        let table = self.chosen_table(cooked).filter(|_| format.is_table());
        let is_written = |&(name, _): &(&str, &[Item])| match (format, table) {
            _ if format.is_raster() => false,
            (_, Some(table)) => name == table,
            _ if cooked.drawn().any(|(drawn, _)| drawn == name) => true,
            _ if format.has_models() => {
                !self.assets.contains_key(name) && self.name_of(name).is_none()
            }
            _ => matches!(format, Format::Json | Format::Pcg),
        };
        let warning = |(name, geometry): (&str, &Geometry)| {
            let planar = geometry.planar();
            let misfit = match format.shades() {
                // Finding the faces costs more than ruling out nearly every geometry first.
                true if !planar.has_outdated_normals() => None,
                true => {
                    let surface = Surface::of(geometry).ok()??;
                    let is_lit = format == Format::Usda || !surface.polygons.is_empty();
                    planar.stale_normals(surface.normals.filter(|_| is_lit)?.domain)
                }
                false => Domain::ALL.into_iter().find_map(|it| planar.stale_normals(it)),
            };
            Some(
                stale_normals::warning(misfit?).within(format_args!("output {name:?}")).about(name),
            )
        };
        geometries(cooked.outputs().filter(is_written)).filter_map(warning).collect()
    }
}

/// A warning for each mesh of a cell that goes on in the next one, and has no normals to agree on.
pub(crate) fn tile_normals(cooked: &Cooked, format: Format, bounds: [DVec3; 2]) -> Vec<Warning> {
    let sides = Sides::of(bounds, cooked.origin);
    let is_torn = |(_, geometry): &(&str, &Geometry)| {
        let planar = geometry.planar();
        let is_bare_mesh = !planar.topology().counts.is_empty()
            && Domain::ALL.into_iter().all(|it| planar[it].get(NORMAL).is_none());
        is_bare_mesh && Surface::of(geometry).ok().flatten().is_some_and(|it| is_cut(&it, sides))
    };
    let warning = |(name, _)| {
        let cause = format!(
            "output {name:?} ends at the cell's border and has no \"normal\", so each tile is given its \
             own and the border shows in the shading"
        );
        Warning::new("tile-normals", cause, "shape the mesh in a withNormals").about(name)
    };
    geometries(cooked.drawn().filter(|_| format.shades())).filter(is_torn).map(warning).collect()
}

/// A cell's box, in the frame of its outputs.
#[derive(Clone, Copy)]
struct Sides {
    bounds: [DVec3; 2],
    least_slack: DVec3,
}

impl Sides {
    const SLACK: f64 = 4.0 * f32::EPSILON as f64;
    /// As a share of the cell, about the most that cell space moves a border to put it on its grid.
    const GRID_STEP: f64 = 1.0 / 16384.0;

    fn of(bounds: [DVec3; 2], origin: DVec3) -> Self {
        let size = if origin == DVec3::ZERO { 0.0 } else { bounds[1].x - bounds[0].x };
        let least_slack = DVec3::splat((size * Self::GRID_STEP).max(1e-5));
        Self { bounds: bounds.map(|corner| corner - origin), least_slack }
    }

    /// A bit for each side that a place lies in.
    fn at(self, place: DVec3) -> u32 {
        let slack = (place.abs() * Self::SLACK).max(self.least_slack);
        let [low, high] = self.bounds.map(|side| (place - side).abs().cmple(slack).bitmask());
        low << 3 | high
    }
}

/// Whether it is open along a side of the box, and curves there. Flat or faceted faces need no neighbours
/// to be shaded.
fn is_cut(surface: &Surface, sides: Sides) -> bool {
    let (mesh, positions) = (surface.geometry, surface.positions.column.vectors());
    let points = |face: usize| mesh.topology().points(face).iter().copied();
    let rim = open_faces(surface, positions, sides).into_iter().flat_map(points);
    let mut facings: FxHashMap<u32, Option<DVec3>> = rim.map(|point| (point, None)).collect();
    surface.polygons.iter().take(if facings.is_empty() { 0 } else { usize::MAX }).any(|&face| {
        let is_near = points(face).any(|point| facings.contains_key(&point));
        let Some(facing) = is_near.then(|| mesh.face_normal(face, positions)).flatten() else {
            return false;
        };
        points(face).any(|point| {
            facings
                .get_mut(&point)
                .is_some_and(|first| first.get_or_insert(facing).dot(facing) < ALIKE)
        })
    })
}

/// The faces with an edge that lies in a side of the box, and that no other face has.
fn open_faces(surface: &Surface, positions: Vectors, sides: Sides) -> Vec<usize> {
    // Edges go by position, since the faces of a closed solid may each have points of their own.
    let mut edges = FxHashMap::<_, Option<usize>>::default();
    for &face in &surface.polygons {
        let points = surface.geometry.topology().points(face);
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            let [from, to] = [from, to].map(|point| positions.get(point as usize) + 0.0);
            if sides.at(from) & sides.at(to) != 0 && from != to {
                let mut key = [from, to].map(|end| end.to_array().map(f64::to_bits));
                key.sort_unstable();
                edges.entry(key).and_modify(|only| *only = None).or_insert(Some(face));
            }
        }
    }
    edges.into_values().flatten().collect()
}
