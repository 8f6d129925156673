//! `forEach`: a body once for each item or point, in parallel.

use pcg_kernels::geometry::identity;
use pcg_kernels::hash::{self, combine};
use pcg_kernels::{Exec, Fault, ensure, refuse};
use rustc_hash::FxHashMap;

use super::Run;
use crate::graph::{Kind, Node};
use crate::json::{number_text, utf16_order};
use crate::nodes::{Context, Outputs};
use crate::plan::Loop;
use crate::{Error, Item, ItemKind, Result, Value};

/// What an iteration's items and geometries take at the least, before their planes.
const ITERATION_BYTES: usize = 2048;

pub(super) fn run(outer: &Run, cx: &Context, node: &Node, repeated: &Loop) -> Result<Outputs> {
    let Kind::Wrapper(_, payload) = &node.kind else { unreachable!("a loop is a wrapper") };
    let items = &cx.inputs[repeated.driver][..];
    let by_point = payload.inputs[repeated.driver].name == "eachPoint";
    let keys = if by_point { point_keys(cx.exec, items)? } else { item_keys(cx.exec, items)? };
    refuse_equal_keys(&keys)?;
    let mut joined = vec![Vec::new(); payload.outputs.len()];
    if keys.is_empty() {
        return Ok(joined);
    }
    let body = repeated.body.as_ref().map_err(Error::clone)?;
    let repeats = outer.admit_repeats(cx.exec, body, keys.len())?;

    let iteration = |(index, &key): (usize, &u32)| {
        let item = match items[0].as_geometry().filter(|_| by_point) {
            Some(cloud) => Item::from(cloud.planar().keep_points(cx.exec, &[index as u32])?)
                .with_tags(items[0].tags()),
            None => items[index].clone(),
        };
        let mut inputs: Vec<&[Item]> = cx.inputs.iter().map(Vec::as_slice).collect();
        inputs[repeated.driver] = std::slice::from_ref(&item);
        let seed = combine(&[cx.seed, hash::string("forEach"), key]);
        let run = Run { inputs: &inputs, repeats, images: cx.images, ..Run::new(body, seed) };
        let retained = run
            .execute(cx.runner)
            .map_err(|error| error.within(format_args!("iteration {index}")))?;
        let mut outputs = run.outputs(&retained);
        outputs.iter_mut().flatten().for_each(|made| inherit_tags(made, item.tags()));
        Ok::<_, Error>(outputs)
    };
    for outputs in cx.exec.workers.map(keys.iter().enumerate(), iteration)? {
        joined.iter_mut().zip(outputs).for_each(|(joined, made)| joined.extend(made));
    }
    Ok(joined)
}

fn inherit_tags(item: &mut Item, tags: &[String]) {
    if item.as_instances().is_none() && !tags.iter().all(|tag| item.tags().contains(tag)) {
        *item = item.with_tags(tags);
    }
}

/// Keys come from content, never from position, so that an iteration keeps its seed when others
/// come and go.
fn item_keys(exec: &Exec, items: &[Item]) -> Result<Vec<u32>, Fault> {
    exec.admit(items.len() as f64, ITERATION_BYTES, "iterations")?;
    exec.workers.map(items, |item| match item.kind() {
        ItemKind::Geometry(geometry) => {
            let mut identities = identity::points(exec, geometry.planar().points())?;
            let (count, fold) = (identities.len() as u32, identity::fold(&mut identities));
            Ok(combine(&[hash::string("pcg:item/geometry"), tag_digest(item), count, fold]))
        }
        ItemKind::Value(value) => {
            Ok(combine(&[hash::string("pcg:item/value"), tag_digest(item), value_digest(value)]))
        }
        ItemKind::Instances(_) => {
            refuse!("input \"each\" takes geometries and values, not instances")
        }
    })
}

fn point_keys(exec: &Exec, items: &[Item]) -> Result<Vec<u32>, Fault> {
    ensure!(
        items.len() <= 1,
        "input \"eachPoint\" takes one geometry, but has {} items",
        items.len()
    );
    let Some(item) = items.first() else { return Ok(Vec::new()) };
    let Some(geometry) = item.as_geometry() else {
        refuse!("input \"eachPoint\" takes a geometry")
    };
    exec.admit(geometry.points().len() as f64, ITERATION_BYTES, "iterations")?;
    let (kind, tags) = (hash::string("pcg:item/point"), tag_digest(item));
    let identities = identity::points(exec, geometry.planar().points())?;
    Ok(identities.iter().map(|&identity| combine(&[kind, tags, identity])).collect())
}

fn refuse_equal_keys(keys: &[u32]) -> Result<(), Fault> {
    let mut first_with = FxHashMap::default();
    for (index, key) in keys.iter().enumerate() {
        let first = *first_with.entry(key).or_insert(index);
        ensure!(
            first == index,
            "iterations {first} and {index} have the same key, and would draw the same random numbers; \
             tell them apart by position, seed or tags"
        );
    }
    Ok(())
}

fn tag_digest(item: &Item) -> u32 {
    let mut tags: Vec<_> = item.tags().iter().collect();
    tags.sort_by(|a, b| utf16_order(a, b));
    if tags.is_empty() { 0 } else { hash::chain(tags.into_iter().map(|tag| hash::string(tag))) }
}

fn value_digest(value: &Value) -> u32 {
    let number = |x: f64| hash::string(&number_text(x));
    let tagged = |kind: &str, content: u32| combine(&[hash::string(kind), content]);
    match value {
        Value::Text(text) => tagged("s", hash::string(text)),
        Value::Bool(flag) => tagged("b", u32::from(*flag)),
        Value::Number(x) => tagged("n", number(*x)),
        Value::Numbers(list) => list
            .iter()
            .fold(tagged("a", list.len() as u32), |digest, &x| combine(&[digest, number(x)])),
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Domain, Geometry};

    #[test]
    fn keys_follow_content_and_tags() {
        let point =
            Geometry::builder([Vec3::new(1.0, 2.0, 3.0)]).attribute(Domain::Point, "seed", [5_u32]);
        let items =
            [Item::from(point.build().unwrap()).with_tags(["a=1"]), Value::Number(0.5).into()];
        assert_eq!(item_keys(&Exec::inline(), &items), Ok(vec![566775077, 3937322932]));
        assert_eq!(point_keys(&Exec::inline(), &items[..1]), Ok(vec![2751224810]));
    }
}
