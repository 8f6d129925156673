//! `applyEdits`: a designer's changes to single things.

use glam::DVec3;
use pcg_kernels::crop::set_columns;
use pcg_kernels::edits::{ASSET, DistantMove, Edits, Window};
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry};
use pcg_kernels::{Result, choices};

use crate::Warning;
use crate::error::near_miss;
use crate::nodes::{
    Context, Kernel, Outputs, PartUse, Pin, Reach, Sight, Unbounded, Width, declare, one,
};

/// A graph file cannot hold an infinity, so this much stands for one.
const ENDLESS: f64 = 1e30;

/// A shorter name is one letter from too many words, as `seed` is from `speed`.
const SHORTEST_MISSPELT: usize = 5;

declare! {
    /// Removes, moves, changes and adds things by id, as the rows of a table say. A moved or added
    /// thing is pinned: it is there even if the graph no longer makes it.
    struct ApplyEdits(
        "applyEdits", PointOp, [Pin::IN, Pin::geometry("edits")], [Pin::OUT]
    ) as Kernel {
        /// The low corner of the box that the result is clipped to. In a world, bind it to the cell's
        /// `min` or `haloMin`.
        bounds_min: DVec3 = [-1e30, -1e30, -1e30], or_infinite();
        /// The high corner, which is outside the box.
        bounds_max: DVec3 = [1e30, 1e30, 1e30], or_infinite();
        /// How far a thing can be moved and still keep the attributes of its original. A world needs
        /// that much halo.
        inherit_distance: f64 = 1e30, at_least(0), or_infinite();
        /// The attribute that a column `assetId` sets, unless the points have one of that name.
        asset_attr: String = "species";
        /// Only sets the rows' attributes: nothing is removed, moved, added or clipped. It is for a
        /// second node, after the draws that would overwrite them.
        attributes_only: bool = false;
    }
}

fn or_infinity(number: f64) -> f64 {
    if number.abs() >= ENDLESS { f64::INFINITY.copysign(number) } else { number }
}

impl Kernel for ApplyEdits {
    fn reach(&self) -> Reach {
        let parts = PartUse { edits: Some("edits"), ..PartUse::NONE };
        if self.attributes_only {
            return Reach::whole("edits").on_parts(parts);
        }
        let most = or_infinity(self.inherit_distance);
        let literal = most.is_finite().then_some(most);
        let width = Width { most: [most; 3], literal, unbounded: Unbounded::Default };
        Reach::of(Sight::Near { pin: "in", param: "inheritDistance", width })
            .pinning("edits")
            .on_parts(parts)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        let no_rows = Attributes::new(Domain::Point, 0);
        let rows = cx.optional_geometry("edits")?;
        let table = rows.map_or(&no_rows, Geometry::points);
        let edits = Edits::new(exec, table).map_err(|fault| fault.on_input("edits"))?;
        let edits = edits.also_setting(rows.map(set_columns).unwrap_or_default());
        self.check_spelling(cx, &edits, table, input.points())?;
        if self.attributes_only {
            let mut output = input.clone();
            edits.set_attributes(exec, output.points_mut(), &self.asset_attr)?;
            return one(output);
        }
        let window =
            Window { min: self.bounds_min.map(or_infinity), max: self.bounds_max.map(or_infinity) };
        let within = or_infinity(self.inherit_distance);
        let offsets = Window { min: window.min - exec.origin(), max: window.max - exec.origin() };
        let edited = edits.apply(exec, input.points(), &self.asset_attr, offsets, within)?;
        cx.warn(Warning::tally(edited.unmatched, exec.origin(), window));
        // A distance of 0 says that nothing is meant to be inherited.
        if let Some(DistantMove { row, distance, lost }) = edited.distant.filter(|_| within > 0.0) {
            let (distance, lost) = (distance.ceil(), choices(lost));
            let cause = format!(
                "row {row} moves a thing further than the inheritDistance of {within}, so it loses {lost}"
            );
            let fix = format!(
                "give the row its attributes, or raise inheritDistance to {distance}, which in a world needs that much halo"
            );
            cx.warn(Warning::new("distant-move", cause, fix));
        }
        if let [row, others @ ..] = &edited.unnamed[..] {
            let (name, count) = (&self.asset_attr, others.len());
            let more = if count == 0 { String::new() } else { format!(" (and {count} more)") };
            let cause = format!(
                "row {row}{more} pins a thing that has no {name:?}, so it spawns as the default asset"
            );
            cx.warn(Warning::new("unnamed-asset", cause, format!("give the row its {name:?}")));
        }
        one(Geometry::cloud(edited.points))
    }
}

impl ApplyEdits {
    /// Warns of each column that makes a new attribute, and is nearly the name of one that no column sets.
    fn check_spelling(
        &self,
        cx: &Context,
        edits: &Edits,
        table: &Attributes,
        points: &Attributes,
    ) -> Result<()> {
        let known = points.columns().iter().map(Column::name).chain([&*self.asset_attr, ASSET]);
        let unset =
            known.filter(|name| name.len() >= SHORTEST_MISSPELT && table.get(name).is_none());
        let unset: Vec<_> = unset.map(str::to_owned).collect();
        let is_new =
            |name: &&str| points.get(name).is_none() && ![&*self.asset_attr, ASSET].contains(name);
        for name in edits.columns().map(Column::name).filter(is_new) {
            cx.exec.check()?;
            let Some(meant) = near_miss(name, &unset) else { continue };
            let cause = format!("column {name:?} makes a new attribute (did you mean {meant:?}?)");
            let fix = "rename the column, or make the attribute before this node";
            cx.warn(Warning::new("misspelt-column", cause, fix).about(name));
        }
        Ok(())
    }
}
