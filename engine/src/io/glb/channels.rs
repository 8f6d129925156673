//! Attributes that glTF has no name for, on instances or on vertices.

use pcg_kernels::geometry::{Column, Type};

use super::document::{Document, Floats, Target};
use super::meshopt::Step;
use crate::Result;
use crate::io::names::identifier;

/// Past this, not every integer is an f32.
const EXACT_INTEGERS: f64 = (1 << 24) as f64;

impl Document {
    /// The name and accessor of each attribute that holds a column's `members`.
    ///
    /// glTF attributes have at most four components, and no 32-bit integers. Integers that floats
    /// would round are also given exactly, as `_HI` × 65536 + `_LO`.
    pub fn channel(
        &mut self,
        channel: &Column,
        members: impl ExactSizeIterator<Item = usize> + Clone,
        target: Option<Target>,
    ) -> Result<Vec<(String, usize)>> {
        type View = (&'static str, fn(f64) -> f64);
        const VIEWS: [View; 3] = [
            ("", |whole| whole),
            ("_HI", |whole| whole.div_euclid(65536.0)),
            ("_LO", |whole| whole.rem_euclid(65536.0)),
        ];
        if let Some(ids) = channel.ids() {
            return Ok(vec![("_ID".to_owned(), self.ids(members.map(|it| ids.get(it)), target)?)]);
        }
        let components: Vec<_> = (0..channel.width()).map(|it| channel.numbers(it)).collect();
        let is_large = |it| components.iter().any(|all| all.get(it).abs() > EXACT_INTEGERS);
        let is_rounded = channel.ty() != Type::F32 && members.clone().any(is_large);
        let (what, is_color) = (channel.name(), channel.name() == "color");
        let name = identifier(what).to_ascii_uppercase();

        let mut accessors = Vec::new();
        for (place, group) in components.chunks(4).enumerate() {
            let is_numbered = is_color || channel.width() > 4;
            let number = if is_numbered { format!("_{place}") } else { String::new() };
            for (suffix, view) in &VIEWS[..if is_rounded { 3 } else { 1 }] {
                let fill = |floats: &mut [f32]| {
                    for (slots, member) in floats.chunks_exact_mut(group.len()).zip(members.clone())
                    {
                        for (slot, component) in slots.iter_mut().zip(group) {
                            *slot = view(component.get(member)) as f32;
                        }
                    }
                };
                let (count, width, step) =
                    (members.len(), group.len(), is_color.then_some(Step::COLOR));
                let accessor =
                    self.floats(Floats { what, count, width, target, step }, None, fill)?;
                accessors.push((format!("_{name}{number}{suffix}"), accessor));
            }
        }
        Ok(accessors)
    }
}
