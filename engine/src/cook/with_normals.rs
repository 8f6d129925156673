//! `withNormals`: a body once on its points, and then on the places beside them.

use pcg_kernels::geometry::{Column, Frame, Geometry, Shape};
use pcg_kernels::hash::{self, combine};
use pcg_kernels::surfaces::{Probes, is_rough, probed_normals};
use pcg_kernels::{Fault, ensure};

use super::{Pass, Run};
use crate::graph::{Kind, Node};
use crate::nodes::{Context, Outputs};
use crate::plan::Loop;
use crate::{Error, Item, Result, Warning};

pub(super) fn run(outer: &Run, cx: &Context, node: &Node, repeated: &Loop) -> Result<Outputs> {
    let Kind::Wrapper(_, payload) = &node.kind else { unreachable!("it is a wrapper") };
    let body = repeated.body.as_ref().map_err(Error::clone)?;
    let (pin, output) = (&payload.inputs[repeated.driver].name, payload.surface_output());
    let inputs: Vec<&[Item]> = cx.inputs.iter().map(Vec::as_slice).collect();
    // With a subgraph's seed, changing a node's type to this one moves no point.
    let seed = combine(&[cx.seed, hash::string("subgraph")]);
    let repeats = outer.admit_repeats(cx.exec, body, 5)?;
    let run = Run { inputs: &inputs, repeats, files: cx.files, ..Run::new(body, seed) };
    let retained = run.execute(cx.runner)?;
    run.warnings(&retained).into_iter().for_each(|warning| cx.warn(warning));
    let mut outputs = run.outputs(&retained);
    let Some(surface) = cx.optional_geometry(pin)?.filter(|_| !payload.is_probed) else {
        return Ok(outputs);
    };

    let len = surface.points().len();
    // In cell space the body may have taken the points to another frame, which the probes then share.
    let origin = outputs[output].first().and_then(Item::origin).unwrap_or_default();
    let positions = |items: &[Item]| {
        cx.runner.fetch(&[items.to_vec()])?;
        let (position, from) = (shaped(items, len)?.1, items[0].origin().unwrap_or_default());
        Frame { origin, ..Frame::WORLD }.take(cx.exec, position, len, from)
    };
    let middle = positions(&outputs[output])?;
    let probes = Probes::around(cx.exec, surface, node.normal_step())?;
    let beside = cx.exec.workers.map(0..4, |probe| {
        let moved = Item::from(probes.moved(cx.exec, probe)?).at(cx.exec.origin());
        let moved = [moved.with_tags(cx.item(pin)?.0.tags())];
        let mut inputs = inputs.clone();
        inputs[repeated.driver] = &moved;
        let run = Run { inputs: &inputs, pass: Pass::Varying(&retained), ..run };
        let made = run.execute(cx.runner).map_err(|error| error.within("beside its points"))?;
        Ok::<_, Error>(positions(&run.outputs(&made)[output])?)
    })?;
    let beside = [0, 1, 2, 3].map(|probe| beside[probe].vectors());
    let normals = probed_normals(cx.exec, len, beside)?;
    if is_rough(len, middle.vectors(), beside)
        || probes.missed_tilt(middle.vectors(), normals.vectors())
    {
        cx.warn(Warning::new(
            "rough-surface",
            "its body moves points by a draw or by an attribute from outside, and not by where they \
             are, so the normals do not fit",
            "work out the move from @P inside the body, or use smoothNormals",
        ));
    }
    let mut shaped = shaped(&outputs[output], len)?.0.clone();
    shaped.points_mut().set_slot(normals)?;
    outputs[output] = vec![Item::from(shaped).at(origin).with_tags(outputs[output][0].tags())];
    Ok(outputs)
}

/// What the body made of `len` points, and its `P`.
fn shaped(items: &[Item], len: usize) -> Result<(&Geometry, &Column), Fault> {
    let [Some(geometry)] = items.iter().map(Item::as_geometry).collect::<Vec<_>>()[..] else {
        return Err(Fault::Refused("its body must give one geometry".into()));
    };
    let points = geometry.planar().points();
    ensure!(
        points.len() == len,
        "its body made {} points of {len}, but may only move them; filter or copy outside it",
        points.len()
    );
    Ok((geometry.planar(), points.require_shaped("P", Shape::f32(3))?))
}
