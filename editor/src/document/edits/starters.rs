//! Small ready-made graphs for the palette: inputs to draw or paint, and wrappers to fill.

use anyhow::Result;
use pcg_engine::glam::Vec2;
use serde_json::{Value, json};

use super::Edit;
use crate::document::paths::name_of;
use crate::document::{Mask, Wrapping};

#[derive(Debug)]
pub struct Starter {
    pub name: &'static str,
    pub description: &'static str,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    /// The stem of its ids and its file, its table's header, and whether its lines close, if it has any.
    /// Columns named `P_x` stay in the world's own axes under a map origin.
    Table(&'static str, &'static str, Option<bool>),
    Mask,
    Wrapper(Wrapping),
}

pub static STARTERS: [Starter; 8] = [
    Starter {
        name: "drawn roads",
        description: "Smooth lines with a width, to draw on the terrain with the Draw tool. They are kept in a new CSV file.",
        kind: Kind::Table("roads", "name,width,P_x,P_y,P_z", Some(false)),
    },
    Starter {
        name: "drawn outlines",
        description: "Closed areas, to draw on the terrain with the Draw tool. They are kept in a new CSV file.",
        kind: Kind::Table("areas", "name,P_x,P_y,P_z", Some(true)),
    },
    Starter {
        name: "drawn points",
        description: "Points to put on the terrain with the Draw tool. They are kept in a new CSV file.",
        kind: Kind::Table("sites", "P_x,P_y,P_z", None),
    },
    Starter {
        name: "painted mask",
        description: "Sets the density of each point from a new image, to paint on the terrain with the Paint tool. A filterByDensity after it thins the points.",
        kind: Kind::Mask,
    },
    Starter {
        name: "subgraph",
        description: "A node with a graph of its own inside. Double-click it to go in.",
        kind: Kind::Wrapper(Wrapping::Subgraph),
    },
    Starter {
        name: "forEach loop",
        description: "Runs the graph inside it once for each item.",
        kind: Kind::Wrapper(Wrapping::ForEachItem),
    },
    Starter {
        name: "forEach point loop",
        description: "Runs the graph inside it once for each point.",
        kind: Kind::Wrapper(Wrapping::ForEachPoint),
    },
    Starter {
        name: "repeatUntil loop",
        description: "Runs the graph inside it again and again on its own result.",
        kind: Kind::Wrapper(Wrapping::Repeat),
    },
];

impl Edit<'_> {
    /// Returns the ids of its nodes, from the first of its chain to the last.
    pub(super) fn start(&mut self, starter: &Starter, at: Vec2) -> Result<Vec<String>> {
        let nodes = match &starter.kind {
            Kind::Table(stem, header, closed) => {
                let path = self.new_file(stem, "csv", format!("{header}\n").into_bytes())?;
                let points = json!({ "id": stem, "type": "dataInput", "params": { "path": path } });
                let lines = closed.map(|closed| {
                    let params = json!({ "groupAttr": "name", "closed": closed, "shortGroups": "skip" });
                    json!({ "id": format!("{stem}Lines"), "type": "pointsToPath", "params": params })
                });
                let curves = json!({ "id": format!("{stem}Curves"), "type": "pathSmooth", "params": { "spacing": 4 } });
                let curves = Some(curves).filter(|_| *closed == Some(false));
                [points].into_iter().chain(lines).chain(curves).collect()
            }
            Kind::Mask => {
                let path = self.new_file("mask", "png", Mask::blank()?)?;
                let params = json!({ "path": path, "boundsMin": [-512, 0, -512], "boundsMax": [512, 1, 512] });
                vec![json!({ "id": "mask", "type": "sampleImage", "params": params })]
            }
            Kind::Wrapper(_) => vec![json!({ "id": "step", "type": "transformPoints" })],
        };
        let wire =
            |pair: &[Value]| json!({ "from": [pair[0]["id"], "out"], "to": [pair[1]["id"], "in"] });
        let wires = Vec::from_iter(nodes.windows(2).map(wire));
        let graph = json!({ "formatVersion": 1, "seed": 1, "nodes": nodes, "connections": wires });
        self.paste(&graph.to_string().into(), at)?;
        if let Kind::Wrapper(wrapping) = &starter.kind {
            self.collapse(&self.applied.made.clone(), wrapping)?;
            self.applied.remark = None;
        }
        Ok(self.applied.made.clone())
    }

    /// Makes a file beside the sheet's, and returns its name.
    pub(super) fn new_file(
        &mut self,
        stem: &str,
        extension: &str,
        bytes: Vec<u8>,
    ) -> Result<String> {
        let file = self.present.files.fresh_path(&self.folder()?, stem, extension);
        self.present.files.write(&file, bytes).map(|()| name_of(&file))
    }
}
