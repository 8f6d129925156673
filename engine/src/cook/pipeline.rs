//! A chain of per-point nodes, as one pass of a tape.

use pcg_kernels::geometry::{Attributes, Domain, Geometry, Plane};
use pcg_kernels::tape::Trace;
use pcg_kernels::{Result, refuse};

use super::stale_normals::reads_normals;
use crate::gpu::Reader;
use crate::graph::Node;
use crate::lower::Cloud;
use crate::nodes::{Context, Fusion, Outputs, PointTopology, Pointwise, one};

/// One node of a chain.
pub(super) struct Stage<'a> {
    pub node: &'a dyn Pointwise,
    /// The node as it was written, and its [`Context::node_id`].
    pub origin: (&'a Node, &'a str),
    pub seed: u32,
    /// Whether its output is wanted. The planes that only unwanted outputs hold are never written.
    pub stored: bool,
}

/// The outputs of the stored stages and, if the chain `spawns`, the last one's transforms. So
/// that normals which may be stale can be measured, the stage before one that reads them is stored too.
/// `cx` is the first node's. Only the failure of a chain of one node says what is wrong.
pub(super) fn run(
    cx: &Context,
    stages: &[Stage],
    spawns: bool,
) -> Result<(Vec<Option<Outputs>>, Plane)> {
    let nothing = Geometry::cloud(Attributes::new(Domain::Point, 0));
    let (input, domain) = match stages[0].node.fusion() {
        Fusion::Source | Fusion::FilteredSource => (&nothing, Domain::Point),
        Fusion::Filter(_) | Fusion::Spawn => (cx.geometry("in")?, Domain::Point),
        Fusion::Map(domain) => (cx.geometry("in")?, domain),
    };
    // The CPU cuts topology down to the survivors, and works out a primitive's identity.
    let reader = match stages[0].node.fusion() {
        Fusion::Filter(PointTopology::Keep) | Fusion::Map(Domain::Primitive) => {
            cx.runner.fetch(cx.inputs)?;
            Reader::ThisJob
        }
        _ => Reader::Later,
    };
    let trace = Trace::new();
    let mut cloud = Cloud::new(&trace, cx.runner, input, domain);
    let mut snapshots = Vec::with_capacity(stages.len());
    for (place, stage) in stages.iter().enumerate() {
        cloud.begin_node(stage.seed);
        cloud.node_id = stage.origin.1;
        stage.node.lower(&mut cloud)?;
        let is_measured = cloud.has_outdated_normals()
            && stages.get(place + 1).is_some_and(|next| reads_normals(next.origin.0));
        snapshots.push((stage.stored || is_measured).then(|| cloud.snapshot()).transpose()?);
    }
    if spawns {
        cloud.store_transforms()?;
    }

    let Some(results) = cx.runner.run_for(reader, &trace, cloud.attributes().len())? else {
        if let [Stage { node, seed, .. }] = stages {
            let mut cloud = Cloud::new(&trace, cx.runner, input, domain);
            cloud.begin_node(*seed);
            cloud.diagnose();
            node.lower(&mut cloud)?;
            cloud.name_unmet_guard()?;
        }
        refuse!("a guard of the pipeline was not met");
    };
    let outputs = snapshots
        .into_iter()
        .map(|snapshot| snapshot.map(|s| one(s.assemble(cx.exec, &results)?)).transpose());
    Ok((outputs.collect::<Result<_>>()?, results.transforms))
}
