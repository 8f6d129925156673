//! The width of a search whose fields read attributes.

use std::sync::Arc;

use super::trail::{Trail, Values};
use crate::graph::{Kind, Node};
use crate::nodes::{Reach, Sight, Width};
use crate::world::Level;
use crate::world::seams::margin::across_borders;
use crate::{Item, Param, ParamType};

/// Next to nothing, where 0 itself would mean no limit.
const LEAST: f64 = 1e-12;

/// A node that searches, and what is known of the attributes that its fields read.
#[derive(Clone, Debug)]
pub(super) struct Search {
    node: Arc<Node>,
    /// By the place of the param and the attribute's name. `None` is for the searched input's own.
    ranges: Vec<(usize, String, Option<[f64; 2]>)>,
    /// The place of a margin, and what 0 stands for there.
    margin: Option<(usize, f64)>,
}

impl Search {
    /// The search into `input`. `read_on` gives the elements that a param is evaluated on.
    pub fn new<'a>(
        node: &Arc<Node>,
        reach: Reach,
        input: Option<usize>,
        read_on: impl Fn(&str) -> &'a Trail,
    ) -> Self {
        let (mut ranges, mut margin) = (Vec::new(), None);
        for (param, (schema, value)) in node.schemas().iter().zip(&node.values).enumerate() {
            let trail = read_on(schema.name());
            if reach.parts.margin == Some(schema.name()) {
                margin = Some((param, trail.margin));
            }
            let field = value.field().filter(|_| schema.ty == ParamType::F32);
            for name in field.iter().flat_map(|field| field.attributes()) {
                let range = match trail.values_of(name) {
                    Values::Input(own) if Some(own) == input => None,
                    Values::Tile(spacing) => Some([LEAST, spacing]),
                    Values::Input(_) | Values::Unknown => continue,
                };
                ranges.push((param, name.to_owned(), range));
            }
        }
        Self { node: Arc::clone(node), ranges, margin }
    }

    pub fn reads_input(&self) -> bool {
        self.ranges.iter().any(|(.., range)| range.is_none())
    }

    /// How far it looks across borders into these items. An attribute that they lack can be anything
    /// if `is_wary`, and is otherwise next to nothing.
    pub fn width(&self, level: &Level, items: &[Item], is_wary: bool) -> f64 {
        let Kind::Standard(node_type) = &self.node.kind else { return f64::INFINITY };
        let of_items = |name: &str| {
            let ranges = items.iter().filter_map(|item| item.range_of(name));
            let range = ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
            range.or((!is_wary).then_some([LEAST; 2]))
        };
        let ends = |param: usize| {
            let range = |name: &str| {
                let known = self.ranges.iter().find(|it| it.0 == param && it.1 == name)?;
                known.2.or_else(|| of_items(name))
            };
            match &self.node.values[param] {
                Param::Field(field) => Some(field.spans_given(&range)[0].ends()),
                Param::Number(number) => Some([*number; 2]),
                _ => None,
            }
        };
        // Either end of a param can be the wider search, since 0 may be without limit.
        let mut values = [self.node.values.clone(), self.node.values.clone()];
        let mut set = |param: usize, ends: [f64; 2]| {
            values.iter_mut().zip(ends).for_each(|(all, end)| all[param] = Param::Number(end));
        };
        for &(param, ..) in &self.ranges {
            ends(param).into_iter().for_each(|ends| set(param, ends));
        }
        if let Some(((param, fitted), [low, high])) =
            self.margin.and_then(|it| Some((it, ends(it.0)?)))
        {
            set(param, [if low > 0.0 { high } else { high.max(fitted).max(LEAST) }; 2]);
        }
        let width = |values: &Vec<Param>| {
            let reach = node_type.operator(values).reach();
            let width = match reach.sight {
                Sight::Near { width, .. } => reach.parts.width.unwrap_or(width),
                _ => Width::UNKNOWN,
            };
            across_borders(level, width.most)
        };
        values.iter().map(width).fold(0.0, f64::max)
    }
}
