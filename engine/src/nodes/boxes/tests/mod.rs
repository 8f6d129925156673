//! The attribute values and refusals of the box nodes.

mod contact;
mod mesh;
mod moves;
mod place;
mod shell;
mod split;

use glam::{Quat, Vec3, Vec4};
use pcg_kernels::hash::{combine, unit_f32};

use crate::nodes::trial::Trial;
use crate::{Domain, Element, Geometry, GeometryBuilder};

/// A low and a high corner.
type Corners = [[f32; 3]; 2];

/// Boxes at the origin, with seed 5 and no other attributes.
fn boxes(corners: &[Corners]) -> GeometryBuilder {
    let side = |side: usize| corners.iter().map(move |corners| Vec3::from(corners[side]));
    Geometry::builder(corners.iter().map(|_| Vec3::ZERO))
        .attribute(Domain::Point, "boundsMin", side(0))
        .attribute(Domain::Point, "boundsMax", side(1))
        .attribute(Domain::Point, "seed", corners.iter().map(|_| 5_u32))
}

fn on(type_name: &str, input: GeometryBuilder) -> Trial {
    Trial::of(type_name).input("in", input.build().unwrap())
}

fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

fn texts<'a>(geometry: &'a Geometry, name: &str) -> Vec<&'a str> {
    let attribute = geometry.points().get(name).unwrap();
    (0..attribute.len()).map(|point| attribute.text(point, 0).unwrap()).collect()
}

fn names(geometry: &Geometry) -> Vec<&str> {
    geometry.points().all().map(|attribute| attribute.name()).collect()
}

fn corners(geometry: &Geometry) -> Vec<Corners> {
    let [low, high] = ["boundsMin", "boundsMax"].map(|name| values::<Vec3>(geometry, name));
    low.into_iter().zip(high).map(|(low, high)| [low.into(), high.into()]).collect()
}

/// Each box's faces on one axis.
fn spans(geometry: &Geometry, axis: usize) -> Vec<[f32; 2]> {
    corners(geometry).into_iter().map(|corners| corners.map(|corner| corner[axis])).collect()
}

#[track_caller]
fn assert_refuses(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message}");
}

/// A seeded source of numbers.
struct Random(u32);

impl Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 += 1;
        low + (high - low) * unit_f32(combine(&[self.0]))
    }

    fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        [(); 3].map(|()| self.between(low, high)).into()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize]
    }

    /// Boxes whose sides are from `least` to `most` long.
    fn boxes(&mut self, count: usize, least: f32, most: f32) -> Vec<Corners> {
        let one = |_| {
            let low = self.vector(-10.0, 10.0);
            [low.into(), (low + self.vector(least, most)).into()]
        };
        (0..count).map(one).collect()
    }

    /// Moves, turns, scales and sometimes mirrors each point. Half of the turns are quarter turns.
    fn placed(&mut self, corners: &[Corners]) -> GeometryBuilder {
        let positions: Vec<_> = corners.iter().map(|_| self.vector(-5.0, 5.0)).collect();
        let turn = |_| match self.pick(&[true, false]) {
            true => self.vector(-2.0, 2.0).extend(self.between(-2.0, 2.0)),
            false => Vec4::from(Quat::from_rotation_y(self.pick(&[0.0, 90_f32]).to_radians())),
        };
        let turns: Vec<_> = corners.iter().map(turn).collect();
        let scale = |_| Vec3::from([(); 3].map(|()| self.pick(&[1.0, 1.0, 0.5, -1.0, -1.5])));
        boxes(corners)
            .attribute(Domain::Point, "P", positions)
            .attribute(Domain::Point, "rot", turns)
            .attribute(Domain::Point, "scale", corners.iter().map(scale))
    }
}

/// Checks that `pieces` fill `whole` and do not overlap.
#[track_caller]
fn assert_tiles(pieces: &[Corners], whole: Corners) {
    let volume = |[low, high]: Corners| {
        (Vec3::from(high).as_dvec3() - Vec3::from(low).as_dvec3()).element_product()
    };
    for (place, &[low, high]) in pieces.iter().enumerate() {
        let is_inside =
            |k: usize| whole[0][k] <= low[k] && low[k] < high[k] && high[k] <= whole[1][k];
        assert!((0..3).all(is_inside), "{low:?} to {high:?} in {whole:?}");
        for other in &pieces[..place] {
            assert!((0..3).any(|k| other[1][k] <= low[k] || high[k] <= other[0][k]), "{pieces:?}");
        }
    }
    let filled: f64 = pieces.iter().copied().map(volume).sum();
    assert!((filled / volume(whole) - 1.0).abs() < 1e-12, "{pieces:?} in {whole:?}");
}

/// Cuts numbered copies of the boxes, and checks that each one's pieces tile it.
#[track_caller]
fn assert_each_is_tiled(trial: Trial, wholes: &[Corners]) {
    let numbered = boxes(wholes).attribute(Domain::Point, "parent", 0..wholes.len() as u32);
    let cut = trial.input("in", numbered.build().unwrap()).geometry();
    let (parents, pieces) = (values::<u32>(&cut, "parent"), corners(&cut));
    assert!(parents.is_sorted());
    for (&whole, parent) in wholes.iter().zip(0..) {
        let [start, end] = [parent, parent + 1].map(|it| parents.partition_point(|&p| p < it));
        assert_tiles(&pieces[start..end], whole);
    }
}
