//! Refusing a halo that one node alone shows to be too narrow.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::margin::across_borders;
use super::walk::{self, Searched};
use crate::Result;
use crate::ceilings::deeper;
use crate::graph::{Kind, Node, Port};
use crate::nodes::Sight;
use crate::world::{Blueprint, Level, refusal};

/// Looks at every node as it was written, connected or not, but for those that a body never runs.
/// One that searches what every cell holds all of needs no halo. `blueprint` has the levels above.
pub(in crate::world) fn check_halo(blueprint: &Blueprint, level: &Level) -> Result<()> {
    let (Some(halo), mut sights) = (level.halo(), Vec::new()) else { return Ok(()) };
    collect(&level.graph().nodes, "", &mut sights);
    sights.retain(|(_, sight)| literal_reach(sight) > halo);
    if sights.is_empty() {
        return Ok(());
    }
    let searches = searches(blueprint, level);
    let is_walked = blueprint.sample_graph(level).is_ok();
    sights.retain(|(node, _)| match searches.get(node) {
        Some(&searched) => searched != Searched::Held,
        None => !is_walked || level.graph().nodes.iter().any(|it| it.id == **node),
    });
    // The first of the widest.
    let widest = sights.iter().min_by(|a, b| literal_reach(&b.1).total_cmp(&literal_reach(&a.1)));
    match widest {
        Some((node, Sight::Chained(fix))) => Err(refusal(format!(
            "node {node:?} reads its neighbours' answers, which no halo is wide enough for; \
             {fix}, or do it on a coarser level"
        ))),
        Some((node, sight @ Sight::Near { param, width, .. })) => {
            let reach = literal_reach(sight);
            let most = across_borders(level, width.most);
            let fix = match searches.get(node) {
                _ if reach.is_infinite() => format!("lower its {param}"),
                Some(Searched::BeyondParent) => format!(
                    "the parent cell does not hold all that it could find, so pass that down from \
                     an unbounded level or lower its {param}, or hand it down unclipped from a \
                     level with a halo of {reach}"
                ),
                _ => format!(
                    "raise the halo to {} or lower its {param}",
                    if most.is_finite() { reach.max(most) } else { reach }
                ),
            };
            Err(refusal(format!(
                "node {node:?} looks {reach} away, past the halo of {halo}; {fix}"
            )))
        }
        _ => Ok(()),
    }
}

/// How far a node looks, as far as its plain params say.
fn literal_reach(sight: &Sight) -> f64 {
    match sight {
        Sight::Chained(_) => f64::INFINITY,
        Sight::Near { width, .. } => width.literal.unwrap_or(0.0),
        _ => 0.0,
    }
}

fn collect(nodes: &[Arc<Node>], wrappers: &str, sights: &mut Vec<(String, Sight)>) {
    for node in nodes {
        let path = format!("{wrappers}{}", node.id);
        match &node.kind {
            Kind::Standard(node_type) => {
                sights.push((path, node_type.operator(&node.values).reach().sight));
            }
            Kind::Wrapper(_, payload) => {
                // A body that refuses its values fails when it cooks, if it ever does.
                let body = payload.bind(&node.values).unwrap_or_default();
                deeper(|| collect(&body, &format!("{path}/"), sights));
            }
        }
    }
}

/// Those of every node, whether or not the level cooks it.
fn searches(blueprint: &Blueprint, level: &Level) -> FxHashMap<String, Searched> {
    let (earlier, _) = walk::levels(blueprint, level.index());
    let nodes = level.graph().nodes.iter().enumerate().filter(|(_, it)| !it.outputs().is_empty());
    let pins: Vec<_> = nodes.map(|(node, _)| Port { node, pin: 0 }).collect();
    walk::level(blueprint, level, &earlier, &pins).searches
}
