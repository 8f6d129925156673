//! The keys in which a GeoTIFF states its system.

use super::crs::{Crs, FOOT, Kind, US_FOOT, unit_of_heights};
use super::datum::{Ellipsoid, Shift};
use super::description::{Description, Form};
use super::proj_string::earth_centred;
use crate::{Error, Result};

const MODEL_TYPE: u16 = 1024;
const CITATION: u16 = 1026;
const GEOGRAPHIC_CRS: u16 = 2048;
const DATUM: u16 = 2050;
const ANGULAR_UNITS: u16 = 2054;
const ELLIPSOID: u16 = 2056;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN: u16 = 2061;
const TO_WGS84: u16 = 2062;
const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const PROJECTION: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;

/// The tags that hold the keys' values.
const DOUBLES: u16 = 34_736;
const ASCII: u16 = 34_737;

const USER_DEFINED: u16 = 32_767;

const METHODS: [(u16, &str); 12] = [
    (1, "Transverse Mercator"),
    (3, "Hotine Oblique Mercator"),
    (7, "Mercator"),
    (8, "Lambert Conformal Conic 2SP"),
    (9, "Lambert Conformal Conic 1SP"),
    (10, "Lambert Azimuthal Equal Area"),
    (11, "Albers"),
    (15, "Polar Stereographic"),
    (16, "Oblique Stereographic"),
    (18, "Cassini-Soldner"),
    (27, "Transverse Mercator South Orientated"),
    (9815, "Hotine Oblique Mercator Azimuth Center"),
];

/// Each parameter's name, and the keys that writers use for it.
const PARAMETERS: [(&str, &[u16]); 9] = [
    ("standard parallel 1", &[3078]),
    ("standard parallel 2", &[3079]),
    ("longitude", &[3080, 3084, 3088, 3095]),
    ("latitude", &[3081, 3085, 3089]),
    ("easting", &[3082, 3086, 3090]),
    ("northing", &[3083, 3087, 3091]),
    ("scale factor", &[3092, 3093]),
    ("azimuth", &[3094]),
    ("rectified grid angle", &[3096]),
];

struct Keys<'a> {
    /// Each has its id, the tag that holds its value, a count, and the value or its offset.
    entries: &'a [[u16; 4]],
    doubles: &'a [f64],
    ascii: &'a str,
}

impl Crs {
    /// From a TIFF's GeoKeyDirectory, GeoDoubleParams and GeoAsciiParams. None if they state no system.
    pub fn from_geo_keys(directory: &[u16], doubles: &[f64], ascii: &str) -> Result<Option<Self>> {
        let keys =
            Keys { entries: directory.as_chunks().0.get(1..).unwrap_or_default(), doubles, ascii };
        let height_unit = keys.code(VERTICAL_UNITS).and_then(length);
        let height_unit =
            height_unit.or(keys.code(VERTICAL_CRS).map(|it| unit_of_heights(it.into())));
        let crs = keys.horizontal().map_err(|error| error.within("its reference system"))?;
        Ok(crs.map(|crs| Self { height_unit: height_unit.or(crs.height_unit), ..crs }))
    }
}

impl Keys<'_> {
    fn entry(&self, key: u16, tag: u16) -> Option<std::ops::Range<usize>> {
        let &[_, _, count, start] = self.entries.iter().find(|it| it[0] == key && it[1] == tag)?;
        Some(start.into()..usize::from(start) + usize::from(count))
    }

    fn code(&self, key: u16) -> Option<u16> {
        let code = self.entry(key, 0).map(|it| it.start as u16);
        code.filter(|&code| code != 0 && code != USER_DEFINED)
    }

    fn numbers(&self, key: u16) -> Option<&[f64]> {
        self.doubles
            .get(self.entry(key, DOUBLES)?)
            .filter(|all| all.iter().all(|it| it.is_finite()))
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key)?.first().copied()
    }

    fn text(&self, key: u16) -> Option<&str> {
        Some(self.ascii.get(self.entry(key, ASCII)?)?.trim_end_matches(['|', '\0']))
    }

    fn horizontal(&self) -> Result<Option<Crs>> {
        let citations =
            || [PROJECTED_CITATION, CITATION].into_iter().filter_map(|it| self.text(it));
        let unit = match self.code(LINEAR_UNITS) {
            Some(code) => length(code),
            None => self.number(LINEAR_UNIT_SIZE).filter(|&size| size > 0.0),
        };
        if let Some(code) = self.code(PROJECTED_CRS) {
            let crs = Crs::listed("EPSG", code.into())?;
            let crs = crs.unwrap_or_else(|| Crs::unlisted("EPSG", code.into()));
            return Ok(Some(match unit.filter(|unit| (unit / crs.unit - 1.0).abs() > 1e-8) {
                Some(unit) if crs.kind == Kind::Unknown => Crs { unit, ..crs },
                // In other units, it is no longer the system of that code.
                Some(unit) => Crs { unit, code: None, ..crs },
                None => crs,
            }));
        }
        if let Some(wkt) = citations().find_map(|it| it.strip_prefix("ESRI PE String = ")) {
            return Crs::parse(wkt).map(Some);
        }
        // A datum's code is that of its longitudes and latitudes, plus 2000.
        let of_datum =
            || self.code(DATUM).filter(|it| (6001..7000).contains(it)).map(|it| it - 2000);
        let base = self.code(GEOGRAPHIC_CRS).or_else(of_datum).map(u32::from);
        let (form, code, unit) = match (self.code(MODEL_TYPE), self.projected(unit)) {
            (Some(3), _) => return Err(earth_centred()),
            (Some(2), _) => (Form::Geographic, base, Some(self.angular_unit())),
            (_, Some(projected)) => (projected, None, unit),
            (None, None) if base.is_some() => (Form::Geographic, base, Some(self.angular_unit())),
            _ if unit.is_some_and(|unit| unit != 1.0) => (Form::Local, None, unit),
            _ => return Ok(None),
        };
        let ellipsoid = self.ellipsoid();
        if matches!(form, Form::Geographic) && base.is_none() && ellipsoid.is_none() {
            return Err(Error::invalid("it has degrees, but names no datum"));
        }
        let shift =
            |all: &[f64]| -> Shift { std::array::from_fn(|at| *all.get(at).unwrap_or(&0.0)) };
        let directions =
            (self.code(METHOD) == Some(27)).then(|| vec!["west".into(), "south".into()]);
        let description = Description {
            name: citations().next().map(String::from),
            code: code.map(|code| ("EPSG".into(), code)),
            form,
            base,
            ellipsoid,
            shift: self.numbers(TO_WGS84).map(shift),
            prime_meridian: self.number(PRIME_MERIDIAN).unwrap_or(0.0) * self.angular_unit(),
            unit,
            directions: directions.unwrap_or_default(),
        };
        description.crs().map(Some)
    }

    /// In degrees.
    fn angular_unit(&self) -> f64 {
        match self.code(ANGULAR_UNITS) {
            Some(9101) => 1_f64.to_degrees(),
            Some(9105) => 0.9,
            _ => 1.0,
        }
    }

    fn ellipsoid(&self) -> Option<Ellipsoid> {
        match (self.number(SEMI_MAJOR_AXIS), self.number(SEMI_MINOR_AXIS), self.code(ELLIPSOID)) {
            (Some(radius), Some(polar), _) => Some(Ellipsoid::with_axes(radius, polar)),
            (Some(radius), ..) => {
                Some(Ellipsoid::flattened(radius, self.number(INVERSE_FLATTENING).unwrap_or(0.0)))
            }
            (.., Some(7019)) => Some(Ellipsoid::GRS80),
            (.., Some(7030)) => Some(Ellipsoid::WGS84),
            _ => None,
        }
    }

    fn projected(&self, unit: Option<f64>) -> Option<Form> {
        let (method, parameters) = match (self.code(METHOD), self.code(PROJECTION)) {
            (Some(code), _) => {
                let name = METHODS.iter().find(|it| it.0 == code).map(|it| it.1.to_owned());
                let parameters = PARAMETERS.iter().filter_map(|&(name, keys)| {
                    let value = keys.iter().find_map(|&key| self.number(key))?;
                    let is_length = matches!(name, "easting" | "northing");
                    Some((name, value * unit.filter(|_| is_length).unwrap_or(1.0)))
                });
                (name.unwrap_or_else(|| format!("GeoTIFF method {code}")), parameters.collect())
            }
            (None, Some(utm @ (16_001..=16_060 | 16_101..=16_160))) => {
                let parameters = vec![
                    ("longitude", f64::from(utm % 100) * 6.0 - 183.0),
                    ("scale factor", 0.9996),
                    ("easting", 5e5),
                    ("northing", if utm > 16_100 { 1e7 } else { 0.0 }),
                ];
                (METHODS[0].1.to_owned(), parameters)
            }
            (None, code) => (format!("EPSG conversion {}", code?), Vec::new()),
        };
        let parameters = parameters.into_iter().map(|(name, value)| (name.to_owned(), value));
        Some(Form::Projected(method, parameters.collect()))
    }
}

/// The metres in the unit of an EPSG code.
fn length(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(US_FOOT),
        9036 => Some(1000.0),
        _ => None,
    }
}
