//! Raising a `pcg.Error`.

use pcg_bindings::report;
use pyo3::prelude::*;
use serde_json::{Value, json};

/// What went wrong. It can be made without the GIL.
pub enum Failure {
    Report(Value),
    Python(PyErr),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<pcg_engine::Error> for Failure {
    fn from(error: pcg_engine::Error) -> Self {
        Self::Report(report::error(&error))
    }
}

/// A fault in an argument.
impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Report(json!({ "kind": "invalid", "message": message }))
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Python(error) => error,
            Failure::Report(report) => Python::attach(|py| {
                let module = py.import("pcg.errors");
                let made = module.and_then(|it| it.call_method1("error_of", (report.to_string(),)));
                made.map_or_else(|error| error, PyErr::from_value)
            }),
        }
    }
}
