//! What a step in cell space is refused for, or warned of.

use glam::DVec3;
use pcg_kernels::geometry::Frame;
use pcg_kernels::{Exec, Result, ensure};

use super::placing;
use crate::data::{Corners, extent};
use crate::field::{NoiseKind, Term};
use crate::plan::{Action, Task};
use crate::{Item, Param, Warning};

/// From this many binades out, an f32 holds a place that many times more coarsely than the grid does.
const FAR: f64 = 16.0;

/// From here on, offsets have steps of over a centimetre.
const COARSE: f64 = 131_072.0;

fn is_far(frame: &Frame, place: DVec3) -> bool {
    frame.on_axes(place).abs().max_element() > FAR * frame.width()
}

/// The params that name the attribute `P`.
pub(super) fn naming_position(task: &Task) -> impl Iterator<Item = &str> {
    let names_attributes = |param: &str| {
        ["name", "names", "attribute", "attributes", "groupBy"].contains(&param)
            || ["Attr", "Attrs", "Attribute", "Name", "Names"].iter().any(|it| param.ends_with(it))
    };
    let is_position = |value: &Param| match value {
        Param::Text(name) => name == "P",
        Param::Texts(names) => names.iter().any(|name| name == "P"),
        _ => false,
    };
    let params = task.node.schemas().iter().map(|schema| schema.name()).zip(&task.node.values);
    let runs = matches!(task.action, Action::Run(_));
    params.filter(move |it| runs && is_position(it.1) && names_attributes(it.0)).map(|it| it.0)
}

/// Refuses a node that would take an offset for a place.
pub(super) fn admit(task: &Task, frame: &Frame) -> Result<()> {
    let placing = placing(task);
    let is_world = frame.origin == DVec3::ZERO;
    ensure!(
        is_world || !placing.needs_world,
        "its type does not say that it works in cell space, where \"P\" holds offsets; build the type \
         with works_in_cell_space, or use it on a level in world space"
    );
    let stray = naming_position(task).find(|param| !placing.naming_position.contains(param));
    if let Some(param) = stray.filter(|_| !is_world) {
        pcg_kernels::refuse!(
            "in cell space, param {param:?} cannot name \"P\", which holds offsets; use a \
             setAttribute to read or write \"P\", and name another attribute here"
        );
    }
    Ok(())
}

/// Refuses a prototype that an f32 cannot hold.
pub(super) fn admit_prototype(pin: &str, frame: &Frame, [low, high]: Corners) -> Result<()> {
    let nearest = DVec3::ZERO.max(low).min(high);
    ensure!(
        !nearest.is_finite() || !is_far(frame, nearest),
        "in cell space, input {pin:?} must be a shape around the world's origin, but is at {nearest}; \
         move it there first"
    );
    Ok(())
}

/// Warns of a place that is rounded to f32, if the step's frames are far enough out for that to show.
pub(super) fn coarseness(task: &Task, frames: [&Frame; 2]) -> Option<Warning> {
    let is_far_after = |shift: DVec3| {
        let place =
            |it: &Frame| DVec3::select(shift.is_finite_mask(), it.centre() + shift, DVec3::ZERO);
        frames.iter().any(|frame| is_far(frame, place(frame)))
    };
    if !is_far_after(DVec3::ZERO) {
        return None;
    }
    let placing = placing(task);
    let is_feature = |term: &Term| match term {
        Term::Noise(noise) => matches!(noise.kind, NoiseKind::WorleyFeature { .. }),
        _ => false,
    };
    let finds_feature =
        |value: &Param| matches!(value, Param::Field(field) if field.all_terms().any(is_feature));
    let (what, fix) = match placing.stores_place.filter(|_| is_far_after(placing.place_shift)) {
        Some(name) => (
            format!("attribute {name:?} holds"),
            "keep places in \"P\", and only differences between them in other attributes",
        ),
        None if task.node.values.iter().any(finds_feature) => (
            "worleyFeature gives".to_owned(),
            "use worleyNoise for the distance to it, or subtract a nearby place from its position",
        ),
        None => return None,
    };
    let cause = format!("{what} a place as f32, which this far out is as coarse as in world space");
    Some(Warning::new("coarse-place", cause, fix))
}

/// Warns of items that lie so far from the origin of a frame that their offsets are coarse.
pub(crate) fn coarse_offsets(
    exec: &Exec,
    frame: &Frame,
    items: &[Item],
    what: impl FnOnce() -> String,
) -> Result<Option<Warning>> {
    let distance = extent(exec, items)?.map(|it| frame.farthest(it) as f32);
    Ok(distance.filter(|&it| f64::from(it) >= COARSE).map(|distance| {
        let cause = format!(
            "{} reaches {distance:.0} from {}, which it is measured from, so its positions move in \
             steps of {}",
            what(),
            frame.origin,
            distance.next_up() - distance
        );
        let fix = r#"put the level's "origin" near it, or work on it in a level that has cells"#;
        Warning::new("coarse-offsets", cause, fix)
    }))
}
