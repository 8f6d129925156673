//! What a renderer reads. Nothing here names a glam type, as a host with another one could not.

use crate::nodes::trial::Trial;
use crate::{Batch, Component, Domain, Geometry, GeometryBuilder};

const CORNERS: [[f32; 3]; 4] = [[0.0, 1.0, 0.0], [2.0, 1.0, 0.0], [2.0, 1.0, -3.0], [0.0; 3]];

fn spawned(points: GeometryBuilder, channels: &[&str]) -> Batch {
    let trial = Trial::of("spawnInstances").param("instanceAttrs", channels);
    trial.input("in", points.build().unwrap()).outputs()[0][0].as_instances().unwrap()[0].clone()
}

#[test]
fn a_mesh_is_built_from_slices() {
    let mesh = Geometry::slice_builder(&CORNERS).triangles(&[0, 1, 2, 0, 2, 3]).build().unwrap();
    assert_eq!(Vec::from_iter(mesh.primitives()), [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(Vec::from_iter(mesh.points().iter::<[f32; 3]>("P").unwrap()), CORNERS);
    assert_eq!(mesh.bounds(), Some([[0.0, 0.0, -3.0], [2.0, 1.0, 0.0]]));
    for (indices, fault) in [(&[0, 1, 2, 3][..], "4 indices"), (&[0, 1, 4], "point 4 of 4")] {
        let error = Geometry::slice_builder(&CORNERS).triangles(indices).build().unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}

#[test]
fn a_component_is_the_stored_slice_or_one_value() {
    let points = Geometry::slice_builder(&CORNERS).standard_attributes();
    let batch =
        spawned(points.attribute(Domain::Point, "lit", [true, false, true, true]), &["lit"]);
    let (place, lit) = (batch.pose().get("P").unwrap(), batch.channels().get("lit").unwrap());
    let Ok(Component::Slice(x)) = place.component::<f32>(0) else { panic!() };
    assert_eq!(x, [0.0, 2.0, 2.0, 0.0]);
    assert_eq!(x.as_ptr().cast(), place.column.planes()[0].words().dense().unwrap().as_ptr());
    assert_eq!(batch.pose().get("rot").unwrap().component(3), Ok(Component::Uniform(1.0_f32)));
    assert_eq!(lit.component::<u32>(0), Ok(Component::Slice(&[1, 0, 1, 1])));
    assert!(place.component::<u32>(0).unwrap_err().to_string().contains("not u32"));
    assert!(place.component::<f32>(3).unwrap_err().to_string().contains("no component 3"));
    assert_eq!(batch.transform_arrays()[2][12..], [2.0, 1.0, -3.0, 1.0]);
}

#[test]
fn the_box_around_instances_just_holds_every_corner() {
    let turns = [[0.0, 0.6, 0.0, 0.8], [0.5; 4], [0.0, 0.0, 0.0, 1.0], [0.8, 0.0, -0.6, 0.0_f32]];
    let points = Geometry::slice_builder(&CORNERS).attribute(Domain::Point, "rot", turns);
    let batch = spawned(points.attribute(Domain::Point, "scale", [[1.5, -2.0, 0.3_f32]; 4]), &[]);
    let asset = [[-1.0, 0.0, -0.5], [2.0, 7.0, 0.25]];
    let [min, max] = batch.bounds_around(asset).unwrap();
    for axis in 0..3 {
        let corners = batch.transform_arrays().iter().flat_map(|matrix| {
            let term = move |k: usize, x: f32| f64::from(matrix[4 * k + axis]) * f64::from(x);
            (0..8).map(move |corner: usize| {
                (0..3).fold(term(3, 1.0), |sum, k| sum + term(k, asset[corner >> k & 1][k]))
            })
        });
        let low = corners.clone().fold(f64::MAX, f64::min) - f64::from(min[axis]);
        let high = f64::from(max[axis]) - corners.fold(f64::MIN, f64::max);
        assert!([low, high].iter().all(|gap| (0.0..2e-6).contains(gap)), "{low} {high}");
    }
    assert_eq!(batch.bounds_around([[0.0; 3]; 2]), batch.bounds());
    assert_eq!(batch.bounds_around([[f32::NAN; 3], [1.0; 3]]), None);
}

#[test]
fn bounds_leave_out_what_is_not_finite() {
    let lost = [[f32::NAN, 9.0, 9.0], [f32::INFINITY, 0.0, 0.0], [1.0, 2.0, 3.0]];
    let bounds = |points| Geometry::slice_builder(points).build().unwrap().bounds();
    assert_eq!([bounds(&lost), bounds(&lost[..2]), bounds(&[])], [Some([lost[2]; 2]), None, None]);
}

#[cfg(feature = "io")]
#[test]
fn a_models_vertices_are_plain_numbers() {
    let mesh = Geometry::slice_builder(&CORNERS[..3])
        .triangles(&[0, 1, 2])
        .attribute(Domain::Point, "normal", [[0.0, 1.0, 0.0_f32]; 3])
        .attribute(Domain::Point, "uv", [[0.25, 0.5_f32]; 3])
        .attribute(Domain::Point, "color", [[0.5, 0.0, 1.0, 1.0_f32]; 3]);
    let model = crate::io::Model::from_geometry(&mesh.build().unwrap()).unwrap();
    let part = &model.parts()[0];
    assert_eq!(part.position_arrays(), &CORNERS[..3]);
    assert_eq!(part.normal_arrays(), [[0.0, 1.0, 0.0]; 3]);
    assert_eq!(part.uv_arrays(), [[0.25, 0.5]; 3]);
    assert_eq!(part.color_arrays(), [[0.5, 0.0, 1.0, 1.0]; 3]);
    assert_eq!(part.base_color().to_array(), [1.0; 4]);
}
