//! Features of a map as one geometry: their shapes placed in the world, with their rows as attributes.

use glam::DVec3;
use pcg_kernels::geometry::{self as planar, Attributes, Domain, HOLE_OF, STANDARD_NAMES};

use super::Sheet;
use super::properties::Properties;
use super::shapes::{Path, Role, Shapes};
use crate::io::Importer;
use crate::io::placing::{Units, bounds, needs_origin, place_with_heights};
use crate::{Error, ErrorKind, Geometry, Result, Warning};

/// In a file of several kinds of feature, the attribute that tells them apart.
const FEATURE_TYPE: &str = "featureType";

/// Where a sheet has its shapes.
pub(super) trait ShapeSource {
    /// Such as `columns "x" and "y"`.
    fn name(&self) -> String;

    /// The sheet's columns that are no attributes.
    fn columns(&self) -> Vec<usize> {
        Vec::new()
    }

    /// The metres in a unit of its heights, if it says so apart from its system.
    fn height_unit(&self) -> Option<f64> {
        None
    }

    fn read(&self, shapes: &mut Shapes) -> Result<Units>;
}

pub(super) fn features(
    sheet: &dyn Sheet,
    source: &dyn ShapeSource,
    importer: &Importer,
) -> Result<Geometry> {
    let mut shapes = Shapes::new(importer);
    let units = source.read(&mut shapes).and_then(|units| shapes.admit_more(0).map(|()| units));
    let Some(map) = &importer.map else {
        return Err(match units {
            Err(error) if error.kind() == ErrorKind::Limit => error,
            _ => Error::invalid(needs_origin(&source.name(), bounds(&shapes.positions))),
        });
    };
    let (units, Shapes { mut positions, rows, paths, warnings, .. }) = (units?, shapes);
    let blame = |index: usize, error| sheet.blame(rows[index] as usize, error);
    let placed = place_with_heights(&mut positions, &units, source.height_unit(), map, blame)?;
    let on_paths = paths.iter().map(|path| path.points.len()).sum::<usize>();
    let has_points = paths.is_empty() || on_paths < positions.len();
    let mut geometry = shape(&positions, &paths, has_points)?.planar().clone();
    let made = [Domain::Point, Domain::Primitive].into_iter().flat_map(|it| geometry[it].columns());
    let reserved = made.map(|it| it.name()).filter(|name| !STANDARD_NAMES[1..].contains(name));
    let properties =
        Properties::read(sheet, &source.columns(), &Vec::from_iter(reserved), importer)?;
    if paths.is_empty() {
        add(&mut geometry, Domain::Point, &properties.by_row, &rows, importer)?;
    } else if has_points {
        let of_points = properties.of_rows(sheet, &point_rows(sheet.len(), &rows, &paths))?;
        add(&mut geometry, Domain::Point, &of_points, &rows, importer)?;
    }
    if !paths.is_empty() {
        let rows = Vec::from_iter(paths.iter().map(|path| rows[path.points.start as usize]));
        add(&mut geometry, Domain::Primitive, &properties.by_row, &rows, importer)?;
    }
    let mut geometry = Geometry::new(geometry).with_precise_positions(positions);
    // An empty file fits any map.
    if !rows.is_empty() {
        geometry = geometry.on_map(placed.crs, Some(map.clone()));
    }
    let warnings = [placed.warnings, warnings, properties.warnings].into_iter().flatten();
    let warnings = warnings.chain(left_out(sheet, &rows));
    Ok(warnings.fold(geometry, Geometry::with_warning))
}

/// For each of `len` rows, whether it has a position that is on no path.
fn point_rows(len: usize, rows: &[u32], paths: &[Path]) -> Vec<bool> {
    let mut has_point = vec![false; len];
    let starts = [0].into_iter().chain(paths.iter().map(|path| path.points.end as usize));
    let ends = paths.iter().map(|path| path.points.start as usize).chain([rows.len()]);
    for (start, end) in starts.zip(ends) {
        rows[start..end].iter().for_each(|&row| has_point[row as usize] = true);
    }
    has_point
}

/// It has the standard attributes if it `has_points` that are features of their own.
fn shape(positions: &[DVec3], paths: &[Path], has_points: bool) -> Result<Geometry> {
    let mut builder = Geometry::builder(positions.iter().map(|it| it.as_vec3()));
    if paths.is_empty() {
        return builder.standard_attributes().build();
    }
    builder = builder.polylines(paths.iter().map(|path| vertices(path, positions)));
    let has_rings = paths.iter().any(|path| path.role != Role::Line);
    if has_rings {
        let links = paths.iter().zip(0..).scan(-1, |outline, (path, index)| {
            *outline = if path.role == Role::Outline { index } else { *outline };
            Some(if path.role == Role::Hole { *outline } else { -1 })
        });
        builder = builder.attribute::<i32>(Domain::Primitive, HOLE_OF, links);
    }
    let kind = |path: &Path| if path.role == Role::Line { "line" } else { "polygon" };
    if has_points || (has_rings && paths.iter().any(|path| path.role == Role::Line)) {
        builder = builder.text_attribute(Domain::Primitive, FEATURE_TYPE, paths.iter().map(kind));
    }
    if has_points {
        let mut kinds = vec!["point"; positions.len()];
        for path in paths {
            kinds[path.points.start as usize..path.points.end as usize].fill(kind(path));
        }
        builder = builder.text_attribute(Domain::Point, FEATURE_TYPE, kinds).standard_attributes();
    }
    builder.build()
}

/// Seen from above, an outline runs counter-clockwise and a hole the other way.
fn vertices(path: &Path, positions: &[DVec3]) -> Vec<u32> {
    let mut vertices = Vec::from_iter(path.points.clone());
    vertices.extend(path.is_closed.then_some(path.points.start));
    let at = |vertex: u32| positions[vertex as usize] - positions[path.points.start as usize];
    let upward = || vertices.windows(2).map(|it| at(it[0]).cross(at(it[1])).y).sum::<f64>();
    if path.role != Role::Line && (upward() < 0.0) == (path.role == Role::Outline) {
        vertices.reverse();
    }
    vertices
}

/// Gives each element of a domain the attributes of its row.
fn add(
    geometry: &mut planar::Geometry,
    domain: Domain,
    by_row: &Attributes,
    rows: &[u32],
    importer: &Importer,
) -> Result<()> {
    let is_one_each = rows.iter().copied().eq(0..by_row.len() as u32);
    let gathered =
        if is_one_each { by_row.clone() } else { by_row.gather(&importer.exec(), rows)? };
    for column in gathered.columns() {
        geometry[domain].set(column.clone());
    }
    Ok(())
}

fn left_out(sheet: &dyn Sheet, rows: &[u32]) -> Option<Warning> {
    let kept = || rows.chunk_by(u32::eq).map(|run| run[0] as usize);
    let count = sheet.len().checked_sub(kept().count()).filter(|&count| count > 0)?;
    let first = kept().enumerate().take_while(|(place, row)| place == row).count();
    let message = match count {
        1 => "it has no point, line or polygon, and is left out".to_owned(),
        _ => format!("it and {} more have no point, line or polygon, and are left out", count - 1),
    };
    let message = sheet.blame(first, Error::invalid(message)).to_string();
    Some(Warning::new("empty-feature", message, "give each a geometry, or remove it"))
}
