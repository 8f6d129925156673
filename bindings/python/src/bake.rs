//! Baking a region to files.

use std::path::PathBuf;

use parking_lot::Mutex;
use pcg_bindings::report;
use pcg_engine::bake::{Bake, Progress, Region, Removal, Report};
use pcg_engine::io::{Exporter, Format};
use pyo3::prelude::*;
use serde_json::json;

use crate::engine::Engine;
use crate::errors::Result;
use crate::waiting::{Cancel, wait};
use crate::world::Blueprint;

fn region(numbers: &[f64]) -> Result<Region> {
    Ok(match *numbers {
        [from, to] => Region::arc(from, to)?,
        [x0, z0, x1, z1] => Region::xz([x0, z0], [x1, z1])?,
        [x0, y0, z0, x1, y1, z1] => Region::xyz([x0, y0, z0], [x1, y1, z1])?,
        _ => Err(format!("a region has 2, 4 or 6 numbers, not {}", numbers.len()))?,
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    region: Vec<f64>,
    folder: PathBuf,
    format: String,
    axes: Option<String>,
    remove_others: bool,
    cancel: Option<Py<Cancel>>,
    progress: Py<PyAny>,
}

/// Returns the report, as JSON.
#[pyfunction]
pub fn bake(
    py: Python,
    engine: &Engine,
    blueprint: &Blueprint,
    options: Options,
) -> Result<String> {
    let (engine, is_tileset) = (engine.here()?, options.format.eq_ignore_ascii_case("3dtiles"));
    let format = if is_tileset { Format::Glb } else { options.format.parse()? };
    let axes = options.axes.as_deref().map_or(Ok(Default::default()), str::parse)?;
    let hear = |py: Python, it: Progress| options.progress.call1(py, (it.done, it.total)).map(drop);
    let baked = wait(py, options.cancel.as_ref().map(Py::get), hear, |cancel, tell| {
        let refused = Mutex::new(None);
        let consent = |removal: Removal| {
            *refused.lock() = (!options.remove_others).then_some(removal);
            options.remove_others
        };
        let bake = Bake::new(&blueprint.0, region(&options.region)?).format(format);
        let bake = bake.exporter(Exporter::new().axes(axes)).tileset(is_tileset).cancel(cancel);
        let outcome = bake.progress(tell).confirm_removal(consent).run(engine, &options.folder);
        if let Some(Removal { cells, of, .. }) = refused.into_inner() {
            Err(format!(
                "this bake would remove {cells} of the {of} cells in {}; pass remove_others=True, \
                 or bake to another folder",
                options.folder.display()
            ))?;
        }
        Ok(outcome?)
    })?;
    let Report { cooked, reused, removed, points, primitives, instances, bytes, .. } = baked;
    let report = json!({
        "cooked": cooked, "reused": reused, "removed": removed, "points": points,
        "primitives": primitives, "instances": instances, "bytes": bytes,
        "manifest": baked.manifest.to_string_lossy(), "warnings": report::warnings(baked.warnings()),
    });
    Ok(report.to_string())
}
