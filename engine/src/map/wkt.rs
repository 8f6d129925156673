//! Well-known text for reference systems: versions 1 and 2, and Esri's.

use super::Crs;
use super::datum::{Ellipsoid, Shift};
use super::description::{Description, Form, parameter};
use super::proj_string::earth_centred;
use crate::{Error, Result};

const MOST_DEPTH: usize = 16;

const GEOGRAPHIC: [&str; 7] =
    ["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS", "BASEGEOGCRS", "BASEGEODCRS"];
const UNITS: [&str; 4] = ["UNIT", "LENGTHUNIT", "ANGLEUNIT", "SCALEUNIT"];

/// `KEYWORD[value, …, child, …]`.
#[derive(Default)]
struct Node<'a> {
    keyword: String,
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

pub(super) fn parse(mut text: &str) -> Result<Crs> {
    let all = Node::read("", &mut text, 0).filter(|_| text.is_empty());
    let all = all.ok_or_else(|| Error::invalid("its brackets or quotes do not match"))?;
    // Esri writes a vertical system after the horizontal one.
    all.compound()
}

impl<'a> Node<'a> {
    /// Reads up to the bracket that closes it.
    fn read(keyword: &str, rest: &mut &'a str, depth: usize) -> Option<Self> {
        let mut node = Self { keyword: keyword.to_ascii_uppercase(), ..Self::default() };
        loop {
            *rest = rest.trim_start_matches(|it: char| it == ',' || it.is_whitespace());
            if let Some(quoted) = rest.strip_prefix('"') {
                let (text, after) = quoted.split_once('"')?;
                node.values.push(text);
                *rest = after;
            } else if let Some(after) = rest.strip_prefix(']') {
                *rest = after;
                return (depth > 0).then_some(node);
            } else if rest.is_empty() {
                return (depth == 0).then_some(node);
            } else {
                let (word, after) = rest.split_at(rest.find([',', '[', ']'])?);
                *rest = after.strip_prefix('[').unwrap_or(after);
                match after.starts_with('[') {
                    true if depth == MOST_DEPTH => return None,
                    true => node.children.push(Self::read(word.trim(), rest, depth + 1)?),
                    false => node.values.push(word.trim()),
                }
            }
        }
    }

    fn all(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.all(keywords).next()
    }

    fn number(&self, place: usize) -> Option<f64> {
        self.values.get(place)?.parse().ok().filter(|it: &f64| it.is_finite())
    }

    /// In metres or radians.
    fn unit(&self) -> Option<f64> {
        self.child(&UNITS).or_else(|| self.child(&["AXIS"])?.child(&UNITS))?.number(1)
    }

    fn code(&self) -> Option<(String, u32)> {
        match self.child(&["AUTHORITY", "ID"])?.values[..] {
            [authority, code, ..] => Some((authority.to_owned(), code.parse().ok()?)),
            _ => None,
        }
    }

    fn compound(&self) -> Result<Crs> {
        let horizontal = self.children.first().ok_or_else(unsupported)?.crs()?;
        let vertical = self.child(&["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"]);
        let height_unit = vertical.and_then(Self::unit).filter(|&unit| unit > 0.0);
        Ok(Crs { height_unit: height_unit.or(horizontal.height_unit), ..horizontal })
    }

    fn crs(&self) -> Result<Crs> {
        let base = self.child(&GEOGRAPHIC).unwrap_or(self);
        let is_cartesian =
            |it: &Self| it.values.iter().any(|it| it.eq_ignore_ascii_case("cartesian"));
        let (form, unit) = match self.keyword.as_str() {
            "COMPD_CS" | "COMPOUNDCRS" | "BOUNDCRS" | "SOURCECRS" => return self.compound(),
            "PROJCS" | "PROJCRS" | "PROJECTEDCRS" => (self.projected(base), self.unit()),
            "LOCAL_CS" | "ENGCRS" | "ENGINEERINGCRS" => (Form::Local, self.unit()),
            "GEOCCS" => return Err(earth_centred()),
            _ if self.child(&["CS"]).is_some_and(is_cartesian) => return Err(earth_centred()),
            other if GEOGRAPHIC.contains(&other) => (Form::Geographic, self.unit().map(degrees)),
            _ => return Err(unsupported()),
        };
        let datum = base.child(&["DATUM", "ENSEMBLE", "GEODETICDATUM", "TRF"]);
        let ellipsoid = |it: &Self| {
            Some(Ellipsoid::flattened(it.number(1)? * it.unit().unwrap_or(1.0), it.number(2)?))
        };
        let shift = |it: &Self| -> Shift { std::array::from_fn(|at| it.number(at).unwrap_or(0.0)) };
        let meridian = |it: &Self| Some(it.number(1)? * it.unit().map_or(1.0, degrees));
        let direction = |axis: &Self| axis.values.get(1).map(|&it| it.to_owned());
        let description = Description {
            name: self.values.first().map(|&name| name.to_owned()),
            code: self.code(),
            form,
            base: base.code().filter(|it| it.0 == "EPSG").map(|it| it.1),
            ellipsoid: datum
                .and_then(|it| it.child(&["SPHEROID", "ELLIPSOID"]))
                .and_then(ellipsoid),
            shift: datum.and_then(|it| it.child(&["TOWGS84"])).map(shift),
            prime_meridian: base.child(&["PRIMEM"]).and_then(meridian).unwrap_or(0.0),
            unit,
            directions: self.all(&["AXIS"]).filter_map(direction).collect(),
        };
        description.crs()
    }

    fn projected(&self, base: &Self) -> Form {
        let conversion = self.child(&["CONVERSION"]).unwrap_or(self);
        let method = conversion.child(&["PROJECTION", "METHOD"]).and_then(|it| it.values.first());
        let parameters = conversion.all(&["PARAMETER"]).filter_map(|it| {
            let name = *it.values.first()?;
            let unit = match parameter(name) {
                Some("x_0" | "y_0") => it.unit().or(self.unit()),
                Some("k") | None => it.unit(),
                Some(_) => it.unit().or(base.unit()).map(degrees),
            };
            Some((name.to_owned(), it.number(1)? * unit.unwrap_or(1.0)))
        });
        // GDAL calls Web Mercator a plain one, and corrects that in an extension.
        let is_web = |it: &Self| it.values.iter().any(|it| it.contains("+nadgrids=@null"));
        let method = match self.all(&["EXTENSION"]).any(is_web) {
            true => "Popular Visualisation Pseudo Mercator",
            false => method.unwrap_or(&"unnamed"),
        };
        Form::Projected(method.to_owned(), parameters.collect())
    }
}

/// A degree is written to 15 digits or so, and must come out as exactly 1.
fn degrees(radians: f64) -> f64 {
    (radians.to_degrees() * 1e12).round_ties_even() / 1e12
}

fn unsupported() -> Error {
    Error::invalid("it is no geographic, projected or local system")
}
