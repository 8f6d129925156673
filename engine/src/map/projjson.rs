//! PROJJSON, in which GeoParquet states its system.

use serde_json::Value;

use super::Crs;
use super::datum::Ellipsoid;
use super::description::{Description, Form};
use super::proj_string::earth_centred;
use crate::{Error, Result};

pub(super) fn parse(text: &str) -> Result<Crs> {
    let json = serde_json::from_str(text);
    crs(&json.map_err(|cause| Error::invalid(cause.to_string()))?)
}

fn crs(json: &Value) -> Result<Crs> {
    let axes = |json: &Value| json["coordinate_system"]["axis"].clone();
    let form = match json["type"].as_str() {
        Some("BoundCRS") => return crs(&json["source_crs"]),
        Some("CompoundCRS") => {
            let vertical = &json["components"][1];
            let vertical = vertical.get("source_crs").unwrap_or(vertical);
            let height_unit = unit(&axes(vertical)[0]["unit"]);
            return Ok(Crs { height_unit, ..crs(&json["components"][0])? });
        }
        _ if json["coordinate_system"]["subtype"] == "ellipsoidal" => Form::Geographic,
        Some("GeodeticCRS") => return Err(earth_centred()),
        Some("GeographicCRS") => Form::Geographic,
        Some("ProjectedCRS") => {
            let conversion = &json["conversion"];
            let parameters = conversion["parameters"].as_array().into_iter().flatten();
            let parameter = |it: &Value| Some((it["name"].as_str()?.to_owned(), measure(it)?));
            let method = conversion["method"]["name"].as_str().unwrap_or("unnamed");
            Form::Projected(method.to_owned(), parameters.filter_map(parameter).collect())
        }
        Some("EngineeringCRS") => Form::Local,
        _ => match code(json) {
            Some((authority, code)) => return Crs::parse(&format!("{authority}:{code}")),
            None => return Err(Error::invalid("it is no geographic, projected or local system")),
        },
    };
    let base = json.get("base_crs").unwrap_or(json);
    let datum = base.get("datum").unwrap_or(&base["datum_ensemble"]);
    let axes = axes(json);
    let directions =
        axes.as_array().into_iter().flatten().filter_map(|it| it["direction"].as_str());
    let is_crs84 = json["id"]["code"] == "CRS84";
    let description = Description {
        name: json["name"].as_str().map(String::from),
        code: if is_crs84 { Some(("EPSG".into(), 4326)) } else { code(json) },
        form,
        base: code(base).filter(|it| it.0 == "EPSG").map(|it| it.1),
        ellipsoid: ellipsoid(&datum["ellipsoid"]),
        shift: None,
        prime_meridian: measure(&datum["prime_meridian"]["longitude"]).unwrap_or(0.0),
        unit: unit(&axes[0]["unit"]),
        directions: directions.map(String::from).collect(),
    };
    description.crs()
}

fn code(json: &Value) -> Option<(String, u32)> {
    let id = json.get("id").unwrap_or(&json["ids"][0]);
    let code = id["code"].as_u64().or_else(|| id["code"].as_str()?.parse().ok())?;
    Some((id["authority"].as_str()?.to_owned(), code.try_into().ok()?))
}

fn ellipsoid(json: &Value) -> Option<Ellipsoid> {
    let radius = measure(&json["semi_major_axis"]).or(measure(&json["radius"]))?;
    Some(match measure(&json["semi_minor_axis"]) {
        Some(polar) => Ellipsoid::with_axes(radius, polar),
        None => Ellipsoid::flattened(radius, json["inverse_flattening"].as_f64().unwrap_or(0.0)),
    })
}

/// In metres or degrees.
fn measure(json: &Value) -> Option<f64> {
    json.as_f64().or_else(|| Some(json["value"].as_f64()? * unit(&json["unit"]).unwrap_or(1.0)))
}

/// In metres or degrees. Those two, and unity, are the only ones that go by name.
fn unit(json: &Value) -> Option<f64> {
    match json["conversion_factor"].as_f64() {
        Some(radians) if json["type"] == "AngularUnit" => Some(radians.to_degrees()),
        factor => factor.or(json.is_string().then_some(1.0)),
    }
}
