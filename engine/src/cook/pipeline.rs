//! A chain of per-point nodes and lookups, as one pass of a tape.

use pcg_kernels::geometry::{Attributes, Domain, Geometry, Plane};
use pcg_kernels::tape::Trace;
use pcg_kernels::{Result, refuse};

use super::stale_normals::reads_normals;
use crate::gpu::{Reader, Work};
use crate::graph::Node;
use crate::lower::{Cloud, Snapshot};
use crate::nodes::{
    Context, Fusion, LooksUp, Lowered, Outputs, PointTopology, Pointwise, Sequel, Spawns, one,
};

/// One node of a chain.
pub(super) struct Stage<'a> {
    pub link: Link<'a>,
    /// The node as it was written.
    pub node: &'a Node,
    /// Only the first stage's has the points of `in`.
    pub cx: Context<'a>,
    /// Whether its output is wanted. The planes that only unwanted outputs hold are never written.
    pub stored: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    Pointwise(&'a dyn Pointwise),
    Lookup(&'a dyn LooksUp),
}

/// A spawner that reads a chain's last stage.
#[derive(Clone, Copy)]
pub(super) struct Spawner<'a> {
    pub node: &'a dyn Spawns,
    /// Whether nothing else will see the points, so that only what it reads of them need be stored.
    pub is_sole_reader: bool,
}

/// What a chain made.
pub(super) struct Ran {
    /// For each stage before the first lookup that declined, its outputs if it is stored. So that normals
    /// which may be stale can be measured, the stage before one that reads them is stored too.
    pub outputs: Vec<Option<Outputs>>,
    /// The last stage's matrices, if they could be written in place.
    pub transforms: Option<Plane>,
}

/// A chain that has been lowered.
struct Traced<'a> {
    work: Work,
    snapshots: Vec<Option<Snapshot>>,
    sequels: Vec<(&'a Context<'a>, Box<dyn Sequel + 'a>)>,
}

/// Only the failure of a chain of one per-point node says what is wrong.
pub(super) async fn run(stages: &[Stage<'_>], spawner: Option<Spawner<'_>>) -> Result<Ran> {
    let (cx, nothing) = (&stages[0].cx, Geometry::cloud(Attributes::new(Domain::Point, 0)));
    let declined = Ran { outputs: Vec::new(), transforms: None };
    let fusion = match stages[0].link {
        Link::Pointwise(node) => node.fusion(),
        Link::Lookup(_) if cx.geometry("in").is_err() => return Ok(declined),
        Link::Lookup(_) => Fusion::Map(Domain::Point),
    };
    let (input, domain) = match fusion {
        Fusion::Source | Fusion::FilteredSource => (&nothing, Domain::Point),
        Fusion::Filter(_) | Fusion::Spawn => (cx.geometry("in")?, Domain::Point),
        Fusion::Map(domain) => (cx.geometry("in")?, domain),
    };
    // The CPU cuts topology down to the survivors, and works out a primitive's identity.
    let reader = match fusion {
        Fusion::Filter(PointTopology::Keep) | Fusion::Map(Domain::Primitive) => {
            cx.runner.await_inputs(cx.inputs).await?;
            Reader::ThisJob
        }
        _ => Reader::Later,
    };
    for stage in stages {
        cx.runner.await_inputs(stage.cx.inputs.get(1..).unwrap_or_default()).await?;
    }
    let Some(Traced { work, snapshots, sequels }) = trace(stages, spawner, input, domain)? else {
        return Ok(declined);
    };
    let Some(results) = cx.runner.gpu.run(cx.exec, work, reader).await? else {
        if let [Stage { link: Link::Pointwise(node), .. }] = stages {
            let trace = Trace::new();
            let mut cloud = Cloud::new(&trace, cx.runner, input, domain);
            cloud.begin_node(cx.seed);
            cloud.diagnose();
            node.lower(&mut cloud)?;
            cloud.name_unmet_guard()?;
        }
        refuse!("a guard of the pipeline was not met");
    };
    let read = Vec::from_iter(sequels.iter().flat_map(|(_, sequel)| sequel.reads(&results)));
    cx.runner.gpu.fetch(cx.exec, &read).await?;
    sequels.iter().for_each(|(cx, sequel)| sequel.finish(cx, &results));
    let outputs = snapshots
        .into_iter()
        .map(|snapshot| snapshot.map(|s| one(s.assemble(cx.exec, &results)?)).transpose());
    Ok(Ran { outputs: outputs.collect::<Result<_>>()?, transforms: results.transforms })
}

/// It is `None` if the first stage declines.
fn trace<'a>(
    stages: &'a [Stage<'a>],
    spawner: Option<Spawner>,
    input: &Geometry,
    domain: Domain,
) -> Result<Option<Traced<'a>>> {
    let (trace, runner) = (Trace::new(), stages[0].cx.runner);
    let mut cloud = Cloud::new(&trace, runner, input, domain);
    let (mut snapshots, mut sequels) =
        (Vec::<Option<Snapshot>>::with_capacity(stages.len()), Vec::new());
    for (place, Stage { link, cx, stored, .. }) in stages.iter().enumerate() {
        cloud.begin_node(cx.seed);
        cloud.node_id = cx.node_id;
        match link {
            Link::Pointwise(node) => node.lower(&mut cloud)?,
            Link::Lookup(node) => match node.lower(cx, &mut cloud)? {
                Lowered::Done => {}
                Lowered::Then(sequel) => sequels.push((cx, sequel)),
                Lowered::Declined => {
                    let Some(last) = snapshots.last_mut() else { return Ok(None) };
                    if last.is_none() {
                        *last = Some(cloud.snapshot()?);
                    }
                    break;
                }
            },
        }
        let next = stages.get(place + 1);
        if let Some(Spawner { node, is_sole_reader }) = spawner.filter(|_| next.is_none()) {
            if is_sole_reader {
                cloud.retain(|name| node.reads(name));
            }
            // A lookup may keep the tape off a device that has to hold the matrices.
            let is_portable = || stages.iter().all(|it| matches!(it.link, Link::Pointwise(_)));
            if node.is_in_order()
                && trace.stage() == 0
                && (!runner.gpu.keeps_transforms() || is_portable())
            {
                cloud.store_transforms()?;
            }
        }
        let is_measured =
            cloud.has_outdated_normals() && next.is_some_and(|it| reads_normals(it.node));
        snapshots.push((*stored || is_measured).then(|| cloud.snapshot()).transpose()?);
    }
    Ok(Some(Traced { work: runner.work(&trace, cloud.attributes().len()), snapshots, sequels }))
}
