//! The geometry of GeoParquet: WKB, or GeoArrow's lists of coordinates.

use glam::DVec3;
use parquet::basic::{LogicalType, Type as Physical};
use parquet::file::reader::FileReader;
use parquet::record::Field;
use serde_json::Value as Json;

use super::Parquet;
use super::leaves::Place;
use super::values::is_string;
use crate::error::shortened;
use crate::io::placing::Units;
use crate::io::table::read::Sheet;
use crate::io::table::read::features::ShapeSource;
use crate::io::table::read::map::GEOPARQUET;
use crate::io::table::read::map_columns::is_shape;
use crate::io::table::read::shapes::{Role, Shapes};
use crate::map::Crs;
use crate::{Error, Result};

/// The fields of a file that hold geometry.
pub(super) struct Geometries {
    /// The one that is read.
    primary: String,
    /// What the `geo` metadata says of that.
    described: Json,
    /// With the others, and the boxes that cover them.
    pub fields: Vec<String>,
}

pub(super) struct GeoParquet<'a>(pub &'a Parquet<'a>, pub &'a Geometries);

impl Parquet<'_> {
    pub(super) fn metadata(&self, key: &str) -> Option<&str> {
        let all = self.reader.metadata().file_metadata().key_value_metadata()?;
        all.iter().find(|it| it.key == key)?.value.as_deref()
    }

    /// Those that its metadata names, those of Parquet's own geometry types, or bytes under such a name.
    pub(super) fn geometries(&self) -> Option<Geometries> {
        let geo: Json = self.metadata("geo").and_then(|it| it.parse().ok()).unwrap_or_default();
        let mut fields = Vec::new();
        for (name, column) in geo["columns"].as_object().into_iter().flatten() {
            fields.push(name.clone());
            fields.extend(column["covering"]["bbox"]["xmin"][0].as_str().map(String::from));
        }
        let columns = (0..self.leaves.len()).map(|leaf| self.descriptor(leaf));
        let found = columns.filter(|it| {
            let is_bytes = it.physical_type() == Physical::BYTE_ARRAY && !is_string(it);
            super::values::is_geometry(it) || (is_bytes && is_shape(it.name()))
        });
        fields.extend(found.map(|it| it.path().parts()[0].clone()));
        let primary =
            geo["primary_column"].as_str().or(fields.first().map(String::as_str))?.to_owned();
        fields.push(primary.clone());
        Some(Geometries { described: geo["columns"][&primary].clone(), primary, fields })
    }
}

impl GeoParquet<'_> {
    /// The leaf of the geometry's field whose own name is this, or with none its only one.
    fn leaf(&self, name: Option<&str>) -> Option<usize> {
        (0..self.0.leaves.len()).find(|&leaf| {
            let column = self.0.descriptor(leaf);
            let is_named =
                name.map_or(self.0.leaves[leaf].is_plain(), |name| column.name() == name);
            is_named && column.path().parts()[0] == self.1.primary
        })
    }

    fn damaged(&self) -> Error {
        let name = shortened(&self.1.primary);
        Error::invalid(format!("column {name:?} does not hold the geometry that its metadata says"))
    }

    fn read_wkb(&self, shapes: &mut Shapes) -> Result<()> {
        let (leaf, mut total) = (self.leaf(None).ok_or_else(|| self.damaged())?, 0.0);
        self.0.each_field(leaf, usize::MAX, &mut |row, _, field| {
            let Field::Bytes(bytes) = field else { return Err(self.damaged()) };
            // A dictionary can repeat one shape in any number of rows.
            total += bytes.len() as f64;
            self.0.importer.exec().admit_result(total)?;
            shapes.wkb(row, bytes.data()).map_err(|error| self.0.blame(row, error))
        })
    }

    /// `role` gives that of the path at a place in the lists around it. Points have none.
    fn read_lists(&self, shapes: &mut Shapes, role: fn(&[usize]) -> Option<Role>) -> Result<()> {
        let (mut positions, mut paths) = (Vec::new(), Vec::<(usize, Place, usize)>::new());
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let Some(leaf) = self.leaf(Some(name)) else {
                if axis < 2 { return Err(self.damaged()) } else { break }
            };
            let mut count = 0;
            self.0.each_field(leaf, usize::MAX, &mut |row, place, field| {
                let Field::Double(number) = field else { return Err(self.damaged()) };
                if axis == 0 {
                    let outer = &place[..place.len().saturating_sub(1)];
                    if paths.last().is_none_or(|last| last.0 != row || last.1[..] != *outer) {
                        paths.push((row, Place::from_slice(outer), count));
                    }
                    shapes.admit_more(count)?;
                    positions.push(DVec3::ZERO);
                }
                positions.get_mut(count).ok_or_else(|| self.damaged())?[axis] = number;
                count += 1;
                Ok(())
            })?;
            if count != positions.len() {
                return Err(self.damaged());
            }
        }
        let ends = paths.iter().skip(1).map(|path| path.2).chain([positions.len()]);
        paths.iter().zip(ends).try_for_each(|(&(row, ref place, start), end)| {
            let mut positions = positions[start..end].iter().copied();
            match role(place) {
                Some(role) => shapes.path(row, role, positions),
                None => positions.try_for_each(|position| shapes.point(row, position)),
            }
        })
    }

    fn units(&self) -> Result<Units> {
        let stated = |text: &str| Crs::parse(text).map(Units::from);
        let column = self.leaf(None).map(|leaf| self.0.descriptor(leaf));
        let of_type = match column.as_ref().and_then(|it| it.logical_type_ref()) {
            Some(LogicalType::Geometry(it)) => Some(it.crs.as_deref()),
            Some(LogicalType::Geography(it)) => Some(it.crs.as_deref()),
            _ => None,
        };
        match (self.1.described.get("crs"), of_type) {
            (Some(Json::Null), _) | (None, Some(Some("srid:0"))) => Ok(Units::Unstated),
            (Some(Json::String(text)), _) => stated(text),
            (Some(projjson), _) => stated(&projjson.to_string()),
            (None, Some(Some(text))) if !text.is_empty() => {
                let stored = text.strip_prefix("projjson:").and_then(|key| self.0.metadata(key));
                stated(stored.or(text.strip_prefix("srid:")).unwrap_or(text))
            }
            (None, None) if self.1.described.is_null() => Ok(Units::Unstated),
            (None, _) => Ok(Units::DegreesIfTheyFit),
        }
    }
}

impl ShapeSource for GeoParquet<'_> {
    fn name(&self) -> String {
        GEOPARQUET.to_owned()
    }

    fn read(&self, shapes: &mut Shapes) -> Result<Units> {
        let ring = |place: &[usize]| {
            Some(if place.last() == Some(&0) { Role::Outline } else { Role::Hole })
        };
        match &*self.1.described["encoding"].as_str().unwrap_or("wkb").to_ascii_lowercase() {
            "wkb" => self.read_wkb(shapes),
            "point" | "multipoint" => self.read_lists(shapes, |_| None),
            "linestring" | "multilinestring" => self.read_lists(shapes, |_| Some(Role::Line)),
            "polygon" | "multipolygon" => self.read_lists(shapes, ring),
            other => Err(Error::invalid(format!(
                "the geometry encoding {:?} is not read",
                shortened(other)
            ))),
        }?;
        self.units()
    }
}
