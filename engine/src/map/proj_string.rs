//! PROJ strings, in which the list of EPSG codes is kept too.

use std::collections::BTreeMap;

use super::crs::{Axes, Conversion, Crs, FOOT, Kind, US_FOOT};
use super::datum::{Datum, Ellipsoid, Shift};
use crate::error::shortened;
use crate::{Error, Result};

const ELLIPSOIDS: [(&str, Ellipsoid); 19] = [
    ("WGS84", Ellipsoid::WGS84),
    ("GRS80", Ellipsoid::GRS80),
    ("airy", Ellipsoid::flattened(6_377_563.396, 299.324_964_6)),
    ("aust_SA", Ellipsoid::flattened(6_378_160.0, 298.25)),
    ("bess_nam", Ellipsoid::flattened(6_377_483.865, 299.152_812_8)),
    ("bessel", Ellipsoid::flattened(6_377_397.155, 299.152_812_8)),
    ("clrk66", Ellipsoid::with_axes(6_378_206.4, 6_356_583.8)),
    ("clrk80", Ellipsoid::flattened(6_378_249.145, 293.465)),
    ("clrk80ign", Ellipsoid::with_axes(6_378_249.2, 6_356_515.0)),
    ("evrstSS", Ellipsoid::flattened(6_377_298.556, 300.8017)),
    ("GRS67", Ellipsoid::flattened(6_378_160.0, 298.247_167_427)),
    ("GSK2011", Ellipsoid::flattened(6_378_136.5, 298.256_415_1)),
    ("helmert", Ellipsoid::flattened(6_378_200.0, 298.3)),
    ("intl", Ellipsoid::flattened(6_378_388.0, 297.0)),
    ("krass", Ellipsoid::flattened(6_378_245.0, 298.3)),
    ("mod_airy", Ellipsoid::flattened(6_377_340.189, 299.324_964_6)),
    ("NWL9D", Ellipsoid::flattened(6_378_145.0, 298.25)),
    ("WGS66", Ellipsoid::flattened(6_378_145.0, 298.25)),
    ("WGS72", Ellipsoid::flattened(6_378_135.0, 298.26)),
];

/// Each with its ellipsoid and its shift. No one shift fits NAD27.
const DATUMS: [(&str, (&str, Option<&str>)); 10] = [
    ("WGS84", ("WGS84", Some("0,0,0"))),
    ("NAD83", ("GRS80", Some("0,0,0"))),
    ("NAD27", ("clrk66", None)),
    ("carthage", ("clrk80ign", Some("-263,6,431"))),
    ("GGRS87", ("GRS80", Some("-199.87,74.79,246.62"))),
    ("hermannskogel", ("bessel", Some("577.326,90.129,463.919,5.137,1.474,5.297,2.4232"))),
    ("ire65", ("mod_airy", Some("482.53,-130.596,564.557,-1.042,-0.214,-0.631,8.15"))),
    ("nzgd49", ("intl", Some("59.47,-5.04,187.44,0.47,-0.1,1.024,-4.5993"))),
    ("OSGB36", ("airy", Some("446.448,-125.157,542.06,0.1502,0.247,0.8421,-20.4894"))),
    ("potsdam", ("bessel", Some("598.1,73.7,418.2,0.202,0.045,-2.455,6.7"))),
];

/// In degrees east of Greenwich.
const PRIME_MERIDIANS: [(&str, f64); 13] = [
    ("greenwich", 0.0),
    ("athens", 23.716_337_5),
    ("bern", 7.439_583_333_333),
    ("bogota", -74.080_916_666_667),
    ("brussels", 4.367_975),
    ("ferro", -17.666_666_666_667),
    ("jakarta", 106.807_719_444_444),
    ("lisbon", -9.131_906_111_111),
    ("madrid", -3.687_375),
    ("oslo", 10.722_916_666_667),
    ("paris", 2.337_229_166_667),
    ("rome", 12.452_333_333_333),
    ("stockholm", 18.058_277_777_778),
];

const UNITS: [(&str, f64); 6] = [
    ("m", 1.0),
    ("km", 1000.0),
    ("ft", FOOT),
    ("us-ft", US_FOOT),
    ("yd", 0.9144),
    ("link", 0.201_168),
];

const AXES: [(&str, Axes); 3] =
    [("enu", Axes::EastNorth), ("wsu", Axes::WestSouth), ("swu", Axes::SouthWest)];

const PARAMETERS: [&str; 11] =
    ["lat_0", "lon_0", "lat_1", "lat_2", "lat_ts", "k", "x_0", "y_0", "lonc", "alpha", "gamma"];

struct Terms<'a>(BTreeMap<&'a str, &'a str>);

pub(super) fn parse(text: &str) -> Result<Crs> {
    let terms = text.split_whitespace().map(|term| term.trim_start_matches('+'));
    let terms = Terms(terms.map(|term| term.split_once('=').unwrap_or((term, ""))).collect());
    let mut parameters = BTreeMap::new();
    for name in PARAMETERS {
        parameters.extend(terms.number(name)?.map(|value| (name.to_owned(), value)));
    }
    parameters.extend(terms.number("k_0")?.map(|value| ("k".to_owned(), value)));
    let meridian = terms.number("pm").or_else(|_| terms.named("pm", &PRIME_MERIDIANS))?;
    let (meridian, mut datum) = (meridian.unwrap_or(0.0), terms.datum()?);
    let method = match terms.0.get("proj").copied().unwrap_or_default() {
        "longlat" | "latlong" | "lonlat" | "latlon" if meridian == 0.0 => None,
        "longlat" | "latlong" | "lonlat" | "latlon" => return Err(not_from_greenwich()),
        "geocent" => return Err(earth_centred()),
        "utm" => {
            let zone = terms.number("zone")?.filter(|zone| (1.0..=60.0).contains(zone));
            let zone = zone.ok_or_else(|| Error::invalid("+zone must be from 1 to 60"))?;
            let south = if terms.0.contains_key("south") { 1e7 } else { 0.0 };
            let utm = [("lon_0", zone * 6.0 - 183.0), ("k", 0.9996), ("x_0", 5e5), ("y_0", south)];
            parameters = utm.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
            Some("tmerc")
        }
        "etmerc" => Some("tmerc"),
        "merc" if terms.0.get("nadgrids") == Some(&"@null") => {
            datum = Datum::WGS84;
            Some("webmerc")
        }
        method => Some(method),
    };
    let projected = |method| Kind::Projected(Conversion::new(method, parameters, meridian));
    Ok(Crs {
        unit: terms.unit("to_meter", "units")?.unwrap_or(1.0),
        height_unit: terms.unit("vto_meter", "vunits")?,
        axes: terms.named("axis", &AXES)?.unwrap_or(Axes::EastNorth),
        ..Crs::of(method.map_or(Kind::Geographic, projected), datum)
    })
}

pub(super) fn earth_centred() -> Error {
    Error::invalid("Earth-centred coordinates are not read; convert the data to a projected system")
}

pub(super) fn not_from_greenwich() -> Error {
    Error::invalid("its longitudes are not degrees from Greenwich; convert the data to EPSG:4326")
}

impl Terms<'_> {
    fn number(&self, key: &str) -> Result<Option<f64>> {
        self.0.get(key).map(|text| number(key, text)).transpose()
    }

    fn named<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.0.get(key).map(|name| choose(key, name, choices)).transpose()
    }

    fn unit(&self, factor: &str, name: &str) -> Result<Option<f64>> {
        match self.number(factor)? {
            Some(metres) if metres <= 0.0 => {
                Err(Error::invalid(format!("+{factor} must be above 0")))
            }
            Some(metres) => Ok(Some(metres)),
            None => self.named(name, &UNITS),
        }
    }

    fn datum(&self) -> Result<Datum> {
        let named = self.named("datum", &DATUMS)?;
        let ellipsoid = match (self.number("a")?.or(self.number("R")?), self.number("b")?) {
            (Some(radius), Some(polar)) => Ellipsoid::with_axes(radius, polar),
            (Some(radius), None) => Ellipsoid::flattened(radius, self.number("rf")?.unwrap_or(0.0)),
            (None, _) => {
                let name = self.0.get("ellps").copied().or(named.map(|it| it.0));
                choose("ellps", name.unwrap_or("WGS84"), &ELLIPSOIDS)?
            }
        };
        let shift = self.0.get("towgs84").copied().or(named.and_then(|it| it.1));
        let datum = Datum::new(ellipsoid, shift.map(helmert).transpose()?);
        let name = self.0.get("datum").filter(|_| datum.shift.is_none());
        Ok(Datum { name: name.map(|&name| name.to_owned()), ..datum })
    }
}

fn helmert(text: &str) -> Result<Shift> {
    let mut shift = Shift::default();
    for (slot, text) in shift.iter_mut().zip(text.split(',')) {
        *slot = number("towgs84", text)?;
    }
    Ok(shift)
}

fn number(key: &str, text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|it: &f64| it.is_finite());
    number
        .ok_or_else(|| Error::invalid(format!("+{key} needs a number, not {:?}", shortened(text))))
}

fn choose<T: Copy>(key: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1);
    chosen.ok_or_else(|| Error::unknown(&format!("+{key}"), name, choices.iter().map(|it| it.0)))
}

/// None for a system that is tied to no place.
pub(super) fn print(crs: &Crs) -> Option<String> {
    let mut text = match &crs.kind {
        Kind::Geographic => "+proj=longlat".to_owned(),
        Kind::Projected(Conversion { method, parameters }) => {
            let terms = parameters.iter().map(|(name, value)| format!(" +{name}={value}"));
            format!("+proj={method}{} +to_meter={}", String::from_iter(terms), crs.unit)
        }
        Kind::Local | Kind::Unknown => return None,
    };
    let Datum { ellipsoid, shift, .. } = &crs.datum;
    text += &match ELLIPSOIDS.iter().find(|it| it.1 == *ellipsoid) {
        Some((name, _)) => format!(" +ellps={name}"),
        None => {
            format!(
                " +a={} +b={}",
                ellipsoid.radius,
                ellipsoid.radius * (1.0 - ellipsoid.flattening)
            )
        }
    };
    text.extend(shift.map(|it| format!(" +towgs84={}", it.map(|it| it.to_string()).join(","))));
    let axes = AXES[1..].iter().find(|it| it.1 == crs.axes);
    text.extend(axes.map(|(name, _)| format!(" +axis={name}")));
    Some(text)
}
