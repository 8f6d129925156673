//! A world's levels, and what the seam analysis says of them.

use std::path::Path;

use anyhow::Result;
use pcg_engine::Warning;
use pcg_engine::world::{Blueprint, CellMode, Level, SeamWarning, Seams, WorldParam};
use serde_json::{Value, json};

use super::{count, number_text, one_line, param, sparse, statistic, table};
use crate::warnings::{WarningFlags, show};

pub fn json(path: &Path, blueprint: &Blueprint, seams: &[Seams], warnings: Vec<Value>) -> Value {
    let output = |(name, reach): &(String, Option<f64>)| json!({ "name": name, "reach": reach });
    let world_param = |it: &WorldParam| {
        sparse(json!({
            "name": it.name(), "value": param::value(it.value()), "min": it.min(), "max": it.max(),
            "description": it.description(), "note": it.note(),
        }))
    };
    let level = |(level, seams): (&Level, &Seams)| {
        let closed = level.is_closed();
        sparse(json!({
            "name": level.name(),
            "note": level.note(),
            "cellMode": mode(level),
            "cellSize": level.cell_size(),
            "path": level.path_length().map(|length| json!({ "length": length, "closed": closed })),
            "generationRadius": level.generation_radius(),
            "halo": level.halo(),
            "reads": Value::from_iter(level.reads()),
            "replaces": level.replaces(),
            "bakeOutputs": Value::from_iter(level.baked_outputs()),
            "outputs": Value::from_iter(seams.reaches.iter().map(output)),
        }))
    };
    json!({
        "ok": true,
        "path": path.to_string_lossy(),
        "seed": blueprint.seed(),
        "maxCellsPerLevel": blueprint.max_cells_per_level(),
        "params": Value::from_iter(blueprint.params().iter().map(world_param)),
        "levels": Value::from_iter(blueprint.levels().iter().zip(seams).map(level)),
        "warnings": warnings,
    })
}

pub fn text(path: &Path, blueprint: &Blueprint, seams: &[Seams]) -> String {
    let levels = blueprint.levels();
    let mut text = format!(
        "ok  {}\nseed {}  {}  at most {} each\n",
        path.display(),
        blueprint.seed(),
        count(levels.len(), "level"),
        count(blueprint.max_cells_per_level(), "cell"),
    );
    if let Some(meta) = blueprint.meta() {
        text.extend(meta.title.as_ref().map(|it| format!("title:        {}\n", one_line(it))));
        text.extend(
            meta.description.as_ref().map(|it| format!("description:  {}\n", one_line(it))),
        );
    }
    if !blueprint.params().is_empty() {
        text += &format!("\nparams:\n{}", table(2, blueprint.params().iter().map(param_row)));
    }
    for (level, seams) in levels.iter().zip(seams) {
        text += &format!("\nlevel {:?}:  {}", level.name(), mode(level));
        let sizes = [
            ("cell size", Some(level.cell_size()).filter(|size| size.is_finite())),
            (if level.is_closed() { "loop of" } else { "length" }, level.path_length()),
            ("radius", level.generation_radius()),
            ("halo", level.halo()),
        ];
        text.extend(
            sizes
                .map(|(name, size)| size.map(|it| format!("  {name} {}", number_text(it))))
                .into_iter()
                .flatten(),
        );
        let reads: Vec<_> = level.reads().map(|name| format!("{name:?}")).collect();
        if !reads.is_empty() {
            text += &format!("  reads {}", reads.join(", "));
        }
        text.extend(level.replaces().map(|name| format!("  replaces {name:?}")));
        text.extend(level.note().map(|note| format!("\n  note: {}", one_line(note))));
        let output = |(name, reach): &(String, Option<f64>)| {
            let is_written =
                level.baked_outputs().chain(level.graph().asset_outputs()).any(|it| it == name);
            let role = if is_written { "" } else { "  (only handed down)" };
            [
                name.clone(),
                format!("reach {}{role}", reach.map_or("unbounded".to_owned(), statistic)),
            ]
        };
        text += &format!("\n{}", table(2, seams.reaches.iter().map(output)));
    }
    text + &warnings_text(seams)
}

fn param_row(param: &WorldParam) -> [String; 4] {
    let range = match [param.min(), param.max()].map(|end| end.map(number_text)) {
        [Some(min), Some(max)] => format!("{min} to {max}"),
        [Some(min), None] => format!("at least {min}"),
        [None, Some(max)] => format!("at most {max}"),
        [None, None] => String::new(),
    };
    let note = param.note().map(|note| format!("(note: {note})"));
    let prose: Vec<_> = param.description().into_iter().chain(note.as_deref()).collect();
    [
        format!("${}", param.name()),
        param.value().to_json(),
        range,
        one_line(&prose.join("  ")).to_string(),
    ]
}

pub fn warnings_json(seams: &[Seams]) -> Vec<Value> {
    let warning = |(level, it): (&str, &SeamWarning)| json!({ "code": "seam", "level": level, "node": it.node, "cause": it.cause, "fix": it.fix });
    warnings(seams).map(warning).collect()
}

/// Whether cells only say again what the analysis says of a reach.
pub fn repeats_a_seam(warning: &Warning, seams: &[Seams]) -> bool {
    warnings(seams).any(|(level, SeamWarning { node, cause, .. })| {
        warning.level() == Some(level)
            && warning.message().ends_with(&format!("node {node:?} {cause}"))
    })
}

pub fn warnings_text(seams: &[Seams]) -> String {
    let lines = warnings(seams)
        .map(|(level, warning)| format!("warning: {}\n", one_line(&warning_text(level, warning))));
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}

/// A text report has the warnings in it. Beside JSON, or in place of a report, they go to stderr.
pub fn heed(seams: &[Seams], flags: &WarningFlags, json: bool) -> Result<()> {
    let verdict = flags.check(warnings(seams).count());
    if json || verdict.is_err() {
        warnings(seams).for_each(|(level, warning)| show(&warning_text(level, warning)));
    }
    verdict
}

fn warning_text(level: &str, warning: &SeamWarning) -> String {
    format!("level {level:?}: {warning} [seam]")
}

fn warnings(seams: &[Seams]) -> impl Iterator<Item = (&str, &SeamWarning)> {
    seams.iter().flat_map(|level| level.warnings.iter().map(|it| (level.level.as_str(), it)))
}

fn mode(level: &Level) -> &'static str {
    match level.mode() {
        CellMode::Xz => "xz",
        CellMode::Xyz => "xyz",
        CellMode::Path => "path",
        _ => "unbounded",
    }
}
