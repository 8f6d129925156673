//! Telling a mesh in map coordinates from a scene's model, and placing it.

use glam::{DMat3, DVec2, DVec3, Vec3};
use pcg_kernels::geometry::Domain;
use pcg_kernels::spatial::Aabb;

use super::part::{bounds, unit};
use super::placing::{self, FAR, Units, distances, origin_flag};
use crate::{Geometry, MapOrigin, Result, Warning};

/// From the axes of a mesh with Z up, and of one with Y up, to east, north and height.
const TO_MAP: [DMat3; 2] = [DMat3::IDENTITY, DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y)];

/// Places a mesh that lies at the map origin's coordinates. Any other stays as it is, with a warning
/// if it seems to be on a map.
pub(super) fn checked(mesh: Geometry, map: Option<&MapOrigin>) -> Result<Geometry> {
    let (min, max) = bounds(mesh.points().iter("P")?);
    let lies_at = |origin: DVec2, to_map: DMat3| {
        let on_map = on_map(min, max, to_map);
        let [nearest, farthest] = distances(on_map, origin);
        origin.length() >= FAR / 10.0 && nearest < FAR && farthest < origin.length() / 2.0
    };
    if let Some(map) = map
        && let Some(&to_map) = TO_MAP.iter().find(|&&it| lies_at(map.place(), it))
    {
        return placed(&mesh, to_map, map);
    }
    let warning = map_coordinates(mesh.points().iter("P")?);
    Ok(match warning {
        Some(warning) if map.is_none() => mesh.with_warning(warning).on_map(None, None),
        warning => warning.into_iter().fold(mesh, Geometry::with_warning),
    })
}

fn on_map(min: Vec3, max: Vec3, to_map: DMat3) -> Aabb {
    let [a, b] = [min, max].map(|corner| to_map * corner.as_dvec3());
    Aabb { min: a.min(b), max: a.max(b) }
}

fn placed(mesh: &Geometry, to_map: DMat3, map: &MapOrigin) -> Result<Geometry> {
    let Some(places) = mesh.places() else { return Ok(mesh.clone()) };
    let mut positions = Vec::from_iter((0..mesh.points().len()).map(|it| to_map * places(it)));
    // Unit steps from the origin show how directions turn.
    let mut steps = [DVec3::X, DVec3::Y, DVec3::Z].map(|it| map.place().extend(0.0) + to_map * it);
    placing::place(&mut steps, &Units::Grid, map, |_, error| error)?;
    let placed = placing::place(&mut positions, &Units::Grid, map, |_, error| error)?;
    let to_normal = DMat3::from_cols(steps[0], steps[1], steps[2]).inverse().transpose();
    let narrow = positions.iter().map(|it| it.as_vec3());
    let mut builder = mesh.to_builder().attribute(Domain::Point, "P", narrow);
    for domain in [Domain::Point, Domain::Vertex] {
        if let Ok(normals) = mesh.attributes(domain).iter::<Vec3>("normal") {
            let turned = normals.map(|it| unit(to_normal * it.as_dvec3() + 0.0));
            builder = builder.attribute(domain, "normal", turned);
        }
    }
    let mesh = builder.build()?.with_precise_positions(positions).on_map(None, Some(map.clone()));
    Ok(placed.warnings.into_iter().fold(mesh, Geometry::with_warning))
}

/// Eastings and northings put a site 100 km or more from the origin, and further than it is wide.
/// A model in millimetres has numbers as large, but starts near the origin.
pub(super) fn map_coordinates(positions: impl Iterator<Item = Vec3>) -> Option<Warning> {
    let ((min, max), far) = (bounds(positions), FAR as f32);
    let offset = min.max(-max);
    let distance = offset.max_element();
    let is_far = distance.is_finite() && distance >= far && distance > (max - min).max_element();
    is_far.then(|| {
        let step = distance.next_up() - distance;
        let message = format!(
            "it lies {distance:.0} from the origin, which looks like map coordinates; \
             they are read as they are, with Y up, and rounded to steps of {step}"
        );
        let flag = origin_flag(Some(on_map(min, max, TO_MAP[usize::from(offset.z > offset.y)])));
        let fix = format!(
            "for an input, pass {flag}; or export it with Y up, about an origin on the site"
        );
        Warning::new("map-coordinates", message, fix).about_rounding(offset.y < far)
    })
}
