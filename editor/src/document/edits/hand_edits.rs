//! Preparing a graph for hand edits to its instances.

use anyhow::{Context, Result};
use pcg_engine::Param;
use pcg_engine::glam::vec2;
use serde_json::json;

use super::Edit;
use crate::document::{Pin, Place, Wire};

impl Edit<'_> {
    /// Puts an `applyEdits` before the spawner, and an `assignId` at the head of its chain.
    pub(super) fn allow_edits(&mut self, level: Option<usize>, output: &str) -> Result<()> {
        let place = std::mem::replace(&mut self.present.place, Place { level, trail: Vec::new() });
        self.present.look(None)?;
        let view = self.view()?;
        let output = view.sheet.outputs.iter().find(|it| it.name == output);
        let spawner = output.and_then(|it| view.graph.node(&it.pin.node).ok());
        let spawner = spawner.filter(|it| it.type_name() == "spawnInstances").context(
            "these instances are made inside a wrapper; go into it, and put an assignId and an \
             applyEdits before its spawnInstances",
        )?;
        // The wires of its chain of first inputs, from the spawner up.
        let mut chain = Vec::<Wire>::new();
        let first_wire = |node: &str| {
            let to = view.node(node).ok()?.inputs.first()?.pin.clone();
            Some(Wire { from: view.sheet.feeder(&to)?.clone(), to })
        };
        while let Some(wire) = first_wire(chain.last().map_or(spawner.id(), |it| &it.from.node)) {
            chain.push(wire);
        }
        let last = chain.first().context("nothing is wired to the spawner")?;
        let kind = |wire: &Wire| view.node(&wire.from.node).map_or("", |it| &it.kind);
        let has_ids = chain.iter().any(|it| kind(it) == "assignId");
        // Ids that are given where points are first made outlast any move.
        let head = chain
            .iter()
            .find(|it| !keeps_points(&view, &it.from.node))
            .or(chain.last())
            .unwrap_or(last);

        let mut params = json!({});
        if let Ok(Param::Text(attribute)) = spawner.param("assetAttr")
            && !attribute.is_empty()
        {
            params["assetAttr"] = attribute.as_str().into();
        }
        if level.is_some() {
            // A pinned thing's row has all that it needs, so no cell must see its original.
            params["inheritDistance"] = 0.into();
        }
        let path = self.new_file("edits", "csv", b"op,id\n".to_vec())?;
        let below =
            |pin: &Pin, rows: f32| view.sheet.layout.position(&pin.node) + vec2(-83.0, 88.0 * rows);
        let (apply, table, ids) = self.sheet(|sheet, _| {
            let apply = json!({ "type": "applyEdits", "params": params });
            let apply = sheet.add("handEdits", apply, below(&last.to, 1.0));
            let table = json!({ "type": "dataInput" });
            let table = sheet.add("edits", table, below(&last.to, 2.0) - vec2(166.0, 0.0));
            sheet.wires.push(Wire { from: (&*table, "out").into(), to: (&*apply, "edits").into() });
            let at = below(&head.to, if head == last { 1.0 } else { -1.0 })
                - vec2(if head == last { 166.0 } else { 0.0 }, 0.0);
            Ok((
                apply,
                table,
                (!has_ids).then(|| sheet.add("ids", json!({ "type": "assignId" }), at)),
            ))
        })?;
        self.insert(&apply, last)?;
        if let Some(ids) = ids {
            let to = if head == last { (&*apply, "in").into() } else { head.to.clone() };
            self.insert(&ids, &Wire { from: head.from.clone(), to })?;
        }
        self.bind_to_cells(&apply)?;
        self.give_file(&table, &path)?;
        self.applied.remark =
            Some(format!("Hand edits now go to {path}, through the node {apply}."));
        self.present.place = place;
        self.present.look(None)
    }
}

/// Whether what comes out of a node is the points that went in, if not all of them.
fn keeps_points(view: &crate::document::View, node: &str) -> bool {
    use pcg_engine::Category::{Attribute, Composite, Filter};
    view.node(node).is_ok_and(|node| {
        let moves = ["transformPoints", "jitterPoints", "orientAlongVector", "pressGround"];
        !node.inputs.is_empty()
            && (matches!(node.category, Attribute | Filter)
                || moves.contains(&&*node.kind)
                || node.category == Composite && !node.kind.starts_with("place/"))
    })
}
