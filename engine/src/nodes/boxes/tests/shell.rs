use super::*;

const ROOM: Corners = [[0.0; 3], [10.0, 4.0, 6.0]];

fn room() -> Trial {
    on("shellSplit", boxes(&[ROOM]))
}

#[test]
fn walls_stand_on_the_floor_and_say_which_way_they_face() {
    let cut = room().param("interiorLabel", "room").geometry();
    let (corners, seeds) = (corners(&cut), values::<u32>(&cut, "seed"));
    assert_eq!((corners[1], seeds[1]), ([[0.0, 1.0, 0.0], [10.0, 3.0, 1.0]], 706565654));
    assert_eq!((corners[4], seeds[4]), ([[9.0, 1.0, 1.0], [10.0, 3.0, 5.0]], 1720558409));
    assert_eq!(texts(&cut, "piece"), ["floor", "wall", "wall", "wall", "wall", "ceiling", "room"]);
    assert_eq!(values::<i32>(&cut, "face"), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(values::<i32>(&cut, "outAxis"), [1, 2, 2, 0, 0, 1, 2]);
    let way = |name: &str| {
        let [axes, signs] = ["Axis", "Sign"].map(|it| values::<i32>(&cut, &format!("{name}{it}")));
        axes.into_iter().zip(signs).map(|(axis, sign)| Vec3::AXES[axis as usize] * sign as f32)
    };
    let outward = [-Vec3::Y, -Vec3::Z, Vec3::Z, -Vec3::X, Vec3::X, Vec3::Y, Vec3::ZERO];
    assert_eq!(values::<Vec3>(&cut, "outward"), outward);
    let crossed: Vec<_> = way("along").zip(way("up")).map(|(along, up)| along.cross(up)).collect();
    assert_eq!(crossed[..6], outward[..6]);
}

#[test]
fn a_side_keeps_its_seed_in_any_order_and_takes_its_room_without_a_label() {
    let trial = room().param("faces", ["east", "floor"]).param("labels", ["side", ""]);
    let cut = trial.param("thickness", [2.0, 0.5]).geometry();
    assert_eq!(corners(&cut), [[[8.0, 0.5, 0.0], [10.0, 4.0, 6.0]]]);
    assert_eq!(values::<u32>(&cut, "seed"), [1720558409]);
}

#[test]
fn sides_that_overlap_are_refused_clipped_or_scaled() {
    let trial = room().param("faces", ["floor", "ceiling"]).param("labels", ["a", "b"]);
    let trial = trial.param("thickness", [6, 2]).param("interiorLabel", "c");
    assert_refuses(trial.clone(), "faces 6 and 2 thick overlap in the box of point 0");
    assert_eq!(spans(&trial.clone().param("fit", "clip").geometry(), 1), [[0.0, 4.0]]);
    assert_eq!(spans(&trial.param("fit", "scale").geometry(), 1), [[0.0, 3.0], [3.0, 4.0]]);
}

#[test]
fn sides_and_interior_tile_their_box() {
    let wholes = Random(2).boxes(5000, 0.01, 6.0);
    for (fit, thickness) in [("clip", "fraction()"), ("scale", "vec(1, 0, 2, fraction(), -1, 0.3)")]
    {
        let trial = Trial::of("shellSplit").param("interiorLabel", "room").param("fit", fit);
        assert_each_is_tiled(trial.field("thickness", thickness), &wholes);
    }
}

#[test]
fn bad_lists_are_refused() {
    assert_refuses(room().param("faces", ["top"]), "has \"top\", but the faces are");
    assert_refuses(room().param("faces", ["east", "east"]), "\"east\" twice");
    assert_refuses(room().param("faces", ["east"]), "has 6 entries, but there are 1 faces");
    assert_refuses(room().param("thickness", [1, 2]), "has 2 numbers, but there are 6 faces");
}
