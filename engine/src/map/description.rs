//! What WKT, PROJJSON and GeoTIFF keys say of a system, in EPSG's, GDAL's or Esri's words.

use std::collections::BTreeMap;

use super::crs::{Axes, Conversion, Crs, Kind};
use super::datum::{Datum, Ellipsoid, Shift};
use super::proj_string::not_from_greenwich;
use crate::{Error, Result};

/// PROJ's name for a method, and the others, in lower-case letters and digits.
const METHODS: [(&str, &[&str]); 10] = [
    ("tmerc", &["transversemercator", "gausskruger", "transversemercatorsouthorientated"]),
    ("lcc", &["lambertconformalconic", "lambertconformalconic1sp", "lambertconformalconic2sp"]),
    ("lcc", &["lambertconicconformal1sp", "lambertconicconformal2sp"]),
    ("merc", &["mercator", "mercator1sp", "mercator2sp", "mercatorvarianta", "mercatorvariantb"]),
    ("webmerc", &["popularvisualisationpseudomercator", "mercatorauxiliarysphere"]),
    ("aea", &["albers", "albersequalarea", "albersconicequalarea"]),
    ("laea", &["lambertazimuthalequalarea"]),
    ("sterea", &["obliquestereographic", "doublestereographic"]),
    ("stere", &["polarstereographic", "polarstereographicvarianta", "polarstereographicvariantb"]),
    ("stere", &["stereographicnorthpole", "stereographicsouthpole"]),
];

/// With an azimuth of 90° these are the Swiss oblique Mercator.
const HOTINE: [&str; 2] = ["hotineobliquemercatorvariantb", "hotineobliquemercatorazimuthcenter"];

/// PROJ's name for a parameter, by the first of these that its own name holds.
const PARAMETERS: [(&str, &str); 13] = [
    ("easting", "x_0"),
    ("northing", "y_0"),
    ("scalefactor", "k"),
    ("azimuth", "alpha"),
    ("rectified", "gamma"),
    ("1ststandardparallel", "lat_1"),
    ("2ndstandardparallel", "lat_2"),
    ("standardparallel1", "lat_1"),
    ("standardparallel2", "lat_2"),
    ("standardparallel", "lat_1"),
    ("latitude", "lat_0"),
    ("longitude", "lon_0"),
    ("centralmeridian", "lon_0"),
];

#[derive(Default)]
pub(super) struct Description {
    pub name: Option<String>,
    /// An authority and its code.
    pub code: Option<(String, u32)>,
    pub form: Form,
    /// The EPSG code of the longitudes and latitudes that it projects.
    pub base: Option<u32>,
    pub ellipsoid: Option<Ellipsoid>,
    pub shift: Option<Shift>,
    /// In degrees.
    pub prime_meridian: f64,
    /// In metres, or for a geographic system in degrees.
    pub unit: Option<f64>,
    /// Such as `east` and `north`.
    pub directions: Vec<String>,
}

#[derive(Default)]
pub(super) enum Form {
    Geographic,
    /// The method, and its parameters in degrees and metres.
    Projected(String, Vec<(String, f64)>),
    #[default]
    Local,
}

fn simplified(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

/// PROJ's name for a parameter.
pub(super) fn parameter(name: &str) -> Option<&'static str> {
    let name = simplified(name);
    PARAMETERS.iter().find(|(part, _)| name.contains(part)).map(|it| it.1)
}

impl Description {
    /// By its code if that is listed, and otherwise by its parameters.
    pub fn crs(self) -> Result<Crs> {
        let code = self.code.map(|(authority, code)| (authority.to_ascii_uppercase(), code));
        if let Some((authority, code)) = &code
            && let Some(listed) = Crs::listed(authority, *code)?
        {
            return Ok(listed);
        }
        let unit = self.unit.unwrap_or(1.0);
        if !(unit > 0.0 && unit.is_finite()) {
            return Err(Error::invalid(format!("its unit must be above 0, not {unit}")));
        }
        let base = self.base.and_then(|code| Crs::listed("EPSG", code).ok()?);
        let datum = match (base, self.ellipsoid) {
            (Some(base), _) if self.shift.is_none() => base.datum,
            (_, Some(ellipsoid)) => Datum::new(ellipsoid, self.shift),
            (Some(base), None) => Datum::new(base.datum.ellipsoid, self.shift),
            (None, None) => Datum { shift: None, ..Datum::WGS84 },
        };
        let (kind, unit) = match self.form {
            Form::Geographic if self.prime_meridian != 0.0 || (unit - 1.0).abs() > 1e-9 => {
                return Err(not_from_greenwich());
            }
            Form::Geographic => (Kind::Geographic, 1.0),
            Form::Projected(method, parameters) => {
                (Kind::Projected(conversion(&method, &parameters, self.prime_meridian)), unit)
            }
            Form::Local => (Kind::Local, unit),
        };
        let runs = |axis: usize, way: &str| {
            self.directions.get(axis).is_some_and(|it| it.eq_ignore_ascii_case(way))
        };
        let axes = match () {
            () if runs(0, "west") && runs(1, "south") => Axes::WestSouth,
            () if runs(0, "south") && runs(1, "west") => Axes::SouthWest,
            () => Axes::EastNorth,
        };
        let code = code.map(|(authority, code)| format!("{authority}:{code}"));
        Ok(Crs { code, name: self.name, unit, axes, ..Crs::of(kind, datum) })
    }
}

fn conversion(method: &str, given: &[(String, f64)], prime_meridian: f64) -> Conversion {
    let named = |(name, value): &(String, f64)| {
        (parameter(name).map_or_else(|| simplified(name), String::from), *value)
    };
    let (mut parameters, name) = (BTreeMap::from_iter(given.iter().map(named)), simplified(method));
    let known = METHODS.iter().find(|(_, names)| names.contains(&&*name));
    let is_right = |angle| parameters.get(angle).is_none_or(|it| (it - 90.0).abs() < 1e-9);
    let method = match known {
        Some((method, _)) => method,
        None if HOTINE.contains(&&*name) && is_right("alpha") && is_right("gamma") => {
            parameters.retain(|name, _| name != "alpha" && name != "gamma");
            "somerc"
        }
        None => method,
    };
    if let "merc" | "webmerc" | "stere" = method {
        let true_at = parameters.remove("lat_1");
        parameters.extend(true_at.map(|it| ("lat_ts".into(), it)));
    }
    // GDAL gives a polar grid's standard parallel as its latitude of origin.
    if method == "stere"
        && let Some(&latitude) = parameters.get("lat_ts").or(parameters.get("lat_0"))
    {
        parameters.insert("lat_0".into(), 90_f64.copysign(latitude));
        parameters.extend((latitude.abs() != 90.0).then(|| ("lat_ts".into(), latitude)));
    }
    Conversion::new(method, parameters, prime_meridian)
}
