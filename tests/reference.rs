//! Generates the pages in `docs/reference` from the registry, and checks that they are current.

use std::collections::BTreeMap;

use pcg_engine::{FieldFunction, ParamSchema, Pin, Registry};

use crate::command::repository;

const UPDATE: &str = "PCG_UPDATE_REFERENCE=1 cargo test -p pcg-cli --test end-to-end reference";

#[test]
fn the_reference_pages_are_current() {
    let registry = Registry::builtin();
    let pages =
        [("nodes", nodes(&registry)), ("fields", fields()), ("primitives", primitives(&registry))];
    for (name, body) in pages {
        let path = repository(&format!("docs/reference/{name}.md"));
        let page = format!("<!-- Generated. To update: {UPDATE} -->\n\n{body}");
        if std::env::var_os("PCG_UPDATE_REFERENCE").is_some() {
            std::fs::write(&path, &page).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == page, "{name}.md is stale; run {UPDATE}");
    }
}

fn nodes(registry: &Registry) -> String {
    let entries = registry.node_types().map(|it| {
        let body = interface(it.inputs(), it.outputs(), it.params());
        (it.category().name(), it.name(), format!("{}\n\n{body}", it.description()))
    });
    let opening = "# Nodes\n\nA node's `type` is one of these. `pcg nodes TYPE` prints the same. \
        A param marked *field* also takes a [field](fields.md).";
    page(opening, entries)
}

fn primitives(registry: &Registry) -> String {
    let entries = registry.primitive_names().into_iter().map(|name| {
        let it = registry.primitive(name).unwrap();
        let body = interface(it.inputs(), it.outputs(), it.params());
        (name.split('/').next().unwrap(), name, format!("{}\n\n{body}", it.description()))
    });
    let opening = "# Primitives\n\nA primitive is a small graph with a name. Use one as a node,\n\n\
        ```json\n{ \"id\": \"ring\", \"type\": \"subgraph\", \"ref\": { \"name\": \"shape/ring\" }, \
        \"params\": { \"count\": 12 } }\n```\n\n\
        or try it alone with `pcg run shape/ring --param count=12`. `pcg primitives NAME` prints its entry.";
    page(opening, entries)
}

fn fields() -> String {
    let entries = FieldFunction::all().iter().map(|it| {
        let mut body = format!("{}\n\n`{}`\n", it.description(), it.usage());
        let args = it.args().iter().map(|(name, meaning)| format!("- `{name}`: {meaning}\n"));
        let ranges = it.output_ranges().into_iter();
        let ranges = ranges.map(|([min, max], note)| format!("- From {min} to {max}: {note}.\n"));
        let list: String = args.chain(ranges).collect();
        if !list.is_empty() {
            body += &format!("\n{list}");
        }
        let group = match (it.options(), it.args()) {
            ([_, ..], _) => "noises",
            (_, []) => "inputs",
            _ => "operations",
        };
        (group, it.name(), body)
    });
    let opening = "# Fields\n\nA field gives each element its own value. An operand is a field, a number \
        or an array of numbers, and `?` marks an optional key. `pcg fields FN` prints the same.";
    page(opening, entries)
}

/// An index and then the entries, each given as its group, its name and its text.
fn page<'a>(opening: &str, entries: impl Iterator<Item = (&'a str, &'a str, String)>) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    entries.for_each(|(group, name, body)| groups.entry(group).or_default().push((name, body)));
    let (mut index, mut sections) = (String::new(), String::new());
    for (group, entries) in groups {
        let link =
            |(name, _): &(&str, _)| format!("[{name}](#{})", name.to_lowercase().replace('/', ""));
        index +=
            &format!("- **{group}**: {}\n", Vec::from_iter(entries.iter().map(link)).join(", "));
        sections += &format!("\n## Group: {group}\n");
        sections.extend(entries.iter().map(|(name, body)| format!("\n### {name}\n\n{body}")));
    }
    format!("{opening}\n\n{index}{sections}")
}

fn interface(inputs: &[Pin], outputs: &[Pin], params: &[ParamSchema]) -> String {
    let pin = |it: &Pin| {
        format!(
            "`{}` ({}{})",
            it.name(),
            it.kind().name(),
            if it.is_multi() { ", multi" } else { "" }
        )
    };
    let [inputs, outputs] = [inputs, outputs].map(|pins| match pins {
        [] => "none".to_owned(),
        _ => Vec::from_iter(pins.iter().map(pin)).join(", "),
    });
    let header = "\n| param | type | default | allowed | meaning |\n|---|---|---|---|---|\n";
    let rows: String = params.iter().map(row).collect();
    format!(
        "Inputs: {inputs}. Outputs: {outputs}.\n{}{rows}",
        if rows.is_empty() { "" } else { header }
    )
}

fn row(param: &ParamSchema) -> String {
    let allowed = match (param.min(), param.max()) {
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("≥ {min}"),
        (None, Some(max)) => format!("≤ {max}"),
        (None, None) => {
            Vec::from_iter(param.choices().iter().map(|it| format!("`{it}`"))).join(", ")
        }
    };
    format!(
        "| `{}` | {}{} | `{}` | {allowed} | {} |\n",
        param.name(),
        param.param_type().name(),
        if param.accepts_field() { ", *field*" } else { "" },
        param.default().to_json(),
        param.description().replace('|', "\\|"),
    )
}
