//! Inputs in map coordinates.

mod features;
mod origins;

use std::path::Path;

use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Domain, ErrorKind, Limits, MapOrigin, Registry};
use serde_json::{Value, json};

use super::*;
use crate::command::pcg;

const TREES: &str = "X,Y,Z,kind\n500123.45,5400321.78,312.5,oak\n500130.2,5399990.1,313,ash\n";

fn site() -> MapOrigin {
    MapOrigin::new(500_000.0, 5_400_000.0).unwrap()
}

fn read_at(origin: MapOrigin, name: &str, text: impl ToString) -> Result<Geometry> {
    let folder = folder_with(&[(name, text.to_string().as_bytes())]);
    Importer::new().map_origin(origin).geometry(folder.path().join(name))
}

fn read(name: &str, text: impl ToString) -> Result<Geometry> {
    read_at(site(), name, text)
}

fn codes(geometry: &Geometry) -> Vec<&str> {
    geometry.warnings().iter().map(|warning| warning.code()).collect()
}

fn feature(kind: &str, coordinates: Value, properties: Value) -> Value {
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": kind, "coordinates": coordinates } })
}

fn collection(code: u32, features: &[Value]) -> String {
    let crs = json!({ "type": "name", "properties": { "name": format!("urn:ogc:def:crs:EPSG::{code}") } });
    json!({ "type": "FeatureCollection", "crs": crs, "features": features }).to_string()
}

/// Metres east and north of the site.
fn near(offsets: &[[i32; 2]]) -> Value {
    offsets.iter().map(|[east, north]| json!([500_000 + east, 5_400_000 + north])).collect()
}

fn one_point(code: u32, place: [f64; 2]) -> String {
    collection(code, &[feature("Point", json!(place), json!({}))])
}

/// Its one node is `in`, which reads `path`.
fn reading(path: &str) -> Value {
    let mut graph: Value = PASS.parse().unwrap();
    graph["nodes"][0]["params"] = json!({ "path": path });
    graph
}

fn with_map(mut document: Value, map: Value) -> String {
    document["map"] = map;
    document.to_string()
}

fn write(folder: &Path, name: &str, text: impl ToString) -> PathBuf {
    fs::write(folder.join(name), text.to_string()).unwrap();
    folder.join(name)
}

fn first_position(cooked: &Cooked) -> Vec3 {
    positions(cooked.geometry("out").unwrap())[0]
}
