//! The GeoTIFF tags.

use glam::{DAffine2, DVec2};
use tiff::tags::Tag;

use super::Tags;
use crate::image::georeference::{GeoKeys, Georeference, Unit};
use crate::map::{FOOT, US_FOOT};
use crate::{Error, Result};

const PIXEL_SCALE: Tag = Tag::Unknown(33550);
const TIE_POINTS: Tag = Tag::Unknown(33922);
const TRANSFORMATION: Tag = Tag::Unknown(34264);
const KEY_DIRECTORY: Tag = Tag::Unknown(34735);
const DOUBLE_PARAMS: Tag = Tag::Unknown(34736);
const ASCII_PARAMS: Tag = Tag::Unknown(34737);

const RASTER_TYPE_KEY: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const VERTICAL_SYSTEM_KEY: u16 = 4096;

/// Nothing for a plain TIFF. Damaged tags are only a fault once the image is to be placed by them.
pub(super) fn read(tags: &mut Tags) -> Option<Georeference> {
    [TIE_POINTS, TRANSFORMATION, KEY_DIRECTORY].into_iter().any(|tag| tags.has(tag)).then(|| {
        georeference(tags).unwrap_or_else(|error| Georeference {
            to_map: Some(Err(error.to_string())),
            ..Georeference::default()
        })
    })
}

fn georeference(tags: &mut Tags) -> Result<Georeference> {
    let keys = GeoKeys {
        directory: tags.numbers(KEY_DIRECTORY)?.into_iter().map(|it| it as u16).collect(),
        doubles: tags.doubles(DOUBLE_PARAMS)?,
        ascii: tags.text(ASCII_PARAMS)?,
    };
    let (ties, scale) = (tags.doubles(TIE_POINTS)?, tags.doubles(PIXEL_SCALE)?);
    let to_centre = if keys.short(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
    let to_map = transformation(&ties, &scale, &tags.doubles(TRANSFORMATION)?)
        .map(|it| it.map(|it| it * DAffine2::from_translation(DVec2::splat(to_centre))))
        .map_err(|error| error.to_string());
    // GDAL keeps the scale and offset of heights here, in a file that has a vertical system.
    let heights = match (&ties[..], &scale[..], keys.short(VERTICAL_SYSTEM_KEY)) {
        (&[_, _, sample, _, _, height, ..], &[_, _, scale, ..], Some(_)) if scale != 0.0 => {
            Some([scale, height - sample * scale])
        }
        _ => None,
    };
    Ok(Georeference { to_map: to_map.transpose(), heights, keys, ..Georeference::default() })
}

/// The name is free text, in which programs spell a unit in many ways.
pub(super) fn unit(name: &str) -> Unit {
    let letters = name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let spelt = letters
        .replace("meter", "metre")
        .replace("metres", "metre")
        .replace("feet", "ft")
        .replace("foot", "ft");
    let metres = match spelt.as_str() {
        "m" | "metre" => Some(1.0),
        "dm" | "decimetre" => Some(0.1),
        "cm" | "centimetre" => Some(0.01),
        "mm" | "millimetre" => Some(0.001),
        "km" | "kilometre" => Some(1000.0),
        "ft" | "internationalft" | "ftintl" => Some(FOOT),
        "usft" | "ftus" | "ussurveyft" | "surveyft" => Some(US_FOOT),
        _ => None,
    };
    Unit { name: name.to_owned(), metres }
}

/// From GeoTIFF's raster space to the map.
fn transformation(ties: &[f64], scale: &[f64], matrix: &[f64]) -> Result<Option<DAffine2>> {
    let refuse = |cause: &str| Err(Error::invalid(cause));
    let transformation = match (ties, scale, matrix) {
        (&[column, row, _, x, y, _, ..], &[width, height, ..], _) => {
            if height < 0.0 {
                return refuse(
                    "its pixel scale is negative, which programs read in different ways",
                );
            }
            let corner = [x - column * width, y + row * height];
            DAffine2::from_cols_array_2d(&[[width, 0.0], [0.0, -height], corner])
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
        ([], _, []) => return Ok(None),
        _ => return refuse("it has control points but no grid; warp it first, as gdalwarp does"),
    };
    if !(transformation.is_finite() && transformation.matrix2.determinant().is_normal()) {
        return refuse("its pixels have no area on the map");
    }
    Ok(Some(transformation))
}
