//! Removing instances, and finding them.

use glam::{DMat4, DVec3};

use super::*;
use crate::nodes::trial::rounds;
use crate::world::{Hit, HitShape};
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

const TRUNK: [[f64; 3]; 2] = [[-0.3, 0.0, -0.1], [0.2, 2.0, 0.4]];

fn only_oaks(asset: &str) -> HitShape {
    if asset == "oak" { HitShape::Box(TRUNK[0], TRUNK[1]) } else { HitShape::Nothing }
}

fn wooded(name: &str, size: f64, count: usize) -> LevelBuilder {
    Level::xz(name, woods(count), size)
        .generation_radius(30.0)
        .bind("dots.seed", Bind::cell_seed(1))
        .bind("dots.boundsMin", Bind::min())
        .bind("dots.boundsMax", Bind::max())
}

/// Where a ray enters the trunk, from each of its faces in turn.
fn entry(transform: DMat4, origin: DVec3, direction: DVec3) -> Option<f64> {
    let inverse = transform.inverse();
    let (origin, step) = (inverse.transform_point3(origin), inverse.transform_vector3(direction));
    let [low, high] = TRUNK.map(DVec3::from);
    let faces = [low, high].into_iter().flat_map(|it| ((it - origin) / step).to_array());
    let is_on = |&at: &f64| {
        let place = origin + step * at;
        at >= 0.0 && place.clamp(low, high).distance(place) < 1e-9
    };
    faces.chain([0.0]).filter(is_on).reduce(f64::min)
}

#[test]
fn searches_find_what_trying_every_instance_does() {
    let mut world = world([wooded("woods", 16.0, 70)]);
    world.update(&at(0.0, 0.0)).unwrap();
    let mut all = Vec::new();
    for (_, cooked) in world.cells("woods").unwrap() {
        for batch in batches(&cooked) {
            let trees = batch.ids().unwrap().zip(batch.transforms());
            all.extend(trees.map(|(id, it)| (id, it.as_dmat4(), batch.asset_id() == "oak")));
        }
    }
    let nearest = |a: &(f64, Id), b: &(f64, Id)| a.0.total_cmp(&b.0);
    let mut hits = 0;
    for round in 0..rounds() * 60 {
        let vector = |key, size: [f64; 3]| {
            DVec3::from([0, 1, 2].map(|axis| draw(&[round, key, axis], -1.0, 1.0)))
                * DVec3::from(size)
        };
        let (place, direction) = (vector(0, [35.0, 6.0, 35.0]), vector(1, [3.0, 0.4, 3.0]));
        let reach = draw(&[round], 0.0, 50.0);

        let near = all.iter().map(|it| (it.1.w_axis.truncate().distance(place), it.0));
        let mut near = Vec::from_iter(near.filter(|it| it.0 <= reach / 4.0));
        near.sort_by(nearest);
        let found = world.search().within(place.into(), reach / 4.0).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| (it.distance(), it.id().unwrap()))), near);

        let oaks = all.iter().filter(|it| it.2);
        let oaks = oaks.filter_map(|it| Some((entry(it.1, place, direction.normalize())?, it.0)));
        let first = oaks.filter(|it| it.0 <= reach).min_by(nearest);
        let hit =
            world.search().first_along(place.into(), direction.into(), reach, only_oaks).unwrap();
        assert_eq!(hit.is_some(), first.is_some(), "{round}");
        let Some((hit, (distance, id))) = hit.zip(first) else { continue };
        assert!((hit.distance() - distance).abs() < 1e-6, "{round}");
        assert!(distance == 0.0 || hit.id() == Some(id), "{round}");
        let (_, cooked) = world.cell("woods", hit.cell().unwrap().coord()).unwrap().unwrap();
        let batch = cooked.instances(hit.output()).unwrap().nth(hit.batch()).unwrap();
        let stands = batch.transforms()[hit.index()].w_axis.truncate().as_dvec3();
        assert_eq!((stands.to_array(), hit.asset_id()), (hit.position(), "oak"));
        hits += 1;
    }
    assert!(hits > 4 * rounds(), "{hits}");
}

#[test]
fn what_is_replaced_or_only_handed_down_is_not_found() {
    let plan = wooded("plan", 32.0, 5).bake_outputs(["points"]).generation_radius(90.0);
    let far = wooded("far", 16.0, 5).generation_radius(60.0);
    let mut world = world([plan, far, wooded("near", 8.0, 5).replaces("far")]);
    world.update(&at(0.0, 0.0)).unwrap();
    let place = |it: &Hit| it.cell().map(|cell| (cell.level_index(), cell.coord())).unwrap();
    let cells = |hits: Vec<Hit>| std::collections::BTreeSet::from_iter(hits.iter().map(place));
    let drawn = world.blueprint().cells_to_draw(digests(&world).into_keys());
    let found = cells(world.search().within([0.0; 3], f64::INFINITY).unwrap());
    assert!(found.iter().any(|it| it.0 == 2) && !found.contains(&(1, [0, 0].into())));
    assert!(found.into_iter().eq(drawn.filter(|it| it.0 > 0)));
    let far = world.search_level("far").unwrap().within([0.0; 3], f64::INFINITY).unwrap();
    assert_eq!(far.len(), 5 * world.cells("far").unwrap().len());
}

#[test]
fn a_ray_meets_the_mesh_far_from_the_origin_and_the_first_of_equals() {
    let graph = Graph::from_json(
        r#"{"formatVersion": 1, "seed": 3,
            "nodes": [{"id": "dots", "type": "pointScatterInBounds",
                       "params": {"count": 99, "boundsMin": [1, 0, 0], "boundsMax": [1, 0, 0]}},
                      {"id": "spawn", "type": "spawnInstances"},
                      {"id": "cube", "type": "meshPrimitive", "params": {"shape": "box"}}],
            "connections": [{"from": ["dots", "out"], "to": ["spawn", "in"]}],
            "outputs": [{"id": "spawn", "pin": "instances", "name": "trees"},
                        {"id": "cube", "pin": "out", "name": "asset"}]}"#,
    );
    let mut graph = graph.unwrap();
    let shoot = |graph: &Graph| {
        let cooked = Cooked { origin: DVec3::X * 6e9, ..engine(1).cook(graph).unwrap() };
        let from = [6e9 - 10.25, 0.0, 0.0];
        let hit =
            cooked.search().first_along(from, [1e-300, 0.0, 0.0], 99.0, |_| HitShape::MeshBox);
        hit.unwrap().map(|it| (it.index(), it.distance(), it.position()[0], it.id()))
    };
    assert_eq!(shoot(&graph), None);
    graph.set_asset_output("asset", true).unwrap();
    assert_eq!(shoot(&graph), Some((0, 6.25, 6e9 + 1.0, None)));
}

#[test]
fn a_search_refuses_what_is_no_place_ray_or_box() {
    let cooked = engine(1).cook(&woods(3)).unwrap();
    let ray = |direction, low| {
        cooked.search().first_along([0.0; 3], direction, 1.0, |_| HitShape::Box([low; 3], [1.0; 3]))
    };
    let errors = [
        (cooked.search().within([f64::NAN; 3], 1.0).unwrap_err(), "the place must be finite"),
        (cooked.search().within([0.0; 3], -1.0).unwrap_err(), "the radius must be 0 or more"),
        (ray([0.0; 3], 0.0).unwrap_err(), "the direction must not be zero"),
        (ray([1.0; 3], 2.0).unwrap_err(), "the box of asset"),
    ];
    for (error, start) in errors {
        assert!(error.to_string().starts_with(start), "{error}");
    }
}
