//! Lookups in pipelines, against their kernels.

use glam::Vec3;
use pcg_kernels::hash::combine;
use serde_json::{Value as Json, json};

use super::{chain, field};
use crate::nodes::trial::rounds;
use crate::{Cooked, Domain, Engine, Geometry, GeometryBuilder, Graph, Image, Param};

struct Dice(u32);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = combine(&[self.0, 1]);
        self.0 as usize % bound
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())].clone()
    }

    /// Often on a lattice, so that points meet edges, corners and ties.
    fn place(&mut self) -> Vec3 {
        let step = self.pick(&[4.0, 0.37]);
        Vec3::from([(); 3].map(|()| self.below((64.0 / step) as usize) as f32 * step))
            * Vec3::new(1.0, 0.1, 1.0)
    }

    fn limit(&mut self) -> Json {
        self.pick(&[json!(0), json!(4), json!(9.5), field("1 + randomField() * 12")])
    }

    /// Some runs of so many corners, with a number and a text on their points and their primitives.
    fn source(
        &mut self,
        corners: usize,
        join: fn(GeometryBuilder, Vec<Vec<u32>>) -> GeometryBuilder,
    ) -> Geometry {
        let runs = 1 + self.below(7);
        let points = Vec::from_iter((0..runs * corners).map(|_| self.place()));
        let widths = Vec::from_iter(points.iter().map(|it| 1.0 + it.y));
        let numbers = Vec::from_iter((0..points.len() as u32).map(|it| it * 3));
        let lists = (0..runs)
            .map(|run| Vec::from_iter((run * corners..(run + 1) * corners).map(|it| it as u32)));
        let kinds = (0..runs).map(|run| ["lake", "pad", "green"][run % 3]);
        let builder = Geometry::builder(points)
            .attribute(Domain::Point, "width", widths)
            .attribute(Domain::Point, "number", numbers);
        join(builder, lists.collect())
            .text_attribute(Domain::Primitive, "kind", kinds)
            .build()
            .unwrap()
    }

    fn lines(&mut self) -> Geometry {
        self.source(6, |builder, runs| builder.polylines(runs))
    }

    fn faces(&mut self, corners: usize) -> Geometry {
        self.source(corners, |builder, runs| builder.polygons(runs))
    }

    /// A lookup's type and params, and its source.
    fn lookup(&mut self, kind: usize, data: &mut Self) -> (&'static str, Json, Option<Geometry>) {
        match kind {
            0 => {
                let params = json!({
                    "path": "map", "name": "h", "boundsMin": [8, -3, 60], "boundsMax": [40, 7, 20],
                    "channel": self.pick(&["r", "a", "rgb"]),
                    "setHeight": self.below(2) == 0, "normalAttr": self.pick(&["", "normal", "normal"]),
                    "filter": self.pick(&["bilinear", "bilinear", "nearest"]),
                    "alignment": self.pick(&["corners", "cells"]),
                    "outside": self.pick(&["clamp", "repeat", "mirror", "constant"]), "outsideValue": 0.25,
                });
                ("sampleImage", params, None)
            }
            1 => {
                let (limit, measure) = (self.limit(), self.pick(&["xz", "xyz"]));
                let params = json!({ "maxDistance": limit, "measure": measure, "attributes": ["width", "number", "kind"], "prefix": "path_" });
                ("sampleNearestPath", params, Some(data.lines()))
            }
            2 => {
                let params = json!({ "maxDistance": self.limit(), "nested": self.pick(&["union", "holes"]), "attributes": ["kind"] });
                ("samplePolygon", params, Some(data.faces(5)))
            }
            3 => {
                let params = json!({ "width": self.pick(&[json!(3), field("@width")]), "margin": self.limit(), "shoulder": self.pick(&[0, 6]), "weightAttr": "pressed" });
                let source = if data.below(3) == 0 { data.faces(4) } else { data.lines() };
                ("pressGround", params, Some(source))
            }
            4 => {
                let params = json!({ "maxDistance": self.limit(), "indexAttr": "nearest", "attribute": self.pick(&["width", "P"]), "outAttribute": "density" });
                ("sampleNearestPoint", params, Some(data.lines()))
            }
            _ => {
                let (name, domain) =
                    self.pick(&[("P", "point"), ("number", "point"), ("kind", "primitive")]);
                let params = json!({
                    "mapping": "raycast", "name": name, "attrDomain": domain, "hitAttr": "hit", "maxDistance": self.limit(),
                    "direction": self.pick(&[[0, 1, 0], [1, 3, -1]]),
                });
                ("transferAttribute", params, Some(data.faces(3)))
            }
        }
    }

    fn image(&mut self) -> Image {
        let (width, height) = (self.pick(&[1, 2, 9]), self.pick(&[1, 5, 16]));
        let (kind, samples) =
            (self.below(3), (0..width * height * 3).map(|it| combine(&[self.0, it as u32])));
        match kind {
            0 => Image::from_u8(width, height, samples.map(|it| it as u8).collect()),
            1 => Image::from_u16(width, height, samples.map(|it| it as u16).collect()),
            _ => Image::from_f32(width, height, samples.map(|it| (it % 7) as f32 - 3.0).collect()),
        }
        .unwrap()
    }
}

/// Points, half of them on a lattice, through an image and then each of these kinds of lookup. One
/// seed picks the params, and so the shader, and the other what is looked up.
pub(crate) fn lookups(seeds: [u32; 2], kinds: &[usize]) -> Graph {
    let [mut dice, mut data] = seeds.map(Dice);
    let snapped = field("select(randomField() < 0.5, floor(@P / 2) * 2, @P)");
    let mut nodes = vec![
        json!(["scatter", "pointScatterInWorld", { "density": 0.06, "boundsMin": [-30, 0, -30], "boundsMax": [100, 0, 100] }]),
        json!(["snap", "setAttribute", { "name": "P", "tupleSize": 3, "value": snapped }]),
    ];
    let mut sources = Vec::new();
    for (place, &kind) in [0].iter().chain(kinds).enumerate() {
        let (type_name, params, source) = dice.lookup(kind, &mut data);
        nodes.push(json!([format!("n{place}"), type_name, params]));
        sources.extend(source.map(|it| (format!("n{place}"), it)));
    }
    let mut graph = chain(nodes.into(), &[&format!("n{}.out", kinds.len())]);
    graph.set_image("map", data.image());
    for (node, source) in sources {
        let input = format!("{node}-source");
        graph.add_node(&input, "dataInput").unwrap();
        graph.set(&format!("{input}.items"), Param::Items(vec![source.into()])).unwrap();
        graph.connect((&input, "out"), (&node, "source")).unwrap();
    }
    graph
}

/// All that a cook gives, down to the marks on its columns.
pub(crate) fn whole(cooked: crate::Result<Cooked>) -> Result<(Vec<u8>, String), String> {
    cooked.map(|it| (it.to_bytes(), format!("{:?}", it.warnings()))).map_err(|it| it.to_string())
}

#[test]
fn lookups_on_the_tape_give_what_their_kernels_do() {
    let (fused, kernels) = (Engine::new(), Engine::new().unfused());
    for seed in 0..40 * rounds() {
        let graph = lookups([seed, !seed], &[1 + seed as usize % 5, 1 + (seed as usize + 2) % 5]);
        let (found, expected) = (whole(fused.cook(&graph)), whole(kernels.cook(&graph)));
        assert!(expected.is_ok(), "seed {seed}: {expected:?}");
        assert!(found == expected, "seed {seed}");
        assert_eq!(fused.explain(&graph).jobs().iter().filter(|it| it.is_pipeline()).count(), 1);
    }
    assert_eq!([fused.lookup_reruns(), fused.pipeline_reruns()], [0, 0]);
}

#[test]
fn a_point_beyond_all_reason_sends_an_image_to_its_kernel() {
    let (engine, mut graph) = (Engine::new(), lookups([1, 1], &[1]));
    graph.set_text("snap.value", "@P * select(randomField() < 0.01, 1e30, 1)").unwrap();
    assert!(whole(engine.cook(&graph)) == whole(Engine::new().unfused().cook(&graph)));
    assert_eq!([engine.lookup_reruns(), engine.pipeline_reruns()], [1, 0]);
}

#[test]
fn a_pipeline_that_waits_for_a_source_which_fails_still_fails_first() {
    let mut graph = lookups([1, 1], &[1]);
    graph.set("n1-source.items", Param::Items(Vec::new())).unwrap();
    graph.set("n1-source.path", "missing.csv").unwrap();
    assert!(Engine::new().cook(&graph).unwrap_err().to_string().contains("n1-source"));
    graph.set_text("snap.value", "@missing").unwrap();
    let [found, expected] =
        [Engine::new(), Engine::new().unfused()].map(|it| whole(it.cook(&graph)));
    assert!(found.as_ref().is_err_and(|it| it.contains("snap")), "{found:?}");
    assert_eq!(found, expected);
}
