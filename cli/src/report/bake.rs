//! What a bake did, or would do.

use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use indicatif::HumanBytes;
use pcg_engine::bake::{Due, Forecast, Removal, Report};
use serde_json::{Value, json};

use super::{count, milliseconds, pretty, sparse, time};

/// More would bury the other reasons. `--json` lists them all.
const MOST_LISTED: usize = 64;

pub fn json(
    baked: &Report,
    picture: Option<&Path>,
    warnings: &[Value],
    elapsed: Duration,
) -> String {
    pretty(&sparse(json!({
        "manifest": baked.manifest.to_string_lossy(),
        "root": baked.root.as_deref().map(Path::to_string_lossy),
        "picture": picture.map(Path::to_string_lossy),
        "cells": baked.cooked + baked.reused + baked.outdated,
        "cooked": baked.cooked, "reused": baked.reused, "traced": baked.traced, "outdated": baked.outdated,
        "removedFiles": baked.removed, "bytes": baked.bytes,
        "points": baked.points, "primitives": baked.primitives, "instances": baked.instances,
        "elapsedMs": milliseconds(elapsed), "warnings": warnings,
    })))
}

pub fn text(baked: &Report, picture: Option<&Path>, elapsed: Duration) -> String {
    let mut text = format!(
        "{} in {}: {} cooked, {} up to date{}\n{}, {}, {}; {}\n",
        count(baked.cooked + baked.reused + baked.outdated, "cell"),
        time(elapsed),
        baked.cooked,
        baked.reused,
        remarks(baked.traced, baked.outdated),
        count(baked.points as usize, "point"),
        count(baked.primitives as usize, "primitive"),
        count(baked.instances as usize, "instance"),
        HumanBytes(baked.bytes),
    );
    if baked.removed > 0 {
        text += &format!("removed {} of an earlier bake\n", count(baked.removed, "file"));
    }
    let written = [&*baked.manifest].into_iter().chain(baked.root.as_deref()).chain(picture);
    text + &written.map(|file| format!("wrote {}\n", file.display())).collect::<String>()
}

pub fn forecast_json(forecast: &Forecast) -> String {
    let Forecast { due, reused, outdated, removal, .. } = forecast;
    let cell = |Due { level, coord, reason, .. }: &Due| json!({ "level": level, "coord": **coord, "reason": reason.code(), "message": reason.to_string() });
    pretty(&json!({
        "cells": due.len() + reused + outdated, "toCook": due.len(), "reused": reused,
        "traced": forecast.traced, "outdated": outdated, "toRemove": removal.cells, "due": Vec::from_iter(due.iter().map(cell)),
    }))
}

pub fn forecast_text(forecast: &Forecast) -> String {
    let Forecast { due, reused, outdated, removal, .. } = forecast;
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for Due { level, coord, reason, .. } in due {
        groups.entry((level, reason)).or_default().push(coord.to_string());
    }
    let mut text = String::new();
    for ((level, reason), cells) in groups {
        text += &format!("level {level:?}, {}: {reason}\n", count(cells.len(), "cell"));
        let listed = cells[..cells.len().min(MOST_LISTED)].chunks(8);
        text.extend(listed.map(|row| format!("  {}\n", row.join(" "))));
        if cells.len() > MOST_LISTED {
            text += &format!("  and {} more\n", cells.len() - MOST_LISTED);
        }
    }
    let cells = count(due.len() + reused + outdated, "cell");
    text += &format!(
        "{cells}: {} to cook, {reused} up to date{}\n",
        due.len(),
        remarks(forecast.traced, *outdated)
    );
    if removal.cells > 0 {
        text += &format!("would remove {}\n", removed(*removal));
    }
    text
}

pub fn removed(Removal { cells, of, .. }: Removal) -> String {
    format!("{cells} of the folder's {}, of another region, level or format", count(of, "cell"))
}

/// What follows the number of cells that are up to date.
fn remarks(traced: usize, outdated: usize) -> String {
    let traced =
        (traced > 0).then(|| format!(" ({traced} of them cooked only to record footprints)"));
    let outdated = (outdated > 0).then(|| format!(", {outdated} left that may be out of date"));
    traced.into_iter().chain(outdated).collect()
}
