//! `forEach`: a body once for each item or point, in parallel.

use parking_lot::Mutex;
use pcg_kernels::hash::{self, combine};
use pcg_kernels::{Exec, Fault};

use super::{Run, iteration_keys};
use crate::graph::{Kind, Node};
use crate::nodes::{Context, Outputs};
use crate::plan::Loop;
use crate::warning::Warnings;
use crate::{Error, Item, Result};

pub(super) fn run(outer: &Run, cx: &Context, node: &Node, repeated: &Loop) -> Result<Outputs> {
    let Kind::Wrapper(_, payload) = &node.kind else { unreachable!("a loop is a wrapper") };
    let items = &cx.inputs[repeated.driver][..];
    let by_point = payload.inputs[repeated.driver].name == "eachPoint";
    let keys = match by_point {
        true => iteration_keys::of_points(cx.exec, items)?,
        false => iteration_keys::of_items(cx.exec, items)?,
    };
    let mut joined = vec![Vec::new(); payload.outputs.len()];
    if keys.is_empty() {
        return Ok(joined);
    }
    let body = repeated.body.as_ref().map_err(Error::clone)?;
    let repeats = outer.admit_repeats(cx.exec, body, keys.len())?;
    let _results = cx.exec.charge(keys.len() * RESULT_BYTES)?;

    let finished = Mutex::new(Totals::of(joined.len()));
    let iteration = |index: usize| {
        let item = match items[0].as_geometry().filter(|_| by_point) {
            Some(cloud) => Item::from(cloud.planar().keep_points(cx.exec, &[index as u32])?)
                .at(cloud.origin())
                .with_tags(items[0].tags()),
            None => items[index].clone(),
        };
        let mut inputs: Vec<&[Item]> = cx.inputs.iter().map(Vec::as_slice).collect();
        inputs[repeated.driver] = std::slice::from_ref(&item);
        let seed = combine(&[cx.seed, hash::string("forEach"), keys[index]]);
        let run = Run { inputs: &inputs, repeats, files: cx.files, ..Run::new(body, seed) };
        let retained = run
            .execute(cx.runner)
            .map_err(|error| error.within(format_args!("iteration {index}")))?;
        let mut outputs = run.outputs(&retained);
        for made in outputs.iter_mut().flatten() {
            inherit_tags(made, item.tags());
            made.charge(cx.exec)?;
        }
        let size = Totals::of_outputs(&outputs);
        finished.lock().add(&size);
        Ok::<_, Error>((outputs, size, run.warnings(&retained)))
    };
    // Those that ran are always the first so many, so the limit is passed at the same one, and
    // before or after the same failure, at any thread count.
    let may_start = |_| finished.lock().admit(cx.exec).is_ok();
    let iterations = cx.exec.workers.in_order(keys.len(), may_start, iteration)?;

    let (mut total, mut raised) = (Totals::of(joined.len()), Warnings::default());
    for (index, iteration) in iterations.into_iter().enumerate() {
        let (outputs, size, warnings) = iteration?;
        total.add(&size);
        let so_far = |fault| Error::from(fault).within(format_args!("iterations 0 to {index}"));
        total.admit(cx.exec).map_err(so_far)?;
        for warning in warnings.into_iter().filter(|it| raised.add(it)) {
            cx.warn(warning.within(format_args!("iteration {index}")));
        }
        joined.iter_mut().zip(outputs).for_each(|(joined, made)| joined.extend(made));
    }
    Ok(joined)
}

/// The lists that hold one iteration's result until all are joined.
const RESULT_BYTES: usize = 256;

fn inherit_tags(item: &mut Item, tags: &[String]) {
    if item.as_instances().is_none() && !tags.iter().all(|tag| item.tags().contains(tag)) {
        *item = item.with_tags(tags);
    }
}

/// The elements and bytes on each output. Together they are one node's result, and have its limits.
struct Totals(Vec<[usize; 2]>);

impl Totals {
    fn of(outputs: usize) -> Self {
        Self(vec![[0; 2]; outputs])
    }

    fn of_outputs(outputs: &Outputs) -> Self {
        Self(outputs.iter().map(|items| items.iter().map(Item::size).fold([0; 2], sum)).collect())
    }

    fn add(&mut self, more: &Self) {
        self.0.iter_mut().zip(&more.0).for_each(|(total, &more)| *total = sum(*total, more));
    }

    fn admit(&self, exec: &Exec) -> Result<(), Fault> {
        self.0.iter().try_for_each(|&[elements, bytes]| {
            exec.admit(elements as f64, 0, "elements")?;
            exec.admit_result(bytes as f64)
        })
    }
}

fn sum(a: [usize; 2], b: [usize; 2]) -> [usize; 2] {
    [a[0].saturating_add(b[0]), a[1].saturating_add(b[1])]
}
