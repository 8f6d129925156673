//! Throwing a `PcgError`.

use pcg_bindings::report;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../errors.js")]
extern "C" {
    #[wasm_bindgen(js_name = errorFromJson)]
    fn error_from_json(json: &str) -> JsValue;
    /// Keeps the message for the trap that follows.
    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}

pub struct Thrown(pub JsValue);

pub type Result<T> = std::result::Result<T, Thrown>;

impl From<pcg_engine::Error> for Thrown {
    fn from(error: pcg_engine::Error) -> Self {
        Self(error_from_json(&report::error(&error).to_string()))
    }
}

/// A fault in an argument.
impl From<String> for Thrown {
    fn from(message: String) -> Self {
        Self(error_from_json(&json!({ "kind": "invalid", "message": message }).to_string()))
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}
