//! The parts that the listings of node types, field functions and primitives share.

use pcg_engine::{ParamSchema, Pin};
use serde_json::{Value, json};

use super::item::or_none;
use super::{param, table};

/// A description up to the end of its first sentence.
pub fn first_sentence(description: &str) -> &str {
    description.find(". ").map_or(description, |end| &description[..=end])
}

/// What a node offers.
pub struct Interface<'a> {
    pub inputs: &'a [Pin],
    pub outputs: &'a [Pin],
    pub params: &'a [ParamSchema],
}

impl Interface<'_> {
    /// `heading` with the members `inputs`, `outputs` and `params` after its own.
    pub fn json(&self, mut heading: Value) -> Value {
        let pin = |it: &Pin| json!({ "name": it.name(), "kind": it.kind().name(), "multi": it.is_multi() });
        let input = |it: &Pin| {
            let mut input = pin(it);
            input["required"] = it.is_required().into();
            input
        };
        heading["inputs"] = self.inputs.iter().map(input).collect();
        heading["outputs"] = self.outputs.iter().map(pin).collect();
        heading["params"] = self.params.iter().map(|it| (it.name(), param::schema(it))).collect();
        heading
    }

    pub fn text(&self) -> String {
        let pin = |it: &Pin| {
            let multi = if it.is_multi() { ", multi" } else { "" };
            format!("{} ({}{multi})", it.name(), it.kind().name())
        };
        let [inputs, outputs] =
            [self.inputs, self.outputs].map(|pins| or_none(pins.iter().map(pin).collect()));
        let header = ["name", "type", "default", "range", "enum", "field", "description"];
        let row = |it: &ParamSchema| {
            [
                it.name(),
                it.param_type().name(),
                &it.default().to_json(),
                &param::range(it),
                &it.choices().join("|"),
                if it.accepts_field() { "field" } else { "" },
                it.description(),
            ]
            .map(String::from)
        };
        let params = match self.params {
            [] => "  (none)\n".to_owned(),
            params => {
                table(2, [header.map(String::from)].into_iter().chain(params.iter().map(row)))
            }
        };
        format!("inputs:  {inputs}\noutputs: {outputs}\n\nparams:\n{params}")
    }
}
