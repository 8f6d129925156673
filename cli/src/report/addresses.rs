//! A graph's addresses, as `validate --params` lists them.

use pcg_engine::{Address, Graph, Param, Scope};
use serde_json::{Value, json};

use super::{count, param, sparse, table};

/// The most characters of a value that the table shows.
const VALUE_WIDTH: usize = 44;

pub fn json(graph: &Graph) -> Value {
    let type_of = |node: &str| graph.node(node).ok().map(|node| node.type_name());
    let entry = |address: &Address| {
        let key = &address.key;
        let mut entry = match &address.scope {
            Scope::Graph { name, targets, readers, readings, .. } => {
                let target = |(node, param): &(_, _)| json!({ "node": node, "param": param });
                json!({
                    "key": key, "scope": "graph", "name": name, "readers": readers, "readings": readings,
                    "targets": (!targets.is_empty()).then(|| Value::from_iter(targets.iter().map(target))),
                })
            }
            Scope::Node { node, param, driver, .. } => json!({
                "key": key, "scope": if driver.is_some() { "driven" } else { "node" }, "driver": driver,
                "node": node, "type": type_of(node), "param": param,
            }),
            Scope::Inline { node, param, name, .. } => json!({
                "key": key, "scope": "node", "node": node, "type": type_of(node), "param": param,
                "fieldParam": name,
            }),
            _ => json!({ "key": key }),
        };
        entry["schema"] = param::schema(&address.schema);
        entry["value"] = json!((!holds_field(address)).then(|| param::value(&address.value)));
        entry["holdsField"] = holds_field(address).into();
        entry["exposed"] = address.exposed.into();
        sparse(entry)
    };
    graph.addresses().iter().map(entry).collect()
}

pub fn text(graph: &Graph) -> String {
    let addresses = graph.addresses();
    let exposed = addresses.iter().filter(|address| address.exposed).count();
    let total = count(addresses.len(), "address");
    let mut text = format!("params:  {total}, {exposed} declared worth turning (*)\n");
    if addresses.iter().any(|it| matches!(it.scope, Scope::Graph { .. })) {
        text += "  $name is a graph param: one value for every slot that reads it\n";
    }
    if addresses.iter().any(|it| matches!(it.scope, Scope::Node { driver: Some(_), .. })) {
        text += "  a driven address is written by a graph param: set that instead\n";
    }
    text += "  seed is an address too, and --seed sets it\n";
    text + &table(2, addresses.iter().map(row))
}

fn holds_field(address: &Address) -> bool {
    matches!(address.value, Param::Field(_))
}

fn row(address: &Address) -> [String; 6] {
    let mut value = if holds_field(address) { "(field)".into() } else { address.value.to_json() };
    if value.chars().count() > VALUE_WIDTH {
        value = value.chars().take(VALUE_WIDTH - 1).chain(['…']).collect();
    }
    let allowed = match address.schema.choices() {
        [] => param::range(&address.schema),
        choices => choices.join("|"),
    };
    let note = match &address.scope {
        Scope::Graph { readers, .. } if readers.is_empty() => "read by nothing".to_owned(),
        Scope::Graph { readers, readings, .. } => {
            let often = (*readings > readers.len()).then(|| format!(" ({readings} readings)"));
            let slots = count(readers.len(), "slot");
            format!("read by {slots}{}: {}", often.unwrap_or_default(), readers.join(", "))
        }
        Scope::Node { driver: Some(driver), .. } => format!("driven by ${driver}"),
        _ => String::new(),
    };
    let (mark, ty) = (if address.exposed { "*" } else { " " }, address.schema.param_type());
    [mark.into(), address.key.clone(), ty.name().into(), value, allowed, note]
}
