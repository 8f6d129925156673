//! Where a world is on Earth.

use glam::{DMat4, DVec2};
use serde::{Deserialize, Serialize};

use super::datum::{Datum, DatumChange, Ellipsoid, normal};
use super::{Crs, MapOrigin};
use crate::Warning;

/// How far to either side of the origin a grid's axes are measured, in metres.
const STEP: f64 = 64.0;

/// A world's origin on the map and, if its system is known, on the globe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Site {
    /// In the units of `crs`.
    pub origin: [f64; 2],
    /// A code, or else a PROJ string.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crs: Option<String>,
    /// On WGS 84, in degrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub longitude: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latitude: Option<f64>,
    /// From the world to WGS 84's Earth-centred coordinates, by columns. The plane y = 0 touches the
    /// ellipsoid at the origin, and x and z are turned and scaled as the grid is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_earth: Option<[f64; 16]>,
}

impl Site {
    /// Says why `what` gets no place on Earth, if it gets none.
    pub fn off_earth(&self, what: &str) -> Option<Warning> {
        let (cause, fix) = match &self.crs {
            _ if self.to_earth.is_some() => return None,
            None => (
                "nothing names a reference system on Earth for the map origin".to_owned(),
                "pass --map-crs, which is EPSG:4326 for a longitude and a latitude",
            ),
            Some(crs) => (
                format!(
                    "the projection or the datum of {crs} is not built in, or the origin is off its grid"
                ),
                "check the origin, give --map-crs as WKT with its shift to WGS 84, or convert the inputs to UTM",
            ),
        };
        Some(Warning::new("not-on-earth", format!("{what} has no place on Earth: {cause}"), fix))
    }
}

impl MapOrigin {
    /// Where it is, given the system that it is in.
    pub(crate) fn site(&self, crs: Option<&Crs>) -> Site {
        let on_earth = crs.and_then(|crs| self.on_earth(crs));
        Site {
            origin: self.place.into(),
            crs: crs.and_then(Crs::identifier),
            longitude: on_earth.map(|(degrees, _)| degrees.x),
            latitude: on_earth.map(|(degrees, _)| degrees.y),
            to_earth: on_earth.map(|(_, matrix)| matrix.to_cols_array()),
        }
    }

    fn on_earth(&self, crs: &Crs) -> Option<(DVec2, DMat4)> {
        let (projection, origin) = self.projection(crs).ok()?;
        let change = match crs.datum.agrees_with(&Datum::WGS84) {
            true => None,
            false => Some(DatumChange::new(&crs.datum, &Datum::WGS84)?),
        };
        let shifted = |degrees| change.map_or(degrees, |it| it.apply(degrees));
        let own = if crs.is_geographic() { self.place } else { projection.inverse(origin) };
        // An origin that is off the grid has no place.
        if !projection.forward(own).abs_diff_eq(origin, 1.0) {
            return None;
        }
        let mut degrees = shifted(own);
        degrees.x -= 360.0 * (degrees.x / 360.0).round_ties_even();
        let at = |offset| Ellipsoid::WGS84.surface(shifted(projection.inverse(origin + offset)));
        let axis = |way: DVec2| ((at(way * STEP) - at(way * -STEP)) / (2.0 * STEP)).extend(0.0);
        let matrix = DMat4::from_cols(
            axis(DVec2::X),
            normal(degrees).extend(0.0),
            axis(DVec2::NEG_Y),
            Ellipsoid::WGS84.surface(degrees).extend(1.0),
        );
        matrix.is_finite().then_some((degrees, matrix))
    }
}
