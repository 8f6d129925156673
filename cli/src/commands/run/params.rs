//! `--param NAME=VALUE`, where the param's type says how to read the value.

use std::path::Path;

use anyhow::{Context, Result, bail};
use pcg_engine::{Field, Graph, Param, ParamSchema, ParamType};

use super::NODE;
use crate::exit::misuse;
use crate::files;
use crate::number::Number;
use crate::report::quoted;

/// Sets each param, and returns the values as they were read.
pub fn set(graph: &mut Graph, assignments: &[String]) -> Result<Vec<(String, Param)>> {
    let mut given: Vec<(String, Param)> = Vec::new();
    for assignment in assignments {
        let Some((name, text)) = assignment.split_once('=').filter(|(name, _)| !name.is_empty())
        else {
            return Err(misuse(format!("--param takes NAME=VALUE, not {}", quoted(assignment))));
        };
        let node = graph.node(NODE)?;
        node.param(name)?;
        if given.iter().any(|(earlier, _)| earlier == name) {
            return Err(misuse(format!("--param {name} is given more than once")));
        }
        let schemas = node.params().map(|(schema, _)| schema).filter(|it| it.name() == name);
        for schema in schemas {
            given.push((name.to_owned(), read(schema, text).map_err(|it| refusal(name, &it))?));
        }
    }
    for (name, value) in &given {
        let set = graph.set(&format!("{NODE}.{name}"), value.clone());
        set.map_err(|error| refusal(name, &error.into()))?;
    }
    Ok(given)
}

fn refusal(name: &str, error: &anyhow::Error) -> anyhow::Error {
    misuse(format!("--param {name}: {error:#}"))
}

fn read(schema: &ParamSchema, text: &str) -> Result<Param> {
    if schema.accepts_field() && text.starts_with('{') {
        return Ok(Field::from_json(text)?.into());
    }
    if let Some(path) = text.strip_prefix('@').filter(|_| schema.accepts_field()) {
        let field = files::read_text(Path::new(path)).and_then(|it| Ok(Field::from_json(&it)?));
        return Ok(field.context(path.to_owned())?.into());
    }
    let number = |text: &str| text.parse().map(|Number(x)| x);
    let parts = || text.split(',').filter(|_| !text.is_empty());
    let numbers = || parts().map(number).collect::<Result<Vec<_>>>();
    Ok(match schema.param_type() {
        ParamType::F32 | ParamType::I32 | ParamType::U32 => number(text)?.into(),
        ParamType::Bool => text.parse::<bool>().ok().context("expected true or false")?.into(),
        ParamType::String | ParamType::Enum => text.into(),
        ParamType::Vec3 | ParamType::Vec4 if text.starts_with('[') => {
            serde_json::from_str::<Vec<f64>>(text).context("expected an array of numbers")?.into()
        }
        ty @ (ParamType::Vec3 | ParamType::Vec4) => match numbers()?[..] {
            [all] => vec![all; if ty == ParamType::Vec3 { 3 } else { 4 }].into(),
            ref each => each.into(),
        },
        ParamType::StringList => parts().collect::<Vec<_>>().into(),
        ParamType::NumberList => numbers()?.into(),
        ty => bail!("a param of type {} cannot be set here; give items with --in", ty.name()),
    })
}
