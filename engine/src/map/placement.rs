//! From one file's coordinates to the world.

use glam::{DMat2, DVec2};

use super::crs::{Conversion, Kind};
use super::datum::{Datum, DatumChange};
use super::projection::Projection;
use super::{Crs, MapOrigin};
use crate::{Error, Result, Warning};

/// Takes the places of one file to the world's x and z, and back.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    way: Way,
    height_scale: f64,
    doubt: Option<Warning>,
}

#[derive(Clone, Debug)]
enum Way {
    /// The origin is in the file's units.
    Shifted { origin: DVec2, to_metres: DMat2 },
    /// The origin is in metres east and north.
    Projected { origin: DVec2, projection: Box<Projection>, change: Option<DatumChange> },
}

impl MapOrigin {
    /// For a file that states this system, or none. The error does not name the file.
    pub(crate) fn placement(&self, stated: Option<&Crs>) -> Result<Placement> {
        let (given, own) = (self.system(), stated.or(self.system()));
        if let Some(degrees) = own.filter(|crs| crs.is_geographic()) {
            return self.projecting(degrees);
        }
        // Only the origin's system can say that an unlisted code means degrees.
        if let Some((stated, given)) =
            stated.zip(given).filter(|(a, b)| a.is_unknown() && b.is_geographic())
        {
            return self.projecting(&stated.taken_for(given));
        }
        if let Some((stated, given)) = stated.zip(given).filter(|(a, b)| !a.is_same(b)) {
            return Err(Error::invalid(format!(
                "it is in {stated}, but the map origin is in {given}; convert the file, or change \
                 --map-crs"
            )));
        }
        // A code that is not listed says less than the same system written out.
        let grid = given.filter(|it| it.kind != Kind::Unknown).or(own);
        let doubt = grid.filter(|it| it.kind == Kind::Unknown && it.unit == 1.0).map(|crs| {
            let message = format!(
                "{crs} is not a code that is known here, so it is taken to be a grid in metres"
            );
            Warning::new(
                "unknown-crs",
                message,
                "give the system to --map-crs as WKT, with its code",
            )
        });
        let heights = [stated, given].into_iter().find_map(|crs| crs?.height_unit);
        let to_metres = grid.map_or(DMat2::IDENTITY, Crs::to_metres);
        Ok(Placement {
            way: Way::Shifted { origin: self.place, to_metres },
            height_scale: heights.or(grid.map(|it| it.unit)).unwrap_or(1.0),
            doubt,
        })
    }

    fn projecting(&self, degrees: &Crs) -> Result<Placement> {
        let wgs84 = Crs::wgs84();
        if self.system().is_none() && !self.may_be_degrees() {
            return Err(Error::invalid(format!(
                "it is in longitude and latitude ({degrees}), but the map origin {self} is not; name \
                 the origin's system with --map-crs or a \"crs\", or give the origin in degrees"
            )));
        }
        let target = self.system().unwrap_or(&wgs84);
        let (projection, origin) = self.projection(target)?;
        let (mut change, mut doubt) = (None, None);
        if degrees != target && !degrees.datum.agrees_with(&target.datum) {
            let fix = format!("convert the file to {target} in a GIS program");
            change = Some(DatumChange::new(&degrees.datum, &target.datum).ok_or_else(|| {
                Error::invalid(format!(
                    "no shift is known from the datum of {degrees} to that of {target}; {fix}"
                ))
            })?);
            let message = format!(
                "{degrees} and {target} are on different datums, and the Helmert shift between them \
                 may be off by several metres"
            );
            doubt = Some(Warning::new("datum-shift", message, fix));
        }
        let way = Way::Projected { origin, projection: Box::new(projection), change };
        Ok(Placement { way, height_scale: degrees.height_unit.unwrap_or(1.0), doubt })
    }

    /// The world's grid when the origin is in `crs`, and the origin in metres on that.
    pub(super) fn projection(&self, crs: &Crs) -> Result<(Projection, DVec2)> {
        let Datum { ellipsoid, .. } = crs.datum;
        let (projection, origin) = match &crs.kind {
            Kind::Geographic => {
                let centre = [("lon_0".into(), self.place.x), ("lat_0".into(), self.place.y)];
                let conversion = Conversion::new("tmerc", centre.into(), 0.0);
                (Projection::new(&conversion, ellipsoid), DVec2::ZERO)
            }
            Kind::Projected(it) => (Projection::new(it, ellipsoid), crs.to_metres() * self.place),
            Kind::Local | Kind::Unknown => (None, DVec2::ZERO),
        };
        projection.map(|projection| (projection, origin)).ok_or_else(|| {
            let why = match &crs.kind {
                Kind::Projected(it) => format!("whose projection {:?} is not built in", it.method),
                _ => "whose projection is not known (--map-crs takes WKT too)".to_owned(),
            };
            Error::invalid(format!(
                "longitude and latitude cannot be projected into {crs}, {why}; convert the file to it \
                 in a GIS program"
            ))
        })
    }
}

impl Placement {
    /// The world's x and z for a file's x and y, which are east and north, or longitude and latitude.
    pub fn to_world(&self, [x, y]: [f64; 2]) -> Result<DVec2> {
        let metres = match &self.way {
            Way::Shifted { origin, to_metres } => *to_metres * (DVec2::new(x, y) - *origin),
            Way::Projected { .. } if !(x.abs() <= 360.0 && y.abs() <= 90.0) => {
                return Err(Error::invalid(format!("{x},{y} is no longitude and latitude")));
            }
            Way::Projected { origin, projection, change } => {
                let degrees = DVec2::new(x, y);
                projection.forward(change.map_or(degrees, |it| it.apply(degrees))) - *origin
            }
        };
        match metres.as_vec2().is_finite() {
            // Adding zero leaves no −0, whose bits would give a point another identity.
            true => Ok(DVec2::new(metres.x, -metres.y) + 0.0),
            false => Err(Error::invalid(format!("{x:?},{y:?} is too far from the map origin"))),
        }
    }

    /// The inverse of [`to_world`](Self::to_world). A longitude may come out past ±180.
    pub fn to_map(&self, world: DVec2) -> DVec2 {
        let metres = DVec2::new(world.x, -world.y);
        match &self.way {
            Way::Shifted { origin, to_metres } => to_metres.inverse() * metres + *origin,
            Way::Projected { origin, projection, change } => {
                let degrees = projection.inverse(metres + *origin);
                change.map_or(degrees, |it| it.reversed().apply(degrees))
            }
        }
    }

    /// Whether nothing is projected, so that straight lines stay straight.
    pub fn is_affine(&self) -> bool {
        matches!(self.way, Way::Shifted { .. })
    }

    /// The metres in a unit of the file's heights.
    pub fn height_scale(&self) -> f64 {
        self.height_scale
    }

    /// What makes it less than exact, for whoever places a file to pass on.
    pub fn doubt(&self) -> Option<&Warning> {
        self.doubt.as_ref()
    }
}
