//! `pcg validate`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pcg_engine::world::{Blueprint, Level};
use pcg_engine::{Engine, Graph, Meta, NodeView, Stranded};
use serde_json::{Value, json};

use crate::cooking::ChangeFlags;
use crate::report::{self, addresses, count, one_line, param, sparse, table};
use crate::warnings::WarningFlags;

#[derive(Args)]
pub struct Validate {
    /// A graph file or a world file.
    graph: PathBuf,
    /// Also list every address that `--set` can name.
    #[arg(long)]
    params: bool,
    #[command(flatten)]
    edits: ChangeFlags,
    #[command(flatten)]
    warnings: WarningFlags,
}

impl Validate {
    pub fn run(&self, json: bool) -> Result<String> {
        // A pipe can be read only once, and has no folder for a world's graphs to be in.
        if self.graph.is_file() && Blueprint::is_world_file(&self.graph) {
            return self.world(json);
        }
        let graph = self.edits.load(&self.graph, &Engine::new())?;
        let warnings = self.warnings.heed(&graph.warnings())?;
        Ok(if json { report::pretty(&self.json(&graph, warnings)) } else { self.text(&graph) })
    }

    fn world(&self, json: bool) -> Result<String> {
        let blueprint = self.edits.load_world(&self.graph, &Engine::new())?;
        // Both kinds are shown before either is denied.
        let (seams, of_graphs) = (blueprint.seams(), self.warnings.heed(&blueprint.warnings()));
        report::world::heed(&seams, &self.warnings, json)?;
        let warnings = [of_graphs?, report::world::warnings_json(&seams)].concat();
        let listed = blueprint.levels().iter().filter(|_| self.params);
        if json {
            let mut report = report::world::json(&self.graph, &blueprint, &seams, warnings);
            listed.for_each(|it| {
                report["levels"][it.index()]["params"] = addresses::json(it.graph())
            });
            return Ok(report::pretty(&report));
        }
        let listing = |level: &Level| {
            let name = one_line(level.name());
            format!("\nlevel {name}, as --set {name}:ADDRESS\n{}", addresses::text(level.graph()))
        };
        Ok(report::world::text(&self.graph, &blueprint, &seams)
            + &listed.map(listing).collect::<String>())
    }

    fn json(&self, graph: &Graph, warnings: Vec<Value>) -> Value {
        let finding = |it: &Stranded| json!({ "name": it.name, "slot": it.wrapper, "innerSlot": it.slot, "value": param::value(&it.value) });
        let meta = |it: &Meta| {
            sparse(json!({ "title": it.title, "description": it.description, "tags": it.tags }))
        };
        let node = |it: NodeView| {
            sparse(
                json!({ "id": it.id(), "type": it.type_name(), "seed": it.seed(), "file": it.file(), "note": it.note() }),
            )
        };
        let connection = |(from, to)| json!({ "from": from, "to": to });
        let output = |(name, (node, pin))| {
            sparse(json!({ "name": name, "node": node, "pin": pin, "role": role(graph, name) }))
        };
        let unbound: Vec<_> = graph.unbound_inputs().collect();
        let stranded: Vec<_> = graph.stranded().iter().map(finding).collect();
        sparse(json!({
            "ok": true,
            "path": self.graph.to_string_lossy(),
            "seed": graph.seed(),
            "stranded": (!stranded.is_empty()).then_some(stranded),
            "meta": graph.meta().map(meta),
            "nodes": Value::from_iter(graph.nodes().map(node)),
            "connections": Value::from_iter(graph.connections().map(connection)),
            "outputs": Value::from_iter(graph.outputs().map(output)),
            "unboundInputs": (!unbound.is_empty()).then_some(unbound),
            "params": self.params.then(|| addresses::json(graph)),
            "warnings": (!warnings.is_empty()).then_some(warnings),
        }))
    }

    fn text(&self, graph: &Graph) -> String {
        let mut text = format!(
            "ok  {}\nseed {}  {}  {}  {}\n",
            self.graph.display(),
            graph.seed(),
            count(graph.nodes().len(), "node"),
            count(graph.connections().len(), "connection"),
            count(graph.outputs().len(), "output"),
        );
        if let Some(meta) = graph.meta() {
            text.extend(meta.title.as_ref().map(|it| format!("title:        {}\n", one_line(it))));
            text.extend(
                meta.description.as_ref().map(|it| format!("description:  {}\n", one_line(it))),
            );
            text.extend(
                meta.tags
                    .as_ref()
                    .map(|it| format!("tags:         {}\n", one_line(&it.join(", ")))),
            );
        }
        text += "\nnodes:\n";
        let unbound: HashSet<_> = graph.unbound_inputs().collect();
        let remark = |node: NodeView| {
            let state = unbound
                .contains(node.id())
                .then_some("(unbound: it needs a path, --input or a bind)");
            Vec::from_iter([state, node.file(), node.note()].into_iter().flatten()).join("  ")
        };
        text += &table(
            2,
            graph.nodes().map(|node| [node.id().into(), node.type_name().into(), remark(node)]),
        );
        text += "\noutputs:\n";
        let output = |(name, (node, pin)): (&str, _)| {
            let role = role(graph, name).map(|role| format!("  ({role})")).unwrap_or_default();
            [name.into(), format!("<- {node}.{pin}{role}")]
        };
        text += &match graph.outputs().len() {
            0 => "  (none declared, so there is nothing to cook)\n".to_owned(),
            _ => table(2, graph.outputs().map(output)),
        };
        if self.params {
            text += &format!("\n{}", addresses::text(graph));
        }
        text + &stranded_text(&graph.stranded())
    }
}

fn role(graph: &Graph, output: &str) -> Option<&'static str> {
    graph.asset_outputs().any(|asset| asset == output).then_some("asset")
}

fn stranded_text(findings: &[Stranded]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let row = |it: &Stranded| {
        [format!("${}", it.name), it.wrapper.clone(), it.slot.clone(), it.value.to_json()]
    };
    format!(
        "\nstranded:  {} that a graph param cannot reach, and that may be meant to follow it\n{}\
         to make one follow, expose it on its wrapper and drive that\n",
        count(findings.len(), "value"),
        table(2, findings.iter().map(row)),
    )
}
