//! Refusing a halo that one node alone shows to be too narrow.

use std::sync::Arc;

use crate::Result;
use crate::ceilings::deeper;
use crate::graph::{Kind, Node};
use crate::nodes::Sight;
use crate::world::{Level, refusal};

/// The first node with the largest literal reach, its param, and that reach.
type Widest = Option<(String, &'static str, f64)>;

/// Looks at every node as it was written, connected or not.
pub(in crate::world) fn check_halo(level: &Level) -> Result<()> {
    let (Some(halo), mut widest) = (level.halo(), None) else { return Ok(()) };
    visit(&level.graph().nodes, "", &mut widest)?;
    widest.filter(|&(.., reach)| reach > halo).map_or(Ok(()), |(node, param, reach)| {
        Err(refusal(format!(
            "node {node:?} looks {reach} away, past the halo of {halo}; \
             raise the halo to {reach} or lower its {param}"
        )))
    })
}

fn visit(nodes: &[Arc<Node>], wrappers: &str, widest: &mut Widest) -> Result<()> {
    for node in nodes {
        let path = format!("{wrappers}{}", node.id);
        let sight = match &node.kind {
            Kind::Standard(node_type) => node_type.operator(&node.values).reach().sight,
            Kind::Wrapper(_, payload) => {
                // A body that refuses its values fails when it cooks, if it ever does.
                let body = payload.bind(&node.values).unwrap_or_default();
                deeper(|| visit(&body, &format!("{path}/"), widest))?;
                continue;
            }
        };
        match sight {
            Sight::Chained(fix) => {
                return Err(refusal(format!(
                    "node {path:?} reads its neighbours' answers, which no halo is wide enough for; \
                     {fix}, or do it on a coarser level"
                )));
            }
            Sight::Near { param, width, .. } if width.literal > widest.as_ref().map(|it| it.2) => {
                *widest = width.literal.map(|reach| (path, param, reach));
            }
            _ => {}
        }
    }
    Ok(())
}
