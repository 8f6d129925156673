//! The optional file that lays out a graph's knobs. The format is pcg-ts's, and is closed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::files::{Bytes, Files};
use crate::json;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Panel {
    pub sections: Vec<Section>,
    _comment: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub title: String,
    pub controls: Vec<Control>,
    _comment: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub param: String,
    #[serde(default)]
    pub also: Vec<String>,
    pub label: Option<String>,
    pub description: Option<String>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    pub unit: Option<String>,
    _comment: Option<String>,
}

impl Panel {
    pub(super) fn path(graph_file: &Path) -> PathBuf {
        graph_file.with_file_name("panels").join(graph_file.file_name().unwrap_or_default())
    }

    pub(super) fn read(files: &mut Files, graph_file: &Path) -> Result<Option<Self>> {
        let path = Self::path(graph_file);
        let read = |bytes: Bytes| json::parse(&bytes).and_then(|it: Self| it.check().map(|()| it));
        files.read(&path)?.map(read).transpose().with_context(|| path.display().to_string())
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.sections.is_empty(), "it needs at least one section");
        not_blank("_comment", self._comment.as_ref())?;
        let (mut titles, mut addresses) = (HashSet::new(), HashSet::new());
        for Section { title, controls, _comment } in &self.sections {
            not_blank("title", Some(title))?;
            not_blank("_comment", _comment.as_ref())?;
            ensure!(titles.insert(title), "two sections have the title {title:?}");
            ensure!(!controls.is_empty(), "section {title:?} has no controls");
            for control in controls {
                let place = || format!("section {title:?}, control {:?}", control.param);
                control.check(&mut addresses).with_context(place)?;
            }
        }
        Ok(())
    }
}

impl Control {
    fn check<'a>(&'a self, used: &mut HashSet<&'a str>) -> Result<()> {
        for address in [&self.param].into_iter().chain(&self.also) {
            ensure!(
                is_address(address),
                "{address:?} is not an address; write $name, node.param or node.param.name"
            );
            ensure!(used.insert(address), "{address:?} is used twice");
        }
        not_blank("label", self.label.as_ref())?;
        not_blank("description", self.description.as_ref())?;
        not_blank("unit", self.unit.as_ref())?;
        not_blank("_comment", self._comment.as_ref())?;
        let range = self.min.zip(self.max).map_or(f64::INFINITY, |(min, max)| max - min);
        ensure!(range > 0.0, "min must be less than max");
        if let Some(step) = self.step {
            ensure!(step > 0.0, "step must be positive");
            ensure!(step <= range, "step is wider than the range from min to max");
        }
        Ok(())
    }
}

fn not_blank(key: &str, text: Option<&String>) -> Result<()> {
    ensure!(text.is_none_or(|text| !text.trim().is_empty()), "{key} is blank");
    Ok(())
}

/// A node's id may hold dots, so there is no most to the parts.
fn is_address(text: &str) -> bool {
    match text.rsplit_once('.') {
        Some((node, param)) => !node.trim().is_empty() && !param.trim().is_empty(),
        None => text.strip_prefix('$').is_some_and(|name| !name.trim().is_empty()),
    }
}
