//! Removing instances, and finding them.

use super::*;
use crate::{Batch, Cooked, Id};

/// Leaning, stretched trees of two kinds, in the output `trees`.
fn woods(count: usize) -> Graph {
    Graph::from_json(&format!(
        r#"{{"formatVersion": 1, "seed": 3,
            "nodes": [
              {{"id": "dots", "type": "pointScatterInBounds",
                "params": {{"count": {count}, "boundsMin": [0, 0, 0], "boundsMax": [16, 2, 16]}}}},
              {{"id": "name", "type": "assignId"}},
              {{"id": "lean", "type": "setAttribute", "params": {{"name": "rot", "tupleSize": 4,
                "value": "normalize(vec(randomField(1) - 0.5, randomField(2), randomField(3) - 0.5, 1))"}}}},
              {{"id": "grow", "type": "setAttribute", "params": {{"name": "scale", "tupleSize": 3,
                "value": "vec(0.2 + randomField(4), 0.5 + 3 * randomField(5), randomField(6) - 1.2)"}}}},
              {{"id": "kind", "type": "setAttribute", "params": {{"name": "kind", "type": "string",
                "values": ["oak", "pine"], "value": "2 * randomField(7)"}}}},
              {{"id": "spawn", "type": "spawnInstances",
                "params": {{"assetAttr": "kind", "instanceAttrs": ["seed"]}}}}],
            "connections": [
              {{"from": ["dots", "out"], "to": ["name", "in"]}},
              {{"from": ["name", "out"], "to": ["lean", "in"]}},
              {{"from": ["lean", "out"], "to": ["grow", "in"]}},
              {{"from": ["grow", "out"], "to": ["kind", "in"]}},
              {{"from": ["kind", "out"], "to": ["spawn", "in"]}}],
            "outputs": [{{"id": "spawn", "pin": "instances", "name": "trees"}},
                        {{"id": "spawn", "pin": "points", "name": "points"}}]}}"#
    ))
    .unwrap()
}

fn batches(cooked: &Cooked) -> Vec<&Batch> {
    cooked.instances("trees").unwrap().collect()
}

#[test]
fn a_world_can_be_shared_between_threads() {
    fn is_shared<T: Send + Sync>(_: &T) -> bool {
        true
    }
    assert!(is_shared(&world([tiles("tiles", 10.0, 10.0)])));
}

#[test]
fn removing_instances_keeps_the_rest_as_they_were() {
    let rows = |batch: &Batch| {
        let places = batch.pose().iter::<[f32; 3]>("P").unwrap();
        let seeds = batch.channels().iter::<u32>("seed").unwrap();
        let rest = batch.transforms().iter().copied().zip(places).zip(seeds);
        Vec::from_iter(batch.ids().unwrap().zip(rest))
    };
    let cooked = engine(1).cook(&woods(40)).unwrap();
    let before = batches(&cooked);
    let ids: Vec<Id> = before[0].ids().unwrap().collect();

    let felled = cooked.without(|id| id == ids[1] || id == ids[4]).unwrap();
    let mut expected = rows(before[0]);
    expected.retain(|row| row.0 != ids[1] && row.0 != ids[4]);
    assert_eq!(rows(batches(&felled)[0]), expected);
    assert!(std::ptr::eq(batches(&felled)[1].transforms(), before[1].transforms()));
    assert_eq!(felled.geometry("points").unwrap().points().len(), 40);

    let cleared = cooked.without(|id| ids.contains(&id)).unwrap();
    assert_eq!(Vec::from_iter(batches(&cleared).into_iter().map(rows)), [rows(before[1])]);
    assert_eq!(cooked.without(|_| false).unwrap().digest(), cooked.digest());
}
