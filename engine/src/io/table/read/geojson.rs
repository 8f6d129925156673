//! Features from GeoJSON. Their properties are the cells of a sheet.

use geojson::feature::Id;
use geojson::{Feature, GeoJson, GeometryValue, JsonObject, Position};
use glam::DVec3;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::{Number, Value as Json};

use super::features::{ShapeSource, features};
use super::shapes::{Role, Shapes};
use super::{COLUMN_BYTES, Cell, Header, Sheet, Stated, Value, Visit};
use crate::io::placing::Units;
use crate::io::{Importer, text};
use crate::map::Crs;
use crate::{Error, Geometry, Result};

/// What a parsed value takes, with its share of the list or the object that holds it.
const VALUE_BYTES: usize = 96;
/// A longer list is no tuple, and is kept as text.
const MOST_COMPONENTS: usize = 16;
/// The attribute that holds a feature's own `id`.
const FEATURE_ID: &str = "featureId";

pub(in crate::io) fn read_geojson(bytes: &[u8], importer: &Importer) -> Result<Geometry> {
    let text = text::decode_exactly(bytes)?;
    let values = text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    importer.admit_bytes(text.len() as f64 + values as f64 * VALUE_BYTES as f64)?;
    let document = serde_json::from_str(&text).or_else(|cause| {
        let Ok(mut json) = serde_json::from_str(&text) else { return Err(cause) };
        if mend_empty_points(&mut json) { serde_json::from_value(json) } else { Err(cause) }
    });
    let document = document.map_err(|cause: serde_json::Error| {
        let message = cause.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |it| it.0);
        let error = Error::invalid(format!("cannot read it as GeoJSON: {message}"));
        let line = text.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let offset = line.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
        if cause.line() == 0 { error } else { text::blame(error, &text, offset) }
    })?;
    let sheet = Features::new(document, importer)?;
    features(&sheet, &sheet, importer)
}

/// The parser takes no coordinates for any shape but a point. Returns whether there was such a one.
fn mend_empty_points(json: &mut Json) -> bool {
    if json["type"] == "Point" && json["coordinates"].as_array().is_some_and(Vec::is_empty) {
        json["type"] = "MultiPoint".into();
        return true;
    }
    let mut is_mended = false;
    for key in ["features", "geometry", "geometries"] {
        match json.get_mut(key) {
            Some(Json::Array(all)) => {
                all.iter_mut().for_each(|it| is_mended |= mend_empty_points(it))
            }
            Some(one) => is_mended |= mend_empty_points(one),
            None => {}
        }
    }
    is_mended
}

/// How a property is read, in all features alike.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A column for each member, as in Parquet.
    Object,
    /// The same for a short list of numbers.
    List,
    Column,
}

/// By the name of each property and member that is not always null.
type Forms = FxHashMap<String, Form>;

struct Features {
    all: Vec<Feature>,
    /// The `crs` member of the 2008 format, which GDAL still writes for anything but degrees.
    crs: Option<Json>,
    forms: Forms,
    headers: Vec<Header>,
    /// By the name of each column, whether it has nothing but text.
    columns: IndexMap<String, bool>,
}

impl Features {
    fn new(document: GeoJson, importer: &Importer) -> Result<Self> {
        let (members, all) = match document {
            GeoJson::FeatureCollection(it) => (it.foreign_members, it.features),
            GeoJson::Feature(mut it) => (it.foreign_members.take(), vec![it]),
            GeoJson::Geometry(mut it) => (it.foreign_members.take(), vec![it.into()]),
        };
        let (mut forms, mut columns) = (Forms::default(), IndexMap::<String, bool>::new());
        for (name, value) in all.iter().flat_map(|it| it.properties.iter().flatten()) {
            note_form(&mut forms, name, value, importer)?;
        }
        for feature in &all {
            each_property(feature, &forms, &mut |name, value| {
                let is_text = !(value.is_number() || value.is_boolean());
                match columns.get_mut(name) {
                    Some(all_text) => *all_text &= is_text,
                    None => _ = columns.insert(name.to_owned(), is_text),
                }
                importer.admit_bytes(columns.len() as f64 * COLUMN_BYTES as f64)
            })?;
        }
        let header = |(name, &is_text): (&String, &bool)| Header {
            name: name.clone(),
            stated: if is_text { Stated::Text } else { Stated::Other },
        };
        let (headers, crs) =
            (columns.iter().map(header).collect(), members.and_then(|mut it| it.remove("crs")));
        Ok(Self { all, crs, forms, headers, columns })
    }
}

fn note_form(forms: &mut Forms, name: &str, value: &Json, importer: &Importer) -> Result<()> {
    let form = match value {
        Json::Null => return Ok(()),
        Json::Object(members) => {
            for (key, member) in members {
                note_form(forms, &format!("{name}_{key}"), member, importer)?;
            }
            Form::Object
        }
        Json::Array(all) if all.len() <= MOST_COMPONENTS && all.iter().all(Json::is_number) => {
            Form::List
        }
        _ => Form::Column,
    };
    match forms.get_mut(name) {
        Some(known) if *known != form => *known = Form::Column,
        Some(_) => {}
        None => {
            forms.insert(name.to_owned(), form);
            importer.admit_bytes(forms.len() as f64 * COLUMN_BYTES as f64)?;
        }
    }
    Ok(())
}

type VisitProperty<'a> = dyn FnMut(&str, &Json) -> Result<()> + 'a;

fn each_property(feature: &Feature, forms: &Forms, visit: &mut VisitProperty) -> Result<()> {
    let own = feature.properties.as_ref();
    match feature.id.as_ref().filter(|_| own.is_none_or(|it| !it.contains_key(FEATURE_ID))) {
        Some(Id::String(id)) => visit(FEATURE_ID, &id.as_str().into())?,
        Some(Id::Number(id)) => visit(FEATURE_ID, &id.clone().into())?,
        None => {}
    }
    let mut properties = own.into_iter().flat_map(JsonObject::iter).filter(|it| !it.0.is_empty());
    properties.try_for_each(|(name, value)| each_member(name, value, forms, visit))
}

fn each_member(name: &str, value: &Json, forms: &Forms, visit: &mut VisitProperty) -> Result<()> {
    match (forms.get(name), value) {
        (Some(Form::Object), Json::Object(members)) => members
            .iter()
            .try_for_each(|(key, it)| each_member(&format!("{name}_{key}"), it, forms, visit)),
        (Some(Form::List), Json::Array(items)) => {
            (0..).zip(items).try_for_each(|(place, it)| visit(&format!("{name}_{place}"), it))
        }
        (Some(Form::Object | Form::List), _) => Ok(()),
        _ => visit(name, value),
    }
}

fn number(number: &Number) -> Value {
    let whole = number.as_i128().map(Value::whole);
    whole.unwrap_or_else(|| Value::Float(number.as_f64().unwrap_or(f64::NAN)))
}

impl Sheet for Features {
    fn headers(&self) -> &[Header] {
        &self.headers
    }

    fn len(&self) -> usize {
        self.all.len()
    }

    fn each_cell(&self, visit: &mut Visit) -> Result<()> {
        self.all.iter().enumerate().try_for_each(|(row, feature)| {
            each_property(feature, &self.forms, &mut |name, json| {
                let Some(column) = self.columns.get_index_of(name) else { return Ok(()) };
                let mut cell = |value, text: &str| visit(Cell { row, column, value, text });
                match json {
                    Json::Null => Ok(()),
                    Json::String(text) => cell(Value::of(text.trim(), '.'), text),
                    Json::Bool(flag) => cell(Value::Flag(*flag), &json.to_string()),
                    Json::Number(it) => cell(number(it), &it.to_string()),
                    _ => cell(Value::Text, &json.to_string()),
                }
            })
        })
    }

    fn members(&self) -> Vec<bool> {
        let form = |name: &str| self.forms.get(name.rsplit_once('_')?.0).copied();
        self.columns.keys().map(|name| form(name) == Some(Form::List)).collect()
    }

    fn blame(&self, row: usize, error: Error) -> Error {
        error.within(format_args!("feature {}", row + 1))
    }
}

impl ShapeSource for Features {
    fn name(&self) -> String {
        "GeoJSON".to_owned()
    }

    fn read(&self, shapes: &mut Shapes) -> Result<Units> {
        for (row, feature) in self.all.iter().enumerate() {
            feature.geometry.iter().try_for_each(|it| add(shapes, row, &it.value))?;
        }
        let Some(crs) = &self.crs else { return Ok(Units::DegreesIfTheyFit) };
        let properties = &crs["properties"];
        let named =
            [crs, &properties["name"], &properties["href"]].into_iter().find_map(Json::as_str);
        match (named, &properties["code"]) {
            _ if crs.is_null() => Ok(Units::Unstated),
            (Some(name), _) => Crs::parse(name).map(Units::from),
            (None, Json::Number(code)) => Crs::parse(&code.to_string()).map(Units::from),
            _ => Err(Error::invalid("its \"crs\" has no name such as \"EPSG:32633\"")),
        }
    }
}

fn add(shapes: &mut Shapes, row: usize, geometry: &GeometryValue) -> Result<()> {
    fn position(position: &Position) -> DVec3 {
        let coordinate = |axis: usize| position.as_slice().get(axis).copied().unwrap_or(f64::NAN);
        DVec3::new(coordinate(0), coordinate(1), coordinate(2))
    }
    fn rings(polygon: &[Vec<Position>]) -> impl Iterator<Item = impl Iterator<Item = DVec3>> {
        polygon.iter().map(|ring| ring.iter().map(position))
    }
    match geometry {
        GeometryValue::Point { coordinates } => shapes.point(row, position(coordinates)),
        GeometryValue::MultiPoint { coordinates } => {
            coordinates.iter().try_for_each(|it| shapes.point(row, position(it)))
        }
        GeometryValue::LineString { coordinates } => {
            shapes.path(row, Role::Line, coordinates.iter().map(position))
        }
        GeometryValue::MultiLineString { coordinates } => {
            rings(coordinates).try_for_each(|line| shapes.path(row, Role::Line, line))
        }
        GeometryValue::Polygon { coordinates } => shapes.polygon(row, rings(coordinates)),
        GeometryValue::MultiPolygon { coordinates } => {
            coordinates.iter().try_for_each(|it| shapes.polygon(row, rings(it)))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().try_for_each(|it| add(shapes, row, &it.value))
        }
    }
}
