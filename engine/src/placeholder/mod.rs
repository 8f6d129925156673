//! The shapes that stand in for assets.

mod solids;

use glam::{Vec3, Vec3A, vec3a};
use pcg_kernels::hash;

use self::solids::{Solid, ball, block, lathe, roughened, warped};
use pcg_scheduler::FloatMode;

const BARK: Vec3A = vec3a(0.13, 0.07, 0.035);
const IRON: Vec3A = vec3a(0.05, 0.055, 0.065);
const TILES: Vec3A = vec3a(0.42, 0.1, 0.05);
const STEM: Vec3A = vec3a(0.1, 0.24, 0.04);
const PLASTER: [f32; 3] = [0.8, 0.72, 0.58];

/// For ids that say nothing of their colour.
const PALETTE: [[f32; 3]; 8] = [
    [0.1, 0.26, 0.52],
    [0.8, 0.33, 0.06],
    [0.62, 0.11, 0.1],
    [0.12, 0.45, 0.42],
    [0.2, 0.4, 0.1],
    [0.8, 0.58, 0.1],
    [0.36, 0.18, 0.45],
    [0.16, 0.18, 0.22],
];

type Shape = fn() -> Parts;

/// The first row with a word of the id in it gives the shape, and perhaps the colour.
const KINDS: &[(&str, Shape, Option<[f32; 3]>)] = &[
    ("pine fir spruce conifer cedar larch", pine, Some([0.035, 0.15, 0.06])),
    ("birch aspen poplar", birch, Some([0.36, 0.45, 0.07])),
    ("maple", tree, Some([0.62, 0.17, 0.03])),
    ("trunk log branch twig", tube, Some([0.17, 0.095, 0.05])),
    ("leaf leave foliage", sphere, Some([0.14, 0.33, 0.05])),
    ("tree oak beech elm willow", tree, Some([0.11, 0.28, 0.05])),
    ("bush shrub hedge", bush, Some([0.19, 0.32, 0.06])),
    ("grass reed fern tuft", grass, Some([0.28, 0.42, 0.08])),
    ("flower blossom", flower, Some([0.85, 0.25, 0.4])),
    ("rock boulder stone pebble", rock, Some([0.3, 0.29, 0.28])),
    ("tower church", tower, Some(PLASTER)),
    ("house hut cottage cabin barn", house, Some(PLASTER)),
    ("lamp lantern", lamp, Some([1.0, 0.8, 0.35])),
    ("post pole pillar column", post, Some([0.3, 0.19, 0.1])),
    ("tube pipe cylinder strut cable", tube, None),
    ("rod bar stick", rod, None),
    ("panel sign board", panel, None),
    ("clamp bolt knob", knob, None),
    ("star crystal gem", star, Some([0.95, 0.68, 0.15])),
    ("sphere ball bead orb", sphere, None),
    ("cone spike marker arrow", cone, None),
];

/// A low-poly shape and a colour for an asset that has no model, chosen by the words of its id.
///
/// Plants, rocks and buildings (`pine`, `tree`, `birch`, `bush`, `grass`, `flower`, `rock`, `house`,
/// `tower`, `lamp`, `post`, `cone` and their like) stand on the origin, with Y up. A `tube` is centred
/// on it, with a radius of 1 and a length of 1 along Y, so that it fits a path segment. A `star`, a
/// `sphere`, a thin `rod` and a `panel` are centred and at most 1 across. Any other id gets a centred unit box.
#[derive(Clone, Debug)]
pub struct Placeholder {
    faces: Vec<Face>,
    color: Vec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub corners: [Vec3A; 3],
    /// The colour of a part, such as a trunk, that keeps its own.
    pub trim: Option<Vec3A>,
}

type Parts = Vec<(Solid, Option<Vec3A>)>;

impl Placeholder {
    /// The placeholder for an id such as `pine`, `oakTree` or `rocks/big_02`.
    pub fn of(asset_id: &str) -> Self {
        let _mode = FloatMode::standard();
        let words = words(asset_id);
        let is_named = |name: &str| {
            words.split(' ').any(|word| matches!(word.strip_prefix(name), Some("" | "s" | "es")))
        };
        let kind = KINDS.iter().find(|(names, ..)| names.split(' ').any(is_named));
        let (shape, color) =
            kind.map_or((cube as Shape, None), |&(_, shape, color)| (shape, color));
        let faces = shape()
            .into_iter()
            .flat_map(|(solid, trim)| solid.into_iter().map(move |corners| Face { corners, trim }));
        let color = color.unwrap_or(PALETTE[hash::string(asset_id) as usize % PALETTE.len()]);
        Self { faces: faces.collect(), color: color.into() }
    }

    /// Its main colour, in linear RGB. An instance's `color` channel takes the place of this.
    pub fn color(&self) -> Vec3 {
        self.color
    }

    /// Each flat triangle's corners, counter-clockwise from outside, and its colour in linear RGB.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = ([Vec3; 3], Vec3)> {
        let color = |face: &Face| face.trim.map_or(self.color, Vec3::from);
        self.faces.iter().map(move |face| (face.corners.map(Vec3::from), color(face)))
    }

    /// The same shape, for a renderer that multiplies its colours by each instance's.
    pub(crate) fn whitened(self) -> Self {
        Self { color: Vec3::ONE, ..self }
    }

    pub(crate) fn faces(&self) -> &[Face] {
        &self.faces
    }

    pub(crate) fn bounds(&self) -> [Vec3A; 2] {
        let corners = self.faces.iter().flat_map(|face| face.corners);
        corners.fold([Vec3A::MAX, Vec3A::MIN], |[min, max], it| [min.min(it), max.max(it)])
    }
}

/// The id in lower case, with a space wherever a word ends.
fn words(id: &str) -> String {
    let (mut words, mut after_lower_case) = (String::new(), false);
    for letter in id.chars() {
        if after_lower_case && letter.is_uppercase() {
            words.push(' ');
        }
        words.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        after_lower_case = letter.is_lowercase();
    }
    words
}

fn moved(solid: Solid, offset: [f32; 3]) -> Solid {
    warped(solid, |corner| corner + Vec3A::from(offset))
}

fn stalk(radius: f32, height: f32) -> Solid {
    lathe(5, &[[radius, 0.0], [radius * 0.7, height]])
}

fn cube() -> Parts {
    vec![(block(&[[1.0, 1.0, -0.5], [1.0, 1.0, 0.5]]), None)]
}

fn pine() -> Parts {
    let tiers = [[0.95, 0.6], [0.4, 1.75], [0.72, 1.65], [0.24, 2.7], [0.48, 2.6], [0.0, 3.8]];
    vec![(lathe(7, &tiers), None), (stalk(0.14, 0.7), Some(BARK))]
}

fn tree() -> Parts {
    let crown = moved(roughened(ball(7, 1.1, 2.1), 0.35), [0.0, 1.0, 0.0]);
    vec![(crown, None), (stalk(0.18, 1.3), Some(BARK))]
}

fn birch() -> Parts {
    let crown = moved(roughened(ball(6, 0.68, 2.3), 0.25), [0.0, 1.1, 0.0]);
    vec![(crown, None), (stalk(0.1, 1.4), Some(vec3a(0.72, 0.7, 0.63)))]
}

fn bush() -> Parts {
    let small = moved(roughened(ball(5, 0.36, 0.55), 0.12), [0.38, 0.0, 0.2]);
    vec![(roughened(ball(6, 0.52, 0.85), 0.18), None), (small, None)]
}

fn grass() -> Parts {
    let blade = |[x, z, height]: [f32; 3]| {
        let lean = move |corner: Vec3A| corner + vec3a(x, 0.0, z) * (0.25 + corner.y);
        (warped(lathe(3, &[[0.05, 0.0], [0.0, height]]), lean), None)
    };
    [[0.0, 0.0, 0.7], [0.3, 0.1, 0.55], [-0.22, 0.24, 0.5], [-0.08, -0.32, 0.6]].map(blade).into()
}

fn flower() -> Parts {
    let head = lathe(6, &[[0.0, 0.42], [0.17, 0.56], [0.0, 0.6]]);
    vec![(head, None), (stalk(0.025, 0.46), Some(STEM))]
}

fn rock() -> Parts {
    let lump = lathe(6, &[[0.42, 0.0], [0.56, 0.24], [0.38, 0.55], [0.0, 0.68]]);
    vec![(roughened(lump, 0.26), None)]
}

fn house() -> Parts {
    let walls = block(&[[1.0, 1.3, 0.0], [1.0, 1.3, 0.7], [0.0, 1.3, 1.15]]);
    let slope = |side: f32| {
        let slab = block(&[[0.6, 1.46, 0.0], [0.6, 1.46, 0.07]]);
        let tilt = |it: Vec3A| it + vec3a(0.3 * side, 0.88 - 0.9 * side * it.x, 0.0);
        (warped(slab, tilt), Some(TILES))
    };
    let door = moved(block(&[[0.24, 0.04, 0.0], [0.24, 0.04, 0.46]]), [0.0, 0.0, 0.65]);
    let chimney = moved(block(&[[0.16, 0.16, 0.8], [0.16, 0.16, 1.3]]), [0.24, 0.0, -0.3]);
    vec![(walls, None), (chimney, None), slope(1.0), slope(-1.0), (door, Some(BARK))]
}

fn tower() -> Parts {
    let spire = block(&[[1.1, 1.1, 2.2], [0.0, 0.0, 3.3]]);
    vec![(block(&[[0.9, 0.9, 0.0], [0.9, 0.9, 2.2]]), None), (spire, Some(TILES))]
}

fn lamp() -> Parts {
    vec![(moved(ball(6, 0.16, 0.32), [0.0, 1.7, 0.0]), None), (stalk(0.05, 1.75), Some(IRON))]
}

fn post() -> Parts {
    vec![(lathe(6, &[[0.09, 0.0], [0.09, 1.0]]), None)]
}

fn tube() -> Parts {
    vec![(lathe(10, &[[1.0, -0.5], [1.0, 0.5]]), None)]
}

fn rod() -> Parts {
    vec![(lathe(6, &[[0.04, -0.5], [0.04, 0.5]]), None)]
}

fn panel() -> Parts {
    vec![(block(&[[0.6, 0.04, -0.3], [0.6, 0.04, 0.3]]), None)]
}

fn knob() -> Parts {
    vec![(lathe(6, &[[0.12, -0.08], [0.12, 0.08]]), None)]
}

fn star() -> Parts {
    let spike = || lathe(4, &[[0.0, -0.5], [0.16, 0.0], [0.0, 0.5]]);
    let turn = |it: Vec3A| vec3a(it.y, it.z, it.x);
    [spike(), warped(spike(), turn), warped(spike(), |it| turn(turn(it)))]
        .map(|it| (it, None))
        .into()
}

fn sphere() -> Parts {
    vec![(moved(ball(8, 0.5, 1.0), [0.0, -0.5, 0.0]), None)]
}

fn cone() -> Parts {
    vec![(lathe(8, &[[0.35, 0.0], [0.0, 1.0]]), None)]
}
