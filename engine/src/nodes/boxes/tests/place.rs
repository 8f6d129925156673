//! `placeBox` and `offsetBox`, which share frames and snapping.

use pcg_kernels::boxes::{Face, ulp};
use pcg_kernels::math::{max, min, round};

use super::*;

const WALL: Corners = [[0.0; 3], [10.0, 4.0, 1.0]];

/// The boxes as these faces, with the attributes that `shellSplit` would give them.
fn as_faces(corners: &[Corners], faces: &[Face]) -> GeometryBuilder {
    let axes = || faces.iter().map(|face| face.axes());
    boxes(corners)
        .attribute(Domain::Point, "alongAxis", axes().map(|axes| axes.along as i32))
        .attribute(Domain::Point, "alongSign", axes().map(|axes| axes.along_sign))
        .attribute(Domain::Point, "outward", axes().map(|axes| axes.outward()))
}

fn place() -> Trial {
    on("placeBox", as_faces(&[WALL], &[Face::South]))
}

fn offset() -> Trial {
    on("offsetBox", as_faces(&[WALL], &[Face::South]))
}

fn span_on_x(trial: Trial) -> [f32; 2] {
    spans(&trial.geometry(), 0)[0]
}

#[test]
fn a_door_is_placed_from_the_left_of_its_wall() {
    let door = place().param("frame", "face").param("size", [2.0, 3.0, 0.25]);
    let door = door.param("anchor", [0, 0, 1]).param("offset", [1, 0, 0]).geometry();
    assert_eq!(corners(&door), [[[7.0, 0.0, 0.0], [9.0, 3.0, 0.25]]]);
    assert_eq!(values::<u32>(&door, "seed"), [5]);
}

#[test]
fn an_overhang_is_refused_kept_slid_in_or_cut_off() {
    let fitted =
        |fit| place().param("size", [4, 1, 1]).param("offset", [5, 0, 0]).param("fit", fit);
    assert_refuses(
        fitted("error"),
        "point 0 runs from 8 to 12 on x, outside the old one, from 0 to",
    );
    assert_eq!(span_on_x(fitted("allow")), [8.0, 12.0]);
    assert_eq!(span_on_x(fitted("clamp")), [6.0, 10.0]);
    assert_eq!(span_on_x(fitted("clip")), [8.0, 10.0]);
    assert_eq!(span_on_x(fitted("clamp").param("size", [11, 1, 1])), [0.0, 10.0]);
    assert_eq!(span_on_x(fitted("clamp").param("offset", [-5, 0, 0])), [0.0, 4.0]);
}

#[test]
fn a_label_goes_to_the_picked_boxes_and_the_rest_are_not_checked() {
    let input =
        boxes(&[WALL, [[1.0; 3], [0.0; 3]]]).text_attribute(Domain::Point, "part", ["a", "b"]);
    let trial = on("placeBox", input).param("labelAttr", "part").param("label", "door");
    assert_refuses(trial.clone(), "the box of point 1 runs from 1 to 0 on x");
    let placed = trial.clone().field("where", "1 - index()").geometry();
    assert_eq!(texts(&placed, "part"), ["door", "b"]);
    assert_eq!(corners(&placed)[1], [[1.0; 3], [0.0; 3]]);
    let fresh = trial.field("where", "1 - index()").param("labelAttr", "new").geometry();
    assert_eq!(texts(&fresh, "new"), ["door", ""]);
}

#[test]
fn faces_that_cross_are_refused_stopped_or_left() {
    let crossed = offset().param("marginMin", [-9, 0, 0]).param("marginMax", [-3, 0, 0]);
    assert_refuses(crossed.clone(), "the faces of point 0 cross on x, ending at 9 and 7");
    assert_eq!(span_on_x(crossed.clone().param("fit", "scale")), [7.5; 2]);
    assert_eq!(span_on_x(crossed.param("fit", "allow")), [9.0, 7.0]);
    let meeting = offset().param("marginMin", [-9.7, 0.0, 0.0]);
    let [low, high] = span_on_x(meeting.param("marginMax", [-0.3000009, 0.0, 0.0]));
    assert_eq!(low, high);
    let snapped = offset().param("margin", [1; 3]).param("snap", [8, 0, 0]).param("snapTo", "size");
    assert_eq!(span_on_x(snapped.param("snapMode", "out")), [-3.0, 13.0]);
    assert_refuses(offset().param("margin", [1e39; 3]), "beyond the range of f32");
}

#[test]
fn a_face_frame_needs_a_face() {
    let face = |input| on("offsetBox", input).param("frame", "face");
    assert_refuses(face(boxes(&[])), "reads param \"alongAxisAttr\"");
    let two = || as_faces(&[WALL; 2], &[Face::East, Face::Interior]);
    assert_refuses(face(two()), "point 1 is no face: its outward direction is (0, 0, 0)");
    face(two()).field("where", "1 - index()").geometry();
    assert_refuses(face(two().attribute(Domain::Point, "alongAxis", [0.5_f32; 2])), "axis is 0.5");
    assert_refuses(face(two().attribute(Domain::Point, "alongSign", [0; 2])), "along sign 0");
    assert_refuses(face(two().attribute(Domain::Point, "outward", [Vec3::Z; 2])), "point 0 is no");
    assert_refuses(place().param("units", ["self"]), "has \"self\", but");
    assert_refuses(place().param("offsetUnits", ["self"; 2]), "has 2 entries");
}

#[test]
fn former_spellings_get_a_hint() {
    let refusal = |type_name, param| {
        let mut graph = crate::Graph::new(1);
        graph.add_node("node", type_name).unwrap();
        graph.set(&format!("node.{param}"), "world").unwrap_err().to_string()
    };
    assert!(refusal("placeBox", "frame").contains("now spelled \"box\""));
    assert!(refusal("transformBox", "pivotIn").contains("now spelled \"origin\""));
    assert!(refusal("boxContact", "queryFrame").contains("was removed"));
}

/// One case of the two nodes' shared params, in plain arithmetic.
struct Snap {
    step: f64,
    to: &'static str,
    mode: &'static str,
}

impl Snap {
    fn apply(&self, low: f64, high: f64) -> [f64; 2] {
        let (step, tolerance) = (self.step, 2.0 * ulp(max(low.abs(), high.abs())));
        let steps = |x: f64, slack: f64, is_high: bool| match (self.mode, is_high) {
            _ if (x - round(x / step) * step).abs() <= min(slack, step / 4.0) => round(x / step),
            ("round", _) => round(x / step),
            ("floor", _) | ("out", false) | ("in", true) => (x / step).floor(),
            _ => (x / step).ceil(),
        };
        let half = 0.5 * steps(high - low, tolerance, true) * step;
        match self.to {
            "lattice" => {
                [(low, false), (high, true)].map(|(x, h)| steps(x, 2.0 * ulp(x), h) * step)
            }
            _ if high < low => [low, high],
            _ => [0.5 * (low + high) - half, 0.5 * (low + high) + half],
        }
    }

    fn placed(
        &self,
        [least, most]: [f64; 2],
        sign: i32,
        [size, anchor, offset]: [f64; 3],
    ) -> [f64; 2] {
        let (room, tolerance) = (most - least, 2.0 * ulp(max(least.abs(), most.abs())));
        let size = max(0.0, size * room);
        let start = if sign > 0 { least } else { -most } + anchor * (room - size) + offset * size;
        let [low, high] = if sign > 0 { [start, start + size] } else { [-(start + size), -start] };
        if self.step > 0.0 {
            let new = self.apply(low, high);
            return if new[1] < new[0] { [0.5 * (low + high); 2] } else { new };
        }
        let reach = if high > low { min(tolerance, (high - low) / 4.0) } else { tolerance };
        [low, high].map(|x| {
            let nearer = if (x - least).abs() <= (x - most).abs() { least } else { most };
            if (x - nearer).abs() <= reach { nearer } else { x }
        })
    }

    fn offset(&self, [least, most]: [f64; 2], sign: i32, [both, start, end]: [f64; 3]) -> [f64; 2] {
        let [below, above] = if sign > 0 { [start, end] } else { [end, start] }.map(|it| both + it);
        let (low, high) = (least - below, most + above);
        let [low, high] = if self.step > 0.0 { self.apply(low, high) } else { [low, high] };
        let (risen, fallen) = (max(0.0, low - least), max(0.0, most - high));
        let met = low - ((low - high) * risen) / (risen + fallen);
        if low as f32 > high as f32 { [met + 0.0; 2] } else { [low + 0.0, high + 0.0] }
    }
}

#[test]
fn every_face_and_way_of_snapping_gives_the_bits_of_plain_arithmetic() {
    let mut random = Random(4);
    let tenths = |x: f32| (x * 10.0).round() / 10.0;
    for round in 0..80 {
        let wholes = random.boxes(60, 0.0, 5.0).into_iter().map(|it| it.map(|it| it.map(tenths)));
        let wholes: Vec<Corners> = wholes.collect();
        let faces: Vec<_> = wholes.iter().map(|_| random.pick(&Face::SIDES)).collect();
        let mut amount =
            || Vec3::from([(); 3].map(|()| random.pick(&[0.0, 1.0, 0.5, -0.3, -2.0, 1.1])));
        let amounts = [(); 3].map(|()| wholes.iter().map(|_| amount()).collect::<Vec<_>>());
        let snap = Snap {
            step: random.pick(&[0.0, 0.1, 0.7, 2.0]),
            to: random.pick(&["lattice", "size"]),
            mode: random.pick(&["round", "floor", "ceil", "out", "in"]),
        };
        let (places, by_face) = (round % 2 == 0, round % 8 > 1);
        let params = if places {
            ["size", "anchor", "offset"]
        } else {
            ["margin", "marginMin", "marginMax"]
        };
        let input = (0..3).fold(as_faces(&wholes, &faces), |input, k| {
            input.attribute(Domain::Point, params[k], amounts[k].clone())
        });
        let trial = match places {
            true => {
                on("placeBox", input).param("units", ["relative"]).param("offsetUnits", ["self"])
            }
            false => on("offsetBox", input),
        };
        let trial =
            params.iter().fold(trial, |it, name| it.field(name, &format!("attribute({name:?})")));
        let trial = trial
            .param("fit", if places { "allow" } else { "scale" })
            .param("frame", if by_face { "face" } else { "box" })
            .param("snap", [snap.step; 3])
            .param("snapTo", snap.to)
            .param("snapMode", snap.mode);
        for (point, found) in corners(&trial.geometry()).into_iter().enumerate() {
            let axes = if by_face { faces[point] } else { Face::North }.axes();
            let ways =
                [(axes.along, axes.along_sign), (axes.up, axes.up_sign), (axes.out, axes.out_sign)];
            for (component, (axis, sign)) in ways.into_iter().enumerate() {
                let old = wholes[point].map(|corner| f64::from(corner[axis]));
                let amounts = amounts.each_ref().map(|all| f64::from(all[point][component]));
                let new = if places {
                    snap.placed(old, sign, amounts)
                } else {
                    snap.offset(old, sign, amounts)
                };
                let found = found.map(|corner| corner[axis].to_bits());
                assert_eq!(
                    found,
                    new.map(|x| (x as f32).to_bits()),
                    "round {round}, point {point}"
                );
            }
        }
    }
}
