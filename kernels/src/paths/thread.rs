//! Threading polylines through points.

use super::Blocks;
use crate::geometry::{Column, Topology};
use crate::groups::Groups;
use crate::{Exec, Result, ensure};

impl Blocks {
    /// A polyline through each block, by `point(element)`. A closed one repeats its first point.
    pub fn polylines(
        &self,
        exec: &Exec,
        is_closed: impl Fn(usize) -> bool + Sync,
        point: impl Fn(usize) -> u32 + Sync,
    ) -> Result<Topology> {
        let count = |block| (self.range(block).len() + usize::from(is_closed(block))) as u32;
        let size = |block| Ok(count(block).into());
        let vertices = Blocks::new(exec, self.len(), size_of::<u32>(), "vertices", size)?;
        let [vertex_points] = vertices.fill(exec, |block| {
            let (elements, point) = (self.range(block), &point);
            move |rank| [point(elements.start + if rank < elements.len() { rank } else { 0 })]
        })?;
        Topology::packed(exec, vertex_points, exec.collect(self.len(), count)?)
    }
}

/// How points become polylines.
#[derive(Clone, Copy, Debug)]
pub struct Threading<'a> {
    /// One value for each polyline, which ascends from one to the next.
    pub group: Option<&'a Column>,
    /// What ascends along a polyline. Ties go to the lower point.
    pub order: Option<&'a Column>,
    /// Whether each returns to its first point.
    pub closed: bool,
    /// Whether a group with too few points is left out, and not refused.
    pub skip_short: bool,
}

impl Threading<'_> {
    /// The polylines through `len` points.
    pub fn thread(self, exec: &Exec, len: usize) -> Result<Topology> {
        let groups = Groups::ordered(exec, len, self.group, self.order)?;
        let (fewest, kind) = if self.closed { (3, "a closed") } else { (2, "an open") };
        let is_short = |group| groups.members(group).len() < fewest;
        let Some(short) = (0..groups.len()).find(|&group| is_short(group)) else {
            let members = groups.all_members();
            return groups.blocks().polylines(exec, |_| self.closed, |place| members[place]);
        };
        let members = groups.members(short);
        let value = |column: &Column| {
            let (name, point) = (column.name(), members[0] as usize);
            match column.strings() {
                Some(_) => format!("the group where {name:?} is {:?}", column.text(point, 0)),
                None => format!("the group where {name:?} is {}", column.numbers(0).get(point)),
            }
        };
        ensure!(
            self.skip_short,
            "{kind} path needs {fewest} or more points, but {} has {}; set \"shortGroups\" to \
             \"skip\" to leave it out",
            self.group.map_or_else(|| "the input".to_owned(), value),
            members.len()
        );
        let kept = exec.select(groups.len(), |group| !is_short(group))?;
        let members = |line: usize| groups.members(kept[line] as usize);
        let size = |line| Ok(members(line).len() as f64);
        let walks = Blocks::new(exec, kept.len(), size_of::<u32>(), "vertices", size)?;
        let points = walks.collect(exec, |line, step| members(line)[step])?;
        let points = &*points;
        walks.polylines(exec, |_| self.closed, |place| points[place])
    }
}
