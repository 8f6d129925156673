//! A model's parts as one geometry.

use std::borrow::Cow;

use glam::{DVec3, Vec2, Vec3, Vec4};
use pcg_kernels::geometry::{Domain, POLY, POLYLINE, PRIMTYPE};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use super::{Mode, Part};
use crate::{Geometry, GeometryBuilder, Result};

pub(super) fn flatten(parts: &[Part]) -> Result<Geometry> {
    let parts: Vec<_> = parts.iter().map(welded).collect();
    let (mut triangles, mut lines, mut first) = (Vec::new(), Lines::default(), 0);
    for part in &parts {
        let indices: Vec<u32> = part.indices.iter().map(|index| first + index).collect();
        let segments = indices.as_chunks::<2>().0.iter();
        match part.mode {
            Mode::Triangles => triangles.extend(indices.as_chunks().0),
            Mode::Lines if part.is_strip => {
                lines.push([indices[0]].into_iter().chain(segments.map(|it| it[1])));
            }
            Mode::Lines => segments.for_each(|&segment| lines.push(segment)),
            Mode::Points => {}
        }
        first += part.positions.len() as u32;
    }
    let normals = gather(&parts, Part::normals, |part, len| match part.mode {
        Mode::Triangles => part.normals_or_smooth().into_owned(),
        _ => vec![Vec3::Y; len],
    });
    let mut builder = Geometry::builder(parts.iter().flat_map(|it| it.positions()).copied());
    if let Some(normals) = normals {
        builder = builder.attribute(Domain::Point, "normal", normals);
    }
    if let Some(uvs) = gather(&parts, Part::uvs, |_, len| vec![Vec2::ZERO; len]) {
        builder = builder.attribute(Domain::Point, "uv", uvs);
    }
    if let Some(colors) = gather(&parts, Part::colors, |_, len| vec![Vec4::ONE; len]) {
        builder = builder.attribute(Domain::Point, "color", colors);
    }
    let precise = gather(&parts, |it| &it.precise_positions, |_, len| vec![DVec3::NAN; len]);
    let geometry = with_primitives(builder, &triangles, &lines.joined()).build()?;
    Ok(geometry.with_precise_positions(precise.unwrap_or_default()))
}

/// An attribute that some part has, with so many of `filler` for each part that lacks it.
fn gather<T: Copy>(
    parts: &[Cow<Part>],
    of: impl Fn(&Part) -> &[T],
    filler: impl Fn(&Part, usize) -> Vec<T>,
) -> Option<Vec<T>> {
    parts.iter().find(|part| !of(part).is_empty())?;
    let mut all = Vec::new();
    for part in parts {
        match of(part) {
            [] => all.extend(filler(part, part.positions.len())),
            own => all.extend(own),
        }
    }
    Some(all)
}

/// Segments that share no vertices, as those without indices cannot, meet where their ends have one
/// position and colour.
fn welded(part: &Part) -> Cow<'_, Part> {
    let mut seen = FxHashSet::default();
    if part.mode != Mode::Lines || !part.indices.iter().all(|&vertex| seen.insert(vertex)) {
        return Cow::Borrowed(part);
    }
    let mut firsts = FxHashMap::default();
    let first_alike = |&vertex: &u32| {
        // Adding zero makes the two zeros one.
        let position = (part.positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
        let color = part.colors.get(vertex as usize).map(|it| it.to_array().map(f32::to_bits));
        *firsts.entry((position, color)).or_insert(vertex)
    };
    let indices: Vec<_> = part.indices.iter().map(first_alike).collect();
    match indices == part.indices || part.is_strip {
        true => Cow::Borrowed(part),
        false => Cow::Owned(part.select(indices.into_iter())),
    }
}

/// Sets triangles and polylines as the primitives, in that order. With neither, the points become a
/// standard cloud.
pub(super) fn with_primitives(
    builder: GeometryBuilder,
    triangles: &[[u32; 3]],
    polylines: &[Vec<u32>],
) -> GeometryBuilder {
    match (triangles, polylines) {
        ([], []) => builder.standard_attributes(),
        (_, []) => builder.polygons(triangles),
        ([], _) => builder.polylines(polylines),
        _ => {
            let all = triangles.iter().map(|it| (&it[..], POLY));
            let all = all.chain(polylines.iter().map(|it| (&it[..], POLYLINE)));
            let builder = builder.polygons(all.clone().map(|(points, _)| points));
            builder.text_attribute(Domain::Primitive, PRIMTYPE, all.map(|(_, kind)| kind))
        }
    }
}
