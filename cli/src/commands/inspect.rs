//! `pcg inspect`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pcg_engine::{Attribute, Attributes, Batch, Domain, Geometry, Item};
use serde_json::{Value, json};

use super::cook::stats;
use crate::cooking::{EngineFlags, GraphFlags};
use crate::number::{Number, UNBOUNDED};
use crate::report::statistics::{Statistics, Values};
use crate::report::{self, count, item, origin, quoted, statistic, table};
use crate::target::{Target, TargetFlags};

#[derive(Args)]
pub struct Inspect {
    /// A graph file, or a world file with --level and --cell.
    graph: PathBuf,
    /// How many elements to show.
    #[arg(long, value_name = "K", default_value = "5")]
    rows: Number,
    /// Which elements to show.
    #[arg(long, value_name = "NAME", default_value = "point", value_parser = domain())]
    domain: Domain,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

fn domain() -> impl TypedValueParser<Value = Domain> {
    let named = |name: String| Domain::ALL.into_iter().find(|domain| domain.name() == name);
    PossibleValuesParser::new(Domain::ALL.map(Domain::name))
        .map(move |name| named(name).unwrap_or(Domain::Point))
}

impl Inspect {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let subject = self.target.subject.load(&self.graph, &self.edits, &engine)?;
        let rows = self.rows.whole("--rows", 0..=UNBOUNDED)?;
        let Target { label, items, cooked, warnings } =
            self.target.cook(&engine, &subject.graph, &self.engine.warnings)?;
        if json {
            let entry = |it: &Item| {
                let mut entry = item::summary(it);
                let sample =
                    it.as_geometry().map(|it| Sample::of(it.attributes(self.domain), rows));
                let sample = sample.or_else(|| Sample::of_ids(it.as_instances()?, rows));
                entry["sample"] = sample.map_or(
                    Value::Null,
                    |it| json!({ "columns": it.columns, "rows": it.rows, "total": it.total }),
                );
                entry
            };
            let report = subject.placed(json!({
                "path": self.graph.to_string_lossy(), "target": label, "stats": stats(&cooked),
                "domain": self.domain.name(), "items": Value::from_iter(items.iter().map(entry)),
                "warnings": warnings,
            }));
            return Ok(report::pretty(&origin::added(report, &cooked)));
        }
        let mut text = format!(
            "{} — {label}\n{}, cooked {}, cached {}\n",
            subject.name(),
            count(items.len(), "item"),
            cooked.nodes_cooked(),
            cooked.nodes_cached(),
        );
        text += &origin::line(&cooked);
        for (place, it) in items.iter().enumerate() {
            text += &format!("\nitem {place}: {}\n", item::line(it));
            if let Some(geometry) = it.as_geometry() {
                text.extend(Domain::ALL.map(|domain| domain_text(geometry, domain)));
                text +=
                    &Sample::of(geometry.attributes(self.domain), rows).text(self.domain.name());
            }
            let sample = it.as_instances().and_then(|batches| Sample::of_ids(batches, rows));
            text.extend(sample.map(|it| it.text("instance")));
        }
        Ok(text)
    }
}

fn domain_text(geometry: &Geometry, domain: Domain) -> String {
    let attributes = geometry.attributes(domain);
    if attributes.all().len() == 0 {
        return String::new();
    }
    let header = |columns: &[&str]| {
        vec![["attr", "type", "tuple"].iter().chain(columns).map(ToString::to_string).collect()]
    };
    let mut numbers: Vec<Vec<_>> = header(&["min", "max", "mean", "non-finite"]);
    let mut strings = header(&["distinct", "values"]);
    for it in attributes.all().filter(|it| it.id(0).is_none()) {
        let mut row = vec![it.name().to_owned(), it.ty().to_string(), it.tuple_size().to_string()];
        match Statistics::of(it).values {
            Values::Numbers { spread, non_finite } => {
                let spread =
                    spread.map(|it| [it.min, it.max, it.mean].map(|it| item::components(&it)));
                row.extend(spread.unwrap_or_else(|| ["-"; 3].map(String::from)));
                row.push(non_finite.to_string());
                numbers.push(row);
            }
            Values::Strings { distinct, first } => {
                let mut values = first.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", ");
                if distinct > first.len() {
                    values += &format!(" (+{} more)", distinct - first.len());
                }
                row.extend([distinct.to_string(), values]);
                strings.push(row);
            }
        }
    }
    let tables = [numbers, strings].into_iter().filter(|rows| rows.len() > 1);
    format!(
        "  {domain} — {}: {}\n{}",
        count(attributes.len(), "element"),
        item::attribute_list(attributes),
        tables.map(|rows| table(4, rows)).collect::<String>(),
    )
}

/// The first elements of a domain, as text.
struct Sample {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    total: usize,
}

impl Sample {
    fn of(attributes: Attributes, rows: usize) -> Self {
        let names = attributes.all().map(|it| it.name());
        let row = |element: usize| {
            let cells = attributes.all().map(|it| cell(it, element));
            [element.to_string()].into_iter().chain(cells).collect()
        };
        Self {
            columns: ["#"].into_iter().chain(names).map(String::from).collect(),
            rows: (0..rows.min(attributes.len())).map(row).collect(),
            total: attributes.len(),
        }
    }

    /// The first instances, if they have ids.
    fn of_ids(batches: &[Batch], rows: usize) -> Option<Self> {
        batches.first()?.ids().map(drop)?;
        let instances = batches.iter().flat_map(|batch| {
            let position = batch.pose().get("P").ok();
            batch.ids().into_iter().flatten().enumerate().map(move |(instance, id)| {
                let position = position.map(|it| cell(it, instance)).unwrap_or_default();
                vec![quoted(batch.asset_id()), position, id.to_string()]
            })
        });
        Some(Self {
            columns: ["assetId", "P", "id"].map(String::from).into(),
            rows: instances.take(rows).collect(),
            total: batches.iter().map(Batch::len).sum(),
        })
    }

    fn text(self, domain: &str) -> String {
        let total = count(self.total, &format!("{domain} row"));
        match self.rows.len() {
            0 => format!("  no rows to show, of {total}\n"),
            shown => {
                let rows = table(4, [self.columns].into_iter().chain(self.rows));
                format!("  first {shown} of {total}:\n{rows}")
            }
        }
    }
}

fn cell(attribute: Attribute, element: usize) -> String {
    if let Some(id) = attribute.id(element) {
        return id.to_string();
    }
    let component = |component| {
        let text = attribute.text(element, component).map(quoted);
        text.or_else(|| attribute.number(element, component).map(statistic))
    };
    let components: Vec<_> = (0..attribute.tuple_size()).filter_map(component).collect();
    match &components[..] {
        [only] => only.clone(),
        _ => format!("[{}]", components.join(", ")),
    }
}
