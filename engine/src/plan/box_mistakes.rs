//! Mistakes with boxes that a node's params show: expressions that take a box to be in world space,
//! when it is in its point's own frame, and values that nothing reads.

use std::cell::OnceCell;

use pcg_kernels::boxes::CORNERS;
use rustc_hash::FxHashMap;

use super::{Action, Loop, Plan};
use crate::ceilings::deeper;
use crate::field::Linear;
use crate::graph::Node;
use crate::{Param, Warning};

/// Less of the box than this is rounding.
const LEAST_COEFFICIENT: f64 = 1e-9;

/// For each corner, the axes on which it holds the whole of `P`.
type Held = [[bool; 3]; 2];

impl Plan {
    /// The warnings of its steps, its primitives and its loops' bodies, in visit order. With
    /// `along_chains`, it also finds corners that two nodes write.
    pub fn mistakes(&self, along_chains: bool) -> Vec<Warning> {
        let search = Search { plan: self, scalars: OnceCell::new() };
        let (mut warnings, mut held) = (Vec::new(), Vec::new());
        for (step, task) in self.tasks.iter().enumerate() {
            let mut found = match &task.action {
                Action::Loop(Loop { body: Ok(body), .. }) => deeper(|| body.mistakes(along_chains)),
                Action::Run(_) => Vec::from_iter(search.mistake_in(&task.node)),
                _ => Vec::new(),
            };
            if along_chains {
                found.extend(search.follow_chain(step, &mut held));
            }
            warnings.extend(found.into_iter().map(|warning| self.attribute(step, warning)));
            warnings.extend(self.primitive_mistake(step));
        }
        warnings
    }
}

struct Search<'a> {
    plan: &'a Plan,
    /// For each attribute that a `setAttribute` writes, whether all that do make it a scalar.
    scalars: OnceCell<FxHashMap<&'a str, bool>>,
}

impl Search<'_> {
    fn mistake_in(&self, node: &Node) -> Option<Warning> {
        match node.type_name() {
            "setBounds" => {
                corners_in_world(CORNERS.map(|corner| self.holds_position(node, corner)))
            }
            "setAttribute" if written_vector(node) == Some("P") => {
                position_from_box(self.axes(node, "value"), 0.0)
            }
            "transformPoints" if is_default(node, "rotateEuler") && is_default(node, "scale") => {
                position_from_box(self.axes(node, "translate"), 1.0)
            }
            "placeBox" if is_default(node, "labelAttr") => {
                unread(node, "label", r#"set "labelAttr", which is usually "piece""#)
            }
            "splitBox" if is_default(node, "axis") => {
                unread(node, "axisIndex", r#"set "axis" to "perCell""#)
            }
            _ => None,
        }
    }

    /// Adds what the corners hold after this step to `held`, which has that of each step before it.
    fn follow_chain(&self, step: usize, held: &mut Vec<Held>) -> Option<Warning> {
        let node = &self.plan.tasks[step].node;
        let mut own = match Vec::from_iter(self.plan.layout.steps[step].sources())[..] {
            [source] if node.payload().is_none() && node.type_name() != "setBounds" => held[source],
            _ => Held::default(),
        };
        let corner = CORNERS.iter().position(|&corner| written_vector(node) == Some(corner));
        if let Some(corner) = corner {
            own[corner] = self.holds_position(node, "value");
        }
        held.push(own);
        corner.and_then(|_| corners_in_world(own))
    }

    fn holds_position(&self, node: &Node, param: &str) -> [bool; 3] {
        let axes = self.axes(node, param);
        [0, 1, 2].map(|axis| axes[axis].is_some_and(|it| it.on_position()[axis] == 1.0))
    }

    fn axes(&self, node: &Node, param: &str) -> [Option<Linear>; 3] {
        let field = value(node, param).and_then(Param::field);
        field.map_or([None; 3], |field| field.linear_axes(&|name| self.is_scalar(name)))
    }

    fn is_scalar(&self, attribute: &str) -> bool {
        let scalars = self.scalars.get_or_init(|| {
            let mut scalars = FxHashMap::from_iter([("density", true), ("seed", true)]);
            let nodes = self.plan.tasks.iter().map(|task| &task.node);
            for node in nodes.filter(|node| node.type_name() == "setAttribute") {
                *scalars.entry(text(node, "name")).or_insert(true) &= is_default(node, "tupleSize");
            }
            scalars
        });
        scalars.get(attribute) == Some(&true)
    }
}

fn corners_in_world([low, high]: Held) -> Option<Warning> {
    let axes = axis_names(|axis| low[axis] && high[axis])?;
    Some(Warning::new(
        "box-from-position",
        format!(
            "both corners hold position() on {axes}, but a box is in its point's own frame, so the \
             position counts twice"
        ),
        "leave position() out of the corners, as in [-1, 0, -1] and [1, 2, 1]",
    ))
}

/// `kept` is how much of the old position the node adds to these.
fn position_from_box(axes: [Option<Linear>; 3], kept: f64) -> Option<Warning> {
    let axes = axis_names(|axis| {
        let cancelled = [0, 1, 2].map(|other| if other == axis { -kept } else { 0.0 });
        axes[axis]
            .is_some_and(|it| it.on_position() == cancelled && it.on_box(axis) > LEAST_COEFFICIENT)
    })?;
    Some(Warning::new(
        "position-from-box",
        format!(
            "the new position on {axes} is a place in the box, which is in the point's own frame, so \
             where the point was is lost"
        ),
        "use pivotBox to move a point within its box",
    ))
}

/// The axes that pass a test, if any does.
fn axis_names(test: impl Fn(usize) -> bool) -> Option<String> {
    let names = Vec::from_iter((0..3).filter(|&axis| test(axis)).map(|axis| ["x", "y", "z"][axis]));
    (!names.is_empty()).then(|| names.join(", "))
}

/// The name of the f32 point attribute that a `setAttribute` writes.
fn written_vector(node: &Node) -> Option<&str> {
    let writes = node.type_name() == "setAttribute"
        && is_default(node, "domain")
        && is_default(node, "type");
    writes.then(|| text(node, "name"))
}

fn value<'a>(node: &'a Node, param: &str) -> Option<&'a Param> {
    Some(&node.values[node.param(param).ok()?])
}

fn text<'a>(node: &'a Node, param: &str) -> &'a str {
    if let Some(Param::Text(text)) = value(node, param) { text } else { "" }
}

fn is_default(node: &Node, param: &str) -> bool {
    node.param(param).is_ok_and(|place| node.values[place] == node.schemas()[place].default)
}

/// The warning for a param that is not read, if it was set.
fn unread(node: &Node, param: &str, fix: &str) -> Option<Warning> {
    let cause = || format!("param {param:?} is set, but has no effect");
    (!is_default(node, param)).then(|| Warning::new("unread-param", cause(), fix))
}
