//! `pcg._native`, which only the Python in `../pcg` calls. `_native.pyi` has its types.
//!
//! `graph`, `engine`, `world` and `bake` wrap the engine's types. `inputs` takes arrays in, and `results`
//! gives `views` out. Long calls are made by `waiting`, which lets other threads and Ctrl-C in.

mod bake;
mod engine;
mod errors;
mod graph;
mod inputs;
mod picture;
mod results;
mod views;
mod waiting;
mod world;

use std::ffi::OsString;

use pcg_cli::Invocation;
use pcg_engine::FieldFunction;
use pyo3::prelude::*;
use serde_json::{Value, json};

/// Runs the `pcg` command, and returns its exit code.
#[pyfunction]
fn command(py: Python, program: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| pcg_cli::run(Invocation { program, arguments }))
}

/// What `pcg/field/functions.py` is generated from, as JSON.
#[pyfunction]
fn field_functions() -> String {
    let describe = |it: &FieldFunction| {
        json!({
            "name": it.name(),
            "description": it.description(),
            "args": Value::from_iter(it.args().iter().map(|arg| arg.0)),
            "keys": it.keys(),
            "required": Value::from_iter(it.required_keys()),
            "options": it.options(),
        })
    };
    Value::from_iter(FieldFunction::all().iter().map(describe)).to_string()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use crate::bake::bake;
    #[pymodule_export]
    use crate::engine::{Engine, Session};
    #[pymodule_export]
    use crate::graph::Graph;
    #[pymodule_export]
    use crate::inputs::{Draft, Field, Image};
    #[pymodule_export]
    use crate::results::{Batch, Cooked, Item, Table};
    #[pymodule_export]
    use crate::views::View;
    #[pymodule_export]
    use crate::waiting::Cancel;
    #[pymodule_export]
    use crate::world::{Blueprint, World};
    #[pymodule_export]
    use crate::{command, field_functions};
}
