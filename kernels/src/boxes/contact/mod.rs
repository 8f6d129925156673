//! Which boxes of two clouds meet, and where.
//!
//! An `index` offers the targets near each query, and `meeting` decides. One `search` counts what
//! each query meets, and a second lists the `pairs` once the limits have admitted them.

mod body;
mod exclusion;
mod index;
mod meeting;
mod pairs;
mod search;

use std::sync::OnceLock;

use glam::Vec3;

use self::body::Stored;
use self::exclusion::Exclusion;
use self::index::Index;
use self::search::{Met, Search};
use crate::geometry::{Attributes, Column, Numbers, Type, Vectors};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::spatial::coherent_order;
use crate::spatial::effort::Searches;
use crate::{Exec, Result};

pub use meeting::ContactMode;
pub use pairs::PairSlots;

const STEPS: &str = "steps of searching for boxes that meet";

/// A test of each box of one cloud, a query, against the boxes of another, the targets.
#[derive(Clone, Copy, Debug)]
pub struct Contact<'a> {
    /// When two boxes meet.
    pub mode: ContactMode,
    /// How far each query grows on both sides, and further on its low and on its high sides.
    pub margins: [Vectors<'a>; 3],
    /// An attribute whose equal values never meet, or none if it is empty.
    pub exclude_attr: &'a str,
    /// Whether equal indices never meet.
    pub exclude_self: bool,
}

/// How much must be known of what a query meets. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Whether it meets anything.
    Any,
    /// How many targets. Listing pairs needs this.
    Count,
    /// Which one's middle is nearest.
    Nearest,
}

/// What each query meets.
pub struct Contacts<'a> {
    search: Search<'a>,
    /// The queries that may meet anything, with near ones together.
    order: Buffer<u32>,
    met: Buffer<Met>,
}

impl<'a> Contact<'a> {
    /// Tests every query. An input with no points need have no boxes.
    pub fn find(
        self,
        exec: &Exec,
        queries: &'a Attributes,
        targets: &'a Attributes,
        detail: Detail,
    ) -> Result<Contacts<'a>> {
        let (exclusion, len) = (Exclusion::new(exec, &self, queries, targets)?, queries.len());
        let are_apart = !std::ptr::eq(queries, targets);
        let queries = Stored::all(exec, queries, "in")?;
        let targets = are_apart.then(|| Stored::all(exec, targets, "targets")).transpose()?;
        let plain = Index::plain(exec, targets.as_ref().unwrap_or(&queries))?;
        let fitted = OnceLock::new();
        let search = Search { contact: self, detail, queries, targets, exclusion, plain, fitted };

        let centres = exec.planes(len, |point| {
            let centre = search.query(point).map(|query| query.placed.extent.centre.as_vec3());
            centre.map_or(Vec3::NAN, |centre| centre.clamp(Vec3::MIN, Vec3::MAX)).to_array()
        })?;
        let centres = Vectors(centres.each_ref().map(|plane| Numbers::new(Type::F32, plane)));
        let order = coherent_order(exec, centres, len)?;
        let answers = search.answer(exec, &Meter::work(exec, STEPS), &order)?;
        let mut met = exec.filled(len, Met::NOTHING)?;
        let slots = &mut *met;
        order.iter().zip(answers.iter()).for_each(|(&point, &it)| slots[point as usize] = it);
        Ok(Contacts { search, order, met })
    }
}

impl Contacts<'_> {
    /// The columns for whether each query meets a target, how many it meets and the nearest, of those
    /// that have a name.
    pub fn reports(&self, exec: &Exec, [hit, count, nearest]: [&str; 3]) -> Result<Vec<Column>> {
        let met = &*self.met;
        let is_hit: fn(Met) -> u32 = |met| met.count.min(1);
        let reports = [
            (hit, Type::Bool, 0.0, is_hit),
            (count, Type::I32, 0.0, |met| met.count),
            (nearest, Type::I32, -1.0, |met| met.nearest),
        ];
        let named = reports.into_iter().filter(|(name, ..)| !name.is_empty());
        let columns = named.map(|(name, ty, default, word)| {
            let plane = exec.collect(met.len(), |point| word(met[point]))?;
            Ok(Column::new(name, ty, [plane]).with_default(&[default]))
        });
        columns.collect()
    }
}
