//! The keys that a `forEach` seeds its iterations with.
//!
//! A key comes from content, never from position, so that an iteration keeps its seed when others
//! come and go. For that reason too, two that differ keep a key that they share by chance.

use pcg_kernels::geometry::{Attributes, identity};
use pcg_kernels::hash::{self, combine};
use pcg_kernels::{Exec, Result, ensure, refuse};
use rustc_hash::FxHashMap;

use crate::json::{number_text, utf16_order};
use crate::{Item, ItemKind, Value};

/// What an iteration's items and geometries take at the least, before their planes.
const ITERATION_BYTES: usize = 2048;

pub(super) fn of_items(exec: &Exec, items: &[Item]) -> Result<Vec<u32>> {
    exec.admit(items.len() as f64, ITERATION_BYTES, "iterations")?;
    let keys = exec.workers.map(items, |item| match item.kind() {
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
    })?;
    refuse_twins(exec, &keys, |index| {
        let item = &items[index];
        let points = item.as_geometry().map(|it| sorted_points(exec, it.planar().points()));
        Ok((sorted_tags(item), points.transpose()?, item.as_value().map(value_text)))
    })?;
    Ok(keys)
}

pub(super) fn of_points(exec: &Exec, items: &[Item]) -> Result<Vec<u32>> {
    ensure!(
        items.len() <= 1,
        "input \"eachPoint\" takes one geometry, but has {} items",
        items.len()
    );
    let Some(item) = items.first() else { return Ok(Vec::new()) };
    let Some(geometry) = item.as_geometry() else {
        refuse!("input \"eachPoint\" takes a geometry")
    };
    let points = geometry.planar().points();
    exec.admit(points.len() as f64, ITERATION_BYTES, "iterations")?;
    let (kind, tags) = (hash::string("pcg:item/point"), tag_digest(item));
    let identities = identity::points(exec, points)?;
    let keys: Vec<_> =
        identities.iter().map(|&identity| combine(&[kind, tags, identity])).collect();
    let words = identity::Keys::new(exec, points)?;
    refuse_twins(exec, &keys, |point| Ok(words.get(point)))?;
    Ok(keys)
}

/// Refuses two iterations whose keys were made from the same `source`. That is only worked out where
/// keys are equal.
fn refuse_twins<T: Eq + std::hash::Hash>(
    exec: &Exec,
    keys: &[u32],
    source: impl Fn(usize) -> Result<T>,
) -> Result<()> {
    let _maps = exec.charge(keys.len() * 3 * size_of::<usize>())?;
    let (mut first_with_key, mut first_with_source) = (FxHashMap::default(), FxHashMap::default());
    for (index, key) in keys.iter().enumerate() {
        let earlier = *first_with_key.entry(key).or_insert(index);
        if earlier != index {
            exec.check()?;
            first_with_source.entry(source(earlier)?).or_insert(earlier);
            let first = *first_with_source.entry(source(index)?).or_insert(index);
            ensure!(
                first == index,
                "iterations {first} and {index} have the same key, and would draw the same random numbers; \
                 tell them apart by position, seed or tags, and do so before any assignId"
            );
        }
    }
    Ok(())
}

fn sorted_points(exec: &Exec, points: &Attributes) -> Result<Vec<[u32; 4]>> {
    exec.admit_bytes((points.len() * size_of::<[u32; 4]>()) as f64)?;
    let words = identity::Keys::new(exec, points)?;
    let mut sorted: Vec<_> = (0..points.len()).map(|point| words.get(point)).collect();
    sorted.sort_unstable();
    Ok(sorted)
}

fn sorted_tags(item: &Item) -> Vec<&str> {
    let mut tags: Vec<_> = item.tags().iter().map(String::as_str).collect();
    tags.sort_by(|a, b| utf16_order(a, b));
    tags
}

fn tag_digest(item: &Item) -> u32 {
    match sorted_tags(item) {
        tags if tags.is_empty() => 0,
        tags => hash::chain(tags.into_iter().map(hash::string)),
    }
}

/// A value's kind, and its parts as its key spells them.
fn value_text(value: &Value) -> (std::mem::Discriminant<Value>, Vec<String>) {
    let parts = match value {
        Value::Text(text) => vec![text.clone()],
        Value::Bool(flag) => vec![flag.to_string()],
        Value::Number(x) => vec![number_text(*x)],
        Value::Numbers(list) => list.iter().copied().map(number_text).collect(),
    };
    (std::mem::discriminant(value), parts)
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

    fn cloud(xs: impl IntoIterator<Item = u32>) -> Item {
        let position = |x: u32| Vec3::new((x % 512) as f32, 0.0, (x / 512) as f32);
        Geometry::builder(xs.into_iter().map(position)).build().unwrap().into()
    }

    #[test]
    fn keys_follow_content_and_tags() {
        let point =
            Geometry::builder([Vec3::new(1.0, 2.0, 3.0)]).attribute(Domain::Point, "seed", [5_u32]);
        let items =
            [Item::from(point.build().unwrap()).with_tags(["a=1"]), Value::Number(0.5).into()];
        assert_eq!(of_items(&Exec::inline(), &items), Ok(vec![566775077, 3937322932]));
        assert_eq!(of_points(&Exec::inline(), &items[..1]), Ok(vec![2751224810]));
    }

    #[test]
    fn a_chance_collision_is_cooked_and_only_twins_are_refused() {
        let exec = &Exec::inline();
        let (keys, mut seen) =
            (of_points(exec, &[cloud(0..250_000)]).unwrap(), FxHashMap::default());
        let pair = keys.iter().zip(0..).find_map(|(key, x)| Some([seen.insert(key, x)?, x]));
        let [a, b] = pair.expect("a quarter of a million 32-bit keys collide");

        let keys = of_items(exec, &[cloud([a]), cloud([b])]).unwrap();
        assert_eq!(keys[0], keys[1]);
        for refused in [
            of_points(exec, &[cloud([a, b, b])]),
            of_items(exec, &[cloud([a]), cloud([b]), cloud([b])]),
            of_items(exec, &[cloud([a]), cloud([1, 2]), cloud([2, 1])]),
        ] {
            assert!(refused.unwrap_err().to_string().starts_with("iterations 1 and 2 have"));
        }
    }
}
