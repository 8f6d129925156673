//! Putting a file's map coordinates in the world, and telling when they do not belong there.

use glam::{DVec2, DVec3};
use pcg_kernels::spatial::Aabb;

use crate::map::Crs;
use crate::{Error, MapOrigin, Result, Warning};

/// In metres. Past this f32 no longer holds a centimetre, and a wrong zone is farther off.
pub(crate) const FAR: f64 = 100_000.0;
/// In metres. No one map of a site reaches this far.
const ASTRAY: f64 = 2_500_000.0;
/// How many degrees across a site can be, if only its numbers say that they are degrees.
const MOST_DEGREES: f64 = 2.0;

/// What a file says of its coordinates.
#[derive(Clone)]
pub(super) enum Units {
    Stated(Box<Crs>),
    /// Its columns are named as longitude and latitude.
    Degrees,
    /// They are named as easting and northing, or it is a mesh.
    Grid,
    /// Its format means degrees when it says nothing, though not every writer keeps to that.
    DegreesIfTheyFit,
    Unstated,
}

impl From<Crs> for Units {
    fn from(crs: Crs) -> Self {
        Self::Stated(crs.into())
    }
}

/// How positions were placed.
pub(super) struct Placed {
    pub crs: Option<Crs>,
    pub warnings: Vec<Warning>,
}

/// Takes positions from east, north and height to the world. `blame` says where in the file one is.
pub(super) fn place(
    positions: &mut [DVec3],
    units: &Units,
    map: &MapOrigin,
    blame: impl Fn(usize, Error) -> Error,
) -> Result<Placed> {
    place_with_heights(positions, units, None, map, blame)
}

/// The same, where the metres in a unit of height may be known apart from the system.
pub(super) fn place_with_heights(
    positions: &mut [DVec3],
    units: &Units,
    height_unit: Option<f64>,
    map: &MapOrigin,
    blame: impl Fn(usize, Error) -> Error,
) -> Result<Placed> {
    let on_map = bounds(positions);
    let (crs, guess) = system(units, positions, map);
    let placement = map.placement(crs.as_ref())?;
    for (index, position) in positions.iter_mut().enumerate() {
        let ground = placement.to_world([position.x, position.y]).map_err(|it| blame(index, it))?;
        let height = position.z * height_unit.unwrap_or(placement.height_scale()) + 0.0;
        if !(height as f32).is_finite() {
            return Err(blame(index, Error::invalid(format!("{:?} is no height", position.z))));
        }
        *position = DVec3::new(ground.x, height, ground.y);
    }
    let mut warnings = Vec::from_iter(placement.doubt().cloned().into_iter().chain(guess));
    if let Some((on_map, in_world)) = on_map.zip(bounds(positions)) {
        warnings.extend(check_distance(on_map, in_world, map, placement.is_affine())?);
    }
    Ok(Placed { crs, warnings })
}

pub(super) fn bounds(positions: &[DVec3]) -> Option<Aabb> {
    let grown = |all: Aabb, &it: &DVec3| Aabb { min: all.min.min(it), max: all.max.max(it) };
    let &first = positions.first()?;
    Some(positions.iter().fold(Aabb { min: first, max: first }, grown))
}

/// A flag that puts the origin amid these map coordinates.
pub(super) fn origin_flag(on_map: Option<Aabb>) -> String {
    let Some(on_map) = on_map.filter(|it| it.min.is_finite() && it.max.is_finite()) else {
        return "--map-origin EASTING,NORTHING".to_owned();
    };
    let middle = middle(on_map);
    let round = |it: f64| match middle.abs().max_element() {
        ..=180.0 => (it * 1000.0).round_ties_even() / 1000.0,
        ..=10_000.0 => it.round_ties_even(),
        _ => (it / 100.0).round_ties_even() * 100.0,
    };
    format!("--map-origin {},{}", round(middle.x) + 0.0, round(middle.y) + 0.0)
}

/// What to say of map coordinates that come with no origin. `what` holds them.
pub(super) fn needs_origin(what: &str, on_map: Option<Aabb>) -> String {
    format!(
        "map coordinates, as in {what}, need an origin; pass {}, or give the graph or the world a \"map\"",
        origin_flag(on_map)
    )
}

fn middle(on_map: Aabb) -> DVec2 {
    (on_map.min + on_map.max).truncate() / 2.0
}

/// How far a place is from the nearest and the farthest part of a box, on the map.
pub(super) fn distances(on_map: Aabb, place: DVec2) -> [f64; 2] {
    let (below, above) = (on_map.min.truncate() - place, place - on_map.max.truncate());
    [below.max(above).max(DVec2::ZERO).length(), below.abs().max(above.abs()).length()]
}

/// The system that coordinates are in, and a warning if they could as well be degrees.
fn system(units: &Units, positions: &[DVec3], map: &MapOrigin) -> (Option<Crs>, Option<Warning>) {
    let (origin, given) = (map.place(), map.system().filter(|it| it.is_geographic()));
    let are_within = |most: DVec2| positions.iter().all(|it| it.truncate().abs().cmple(most).all());
    let is_near = |position: &DVec3| {
        let apart = (position.truncate() - origin).abs();
        apart.x.min((360.0 - apart.x).abs()).max(apart.y) <= MOST_DEGREES
    };
    // On a grid it would be two metres across, and nowhere near the origin.
    let is_site_in_degrees = |it: Aabb| {
        origin.length() > 1000.0
            && distances(it, middle(it))[1] <= MOST_DEGREES / 2.0
            && distances(it, DVec2::ZERO)[0] > MOST_DEGREES
            && it.min.truncate().fract() != DVec2::ZERO
    };
    let fit = are_within(DVec2::new(360.0, 90.0));
    let are_degrees = match units {
        Units::Stated(crs)
            if crs.is_unknown() && fit && given.is_none() && !positions.is_empty() =>
        {
            if map.system().is_some_and(|it| it.is_same(crs) && !it.is_unknown()) {
                return (Some(Crs::clone(crs)), None);
            }
            let message = format!(
                "{crs} is not a code that is known here, so its numbers are taken for degrees on WGS 84"
            );
            let fix = "convert the file, or with an origin in degrees give --map-crs the system as \
                       WKT, or EPSG:4326";
            return (
                Some(crs.taken_for(&Crs::wgs84())),
                Some(Warning::new("unknown-crs", message, fix)),
            );
        }
        Units::Stated(crs) => return (Some(Crs::clone(crs)), None),
        Units::DegreesIfTheyFit if map.system().is_some_and(Crs::is_local) => false,
        Units::DegreesIfTheyFit => return ((fit || map.seems_in_degrees()).then(Crs::wgs84), None),
        Units::Degrees => true,
        Units::Grid => false,
        Units::Unstated if map.seems_in_degrees() => {
            given.is_some() || positions.iter().all(is_near)
        }
        Units::Unstated => fit && bounds(positions).is_some_and(is_site_in_degrees),
    };
    // A local grid's origin is mostly a round number, and a swapped latitude is at most 180.
    let is_in_doubt = matches!((units, are_degrees), (Units::Unstated, false))
        && map.seems_in_degrees()
        && (origin.fract() != DVec2::ZERO || are_within(DVec2::splat(180.0)));
    let doubt = is_in_doubt.then(|| {
        let message =
            format!("it is read as metres on a grid, though the map origin {map} could be degrees");
        let fix = "pass --map-crs EPSG:4326 for degrees, or name the columns easting and northing";
        Warning::new("map-units", message, fix)
    });
    (are_degrees.then(|| given.cloned().unwrap_or_else(Crs::wgs84)), doubt)
}

/// Refuses data that is far off for a plain reason, and warns of any other that is.
fn check_distance(
    on_map: Aabb,
    in_world: Aabb,
    map: &MapOrigin,
    is_affine: bool,
) -> Result<Option<Warning>> {
    let flat = |it: DVec3| DVec3::new(it.x, it.z, 0.0);
    let ground = Aabb { min: flat(in_world.min), max: flat(in_world.max) };
    let ([nearest, farthest], origin) = (distances(ground, DVec2::ZERO), map.place());
    let [offset, _] = distances(on_map, origin);
    let (flag, Aabb { min, max }) = (origin_flag(Some(on_map)), on_map);
    let message = format!(
        "it lies from {},{} to {},{}, which is {:.0} to {:.0} km from the map origin {map}",
        min.x,
        min.y,
        max.x,
        max.y,
        nearest / 1000.0,
        farthest / 1000.0
    );
    let is_far_off = nearest >= FAR / 10.0;
    let cause = match () {
        () if is_far_off
            && distances(on_map, DVec2::new(origin.y, origin.x))[1] < offset / 20.0 =>
        {
            "its axes or the origin's are swapped; east or longitude comes first".to_owned()
        }
        () if is_far_off && is_affine && distances(on_map, DVec2::ZERO)[1] < offset / 20.0 => {
            "if it is in the world's own axes, name its columns P_x, P_y and P_z; if it is in \
             degrees, lon and lat"
                .to_owned()
        }
        () if nearest < FAR && farthest < ASTRAY => return Ok(None),
        () if is_affine && origin == DVec2::ZERO => {
            let message = format!("{message}, so its positions lose their fine detail");
            let fix = format!("pass {flag}, or read it in cell space");
            return Ok(Some(Warning::new("map-coordinates", message, fix).about_rounding(true)));
        }
        () if is_affine && map.seems_in_degrees() => {
            format!("it is on a grid, so the origin cannot be in degrees; pass {flag}")
        }
        () if !is_affine
            && map.may_be_degrees()
            && origin != DVec2::ZERO
            && !map.seems_in_degrees() =>
        {
            let on_grid = map.placement(map.system())?.to_map(middle(ground)).extend(0.0);
            let flag = origin_flag(Some(Aabb { min: on_grid, max: on_grid }));
            format!("the origin is in the grid's units, and not in degrees; pass {flag}")
        }
        () => {
            let fix = "check --map-origin, the zone in --map-crs, and the file for stray places";
            return Ok(Some(Warning::new("far-from-origin", message, fix)));
        }
    };
    Err(Error::invalid(format!("{message}; {cause}")))
}
