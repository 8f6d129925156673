//! What one wire owes to the inputs that have a reach.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::geometry::{NORMAL, STANDARD_NAMES};
use pcg_kernels::surfaces::QUAD_SIZE;

use super::Need;
use crate::graph::{Kind, Node};
use crate::nodes::{Fusion, QUAD_SPAN, Reach, Sight};
use crate::plan::Task;
use crate::{Category, Param};

#[derive(Clone, Debug)]
pub(super) struct Trail {
    /// How far outside the cell its elements can be.
    pub extent: f64,
    /// The node whose move made that infinite.
    pub mover: Option<Arc<str>>,
    /// The box around them, while that is known and the same in every cell.
    pub shape: Option<[DVec3; 2]>,
    /// The margin that `pressGround` would fit to it.
    pub margin: f64,
    pub values: Values,
    /// The text in the params of the nodes since, any of which may name an attribute that one wrote.
    pub named: Vec<Arc<str>>,
    pub looks: Vec<Look>,
}

/// Where the attributes on a wire come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Values {
    Unknown,
    /// A terrain tile of this spacing.
    Tile(f64),
    /// The input with this place among those that have a reach.
    Input(usize),
}

/// One way in which the elements on a wire depend on an input.
#[derive(Clone, Debug)]
pub(super) struct Look {
    pub input: usize,
    /// They are the part's own, as the reach cut them out.
    pub is_part: bool,
    /// They have moved on some axis, so the arcs that they remember no longer fit.
    pub has_moved: bool,
    /// How far from an element is what it depends on, apart from the search in `need`.
    pub spent: f64,
    /// For all the elements on the wire, or if they are the part's own, for those in the cell.
    pub need: Need,
}

impl Default for Trail {
    fn default() -> Self {
        let (extent, margin) = (f64::INFINITY, f64::INFINITY);
        Self {
            extent,
            mover: None,
            shape: None,
            margin,
            values: Values::Unknown,
            named: Vec::new(),
            looks: Vec::new(),
        }
    }
}

impl Trail {
    /// An input's part, at the node that brings it in.
    pub fn of_part(node: &str, input: usize, reach: f64) -> Self {
        let need = Need {
            node: node.into(),
            distance: 0.0,
            search: None,
            most: f64::INFINITY,
            mover: None,
        };
        let looks = vec![Look { input, is_part: true, has_moved: false, spent: 0.0, need }];
        Self { extent: reach, values: Values::Input(input), looks, ..Self::default() }
    }

    pub fn joined(trails: impl IntoIterator<Item = Self>) -> Self {
        let join = |mut all: Self, other: Self| {
            (all.extent, all.margin) = (all.extent.max(other.extent), all.margin.max(other.margin));
            all.mover = all.mover.or_else(|| other.mover.clone());
            all.shape = all.shape.zip(other.shape).map(|([a, b], [c, d])| [a.min(c), b.max(d)]);
            all.values = if all.values == other.values { all.values } else { Values::Unknown };
            all.name(other.named.iter().map(|name| &**name));
            all.having_read(other)
        };
        trails.into_iter().reduce(join).unwrap_or_default()
    }

    /// Chains that part and meet again bring the same looks, of which the worst stands.
    pub fn having_read(mut self, other: Self) -> Self {
        for look in other.looks {
            let key =
                |it: &Look| (it.input, it.is_part, it.need.search.is_some(), it.need.node.clone());
            let Some(own) = self.looks.iter_mut().find(|own| key(own) == key(&look)) else {
                self.looks.push(look);
                continue;
            };
            own.has_moved |= look.has_moved;
            own.spent = own.spent.max(look.spent);
            own.need.distance = own.need.distance.max(look.need.distance);
            own.need.most = own.need.most.max(look.need.most);
        }
        self
    }

    /// Notes what a node does to what is known of its elements' attributes and faces.
    pub fn pass(&mut self, task: &Task, reach: Reach) {
        let (node, fusion) = (&*task.node, task.pointwise().map(|node| node.fusion()));
        let keeps = [Category::Attribute, Category::Filter, Category::PointOp, Category::Io];
        let keeps = keeps.into_iter().any(|category| is(node, category));
        match (reach.parts.quad_size, fusion) {
            (Some(spacing), _) => {
                (self.values, self.margin) = (Values::Tile(spacing), QUAD_SPAN * spacing)
            }
            (_, Some(Fusion::Source | Fusion::FilteredSource)) => self.margin = 0.0,
            _ if reach.parts.edits.is_some() => self.values = Values::Unknown,
            _ if !keeps || matches!(reach.sight, Sight::Whole(None)) => {
                (self.values, self.margin) = (Values::Unknown, f64::INFINITY);
            }
            _ if is(node, Category::Filter) => {}
            _ => {
                let texts = node.values.iter().flat_map(|value| match value {
                    Param::Text(text) => std::slice::from_ref(text),
                    Param::Texts(texts) => texts,
                    _ => &[],
                });
                self.name(texts.map(String::as_str));
            }
        }
    }

    fn name<'a>(&mut self, texts: impl Iterator<Item = &'a str>) {
        for text in texts.filter(|text| !text.is_empty()) {
            if !self.named.iter().any(|known| **known == *text) {
                self.named.push(text.into());
            }
        }
    }

    pub fn values_of(&self, attribute: &str) -> Values {
        // A copy's name may have a prefix.
        let may_be_written = STANDARD_NAMES.contains(&attribute)
            || attribute == NORMAL
            || self.named.iter().any(|name| attribute.ends_with(&**name));
        match self.values {
            _ if may_be_written => Values::Unknown,
            Values::Tile(_) if attribute != QUAD_SIZE => Values::Unknown,
            values => values,
        }
    }

    /// The looks of the inputs whose own elements it holds.
    pub fn parts(&self) -> impl Iterator<Item = &Look> {
        self.looks.iter().filter(|look| look.is_part)
    }

    pub fn spend(&mut self, distance: f64) {
        self.looks.iter_mut().for_each(|look| look.spent += distance);
    }

    /// Only the elements up to `ring` outside the cell count from here on.
    pub fn clip(&mut self, node: &str, ring: f64) {
        (self.extent, self.mover) = (self.extent.min(ring), None);
        self.looks.iter_mut().for_each(|look| look.narrow(node, ring));
    }
}

impl Look {
    pub fn narrow(&mut self, node: &str, ring: f64) {
        let (need, distance) = (&mut self.need, ring + self.spent);
        if !std::mem::take(&mut self.is_part) {
            need.distance = need.distance.min(distance);
            return;
        }
        if need.distance == 0.0 && need.search.is_none() {
            need.node = node.into();
        }
        need.distance = distance;
    }
}

pub(super) fn is(node: &Node, category: Category) -> bool {
    matches!(&node.kind, Kind::Standard(it) if it.category == category)
}
