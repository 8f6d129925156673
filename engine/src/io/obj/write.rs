//! Geometries as OBJ objects.

use std::io::{self, BufWriter, Write};

use glam::{DVec3, Vec3};
use pcg_kernels::geometry::{Domain, ids};
use rustc_hash::FxHashMap;

use crate::file::cannot_write;
use crate::io::names::{Names, identifier};
use crate::io::surface::{Corner, Source, Surface};
use crate::{Cooked, Error, Item, Result, srgb};

pub(in crate::io) fn write(cooked: &Cooked, out: &mut dyn Write) -> Result<()> {
    let items = || cooked.drawn().flat_map(|(_, items)| items);
    let has_instances = items().filter_map(Item::as_instances).any(|batches| !batches.is_empty());
    if has_instances && items().all(|item| item.as_geometry().is_none()) {
        let message = "OBJ cannot hold instances, and there is no geometry; write .glb or .usda";
        return Err(Error::invalid(message));
    }
    let mut file = File { out: BufWriter::new(out), positions: 0, uvs: 0, normals: 0 };
    writeln!(file.out, "# pcg").map_err(cannot_write)?;
    let mut names = Names::default();
    for (name, items) in cooked.drawn() {
        for geometry in items.iter().filter_map(Item::as_geometry) {
            let surface = Surface::of(geometry).and_then(refuse_non_finite);
            if let Some(surface) =
                surface.map_err(|it| it.within(format_args!("output {name:?}")))?
            {
                let (object, origin) = (names.unique(identifier(name)), cooked.origin_of(name));
                file.object(&object, &surface, origin).map_err(cannot_write)?;
            }
        }
    }
    file.out.flush().map_err(cannot_write)
}

fn refuse_non_finite(surface: Option<Surface>) -> Result<Option<Surface>> {
    match &surface {
        Some(it) if !it.points().all(|point| it.positions.vec3(point).is_finite()) => {
            Err(Error::invalid(r#""P" holds a NaN or an infinity, which OBJ does not allow"#))
        }
        _ => Ok(surface),
    }
}

/// A linear component as sRGB, in few digits that read back as the same bits.
fn encoded(linear: f32) -> f64 {
    if linear == 0.0 || linear == 1.0 {
        return linear.into();
    }
    let exact = srgb::encode(linear.into());
    let mut rounded = [1e6, 1e9].into_iter().map(|steps| (exact * steps).round() / steps);
    rounded.find(|&it| srgb::decode(it) == linear).unwrap_or(exact)
}

/// A surface's `v` records. Each has one colour, so a point that has several is repeated at the end.
struct Positions {
    /// Where each record takes its position and colour.
    corners: Vec<Corner>,
    /// The record of each vertex, unless it is always its point's.
    of_vertex: Vec<usize>,
}

impl Positions {
    fn of(surface: &Surface) -> Self {
        let mut corners: Vec<_> = surface.points().collect();
        let Some(colors) = surface.colors.filter(|colors| colors.splits_points()) else {
            return Self { corners, of_vertex: Vec::new() };
        };
        // A point that nothing uses has no colour of its own, and takes the first.
        corners.iter_mut().for_each(|it| *it = Corner { point: it.point, ..Corner::loose(0) });
        let mut of_vertex = vec![0; surface.geometry[Domain::Vertex].len()];
        let (mut is_used, mut records) = (vec![false; corners.len()], FxHashMap::default());
        let primitives = surface.polygons.iter().chain(&surface.polylines);
        for corner in primitives.flat_map(|&primitive| surface.corners(primitive)) {
            let color = colors.vec3(corner).to_array().map(f32::to_bits);
            of_vertex[corner.vertex] = *records.entry((corner.point, color)).or_insert_with(|| {
                if std::mem::replace(&mut is_used[corner.point], true) {
                    corners.push(corner);
                    return corners.len() - 1;
                }
                corners[corner.point] = corner;
                corner.point
            });
        }
        Self { corners, of_vertex }
    }
}

/// With how many of each record have been written, since indices count through the whole file.
struct File<'a> {
    out: BufWriter<&'a mut dyn Write>,
    positions: usize,
    uvs: usize,
    normals: usize,
}

impl File<'_> {
    fn object(&mut self, name: &str, surface: &Surface, origin: DVec3) -> io::Result<()> {
        writeln!(self.out, "o {name}")?;
        let Positions { corners, of_vertex } = Positions::of(surface);
        for &corner in &corners {
            self.position(surface.positions.vec3(corner), origin)?;
            if let Some(colors) = surface.colors {
                let [red, green, blue] = colors.vec3(corner).to_array().map(encoded);
                write!(self.out, " {red:?} {green:?} {blue:?}")?;
            }
            writeln!(self.out)?;
        }
        // Only faces refer to these, and only a corner's own element of each.
        let has_faces = !surface.polygons.is_empty();
        let (uvs, normals) =
            (surface.uvs.filter(|_| has_faces), surface.normals.filter(|_| has_faces));
        let count = |it: Option<Source>| it.map_or(0, |it| surface.geometry[it.domain].len());
        let each = |it: Option<Source>| (0..count(it)).map(Corner::loose);
        for [u, v] in each(uvs).filter_map(|at| Some(uvs?.vec2(at).to_array())) {
            writeln!(self.out, "vt {u:?} {v:?}")?;
        }
        for [x, y, z] in each(normals).filter_map(|at| Some(normals?.vec3(at).to_array())) {
            writeln!(self.out, "vn {x:?} {y:?} {z:?}")?;
        }

        let domain = |source: Option<Source>| source.map(|source| source.domain);
        let renumbered = |primitive| {
            surface
                .corners(primitive)
                .map(|it| (*of_vertex.get(it.vertex).unwrap_or(&it.point), it))
        };
        for &polygon in &surface.polygons {
            self.element('f', renumbered(polygon), domain(uvs), domain(normals))?;
        }
        for &polyline in &surface.polylines {
            self.element('l', renumbered(polyline), None, None)?;
        }
        if surface.is_cloud() {
            // A group's name is the only text that an element can have.
            let all = surface.geometry.points().ids();
            for it in surface.points() {
                if let Some(all) = all {
                    writeln!(self.out, "g {}", ids::text(all.get(it.point)))?;
                }
                self.element('p', [(it.point, it)].into_iter(), None, None)?;
            }
            if all.is_some() {
                writeln!(self.out, "g default")?;
            }
        }
        self.positions += corners.len();
        self.uvs += count(uvs);
        self.normals += count(normals);
        Ok(())
    }

    /// OBJ has no transforms, so a far position is written whole, with the digits of a double.
    fn position(&mut self, offset: Vec3, origin: DVec3) -> io::Result<()> {
        if origin == DVec3::ZERO {
            return write!(self.out, "v {:?} {:?} {:?}", offset.x, offset.y, offset.z);
        }
        let [x, y, z] = (origin + offset.as_dvec3()).to_array();
        write!(self.out, "v {x:?} {y:?} {z:?}")
    }

    fn element(
        &mut self,
        keyword: char,
        corners: impl Iterator<Item = (usize, Corner)>,
        uvs: Option<Domain>,
        normals: Option<Domain>,
    ) -> io::Result<()> {
        write!(self.out, "{keyword}")?;
        for (position, corner) in corners {
            write!(self.out, " {}", self.positions + position + 1)?;
            let uv = uvs.map(|domain| self.uvs + corner.element(domain) + 1);
            match (uv, normals.map(|domain| self.normals + corner.element(domain) + 1)) {
                (Some(uv), Some(normal)) => write!(self.out, "/{uv}/{normal}")?,
                (Some(uv), None) => write!(self.out, "/{uv}")?,
                (None, Some(normal)) => write!(self.out, "//{normal}")?,
                (None, None) => {}
            }
        }
        writeln!(self.out)
    }
}
