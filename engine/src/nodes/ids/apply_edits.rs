//! `applyEdits`: a designer's changes to single things.

use std::sync::LazyLock;

use glam::DVec3;
use pcg_kernels::crop::set_columns;
use pcg_kernels::edits::{ASSET, DistantMove, Edits, Window};
use pcg_kernels::geometry::ids::ID;
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Shape};
use pcg_kernels::tape::{Results, Tally};
use pcg_kernels::{Result, choices};

use crate::Warning;
use crate::error::near_miss;
use crate::lower::Cloud;
use crate::nodes::{
    Context, Kernel, LooksUp, Lowered, Outputs, PartUse, Pin, PointTopology, Reach, Sequel, Sight,
    Unbounded, Width, declare, one,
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

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        (!self.attributes_only).then_some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        let edits = self.edits(cx, input.points())?;
        if self.attributes_only {
            let mut output = input.clone();
            edits.set_attributes(exec, output.points_mut(), &self.asset_attr)?;
            return one(output);
        }
        let ([window, offsets], within) = (self.windows(cx), or_infinity(self.inherit_distance));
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

impl LooksUp for ApplyEdits {
    fn filters(&self) -> bool {
        true
    }

    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        // Adding things sorts out the columns' marks, even where there are none to add.
        let is_marked =
            |it: &Column| it.is_links() || it.marks().is_untyped || it.moves().is_some();
        let points = cloud.attributes();
        if !points.has_ids()
            || points.shaped("P", Shape::f32(3)).is_none()
            || points.columns().iter().any(is_marked)
        {
            return Ok(Lowered::Declined);
        }
        let (trace, edits, [window, offsets]) =
            (cloud.trace, self.edits(cx, points)?, self.windows(cx));
        let id = [cloud.word(ID, 0)?, cloud.word(ID, 1)?];
        let traced =
            edits.trace(cx.exec, trace, (cloud.attributes(), id), &self.asset_attr, offsets)?;
        let Some(traced) = traced else { return Ok(Lowered::Declined) };
        if (f64::MIN_POSITIVE..ENDLESS).contains(&self.inherit_distance) {
            // The kernel says if it was moved too far.
            trace.require(!traced.is_pinned);
        }
        let is_inside = offsets.holds_each(trace, cloud.offsets()?);
        cloud.keep(traced.stays & is_inside, PointTopology::Drop);
        for (column, components) in traced.settings {
            let is_new = cloud.attributes().get(column.name()).is_none();
            let words = components.into_iter().enumerate().map(|(k, (is_set, word))| {
                let old =
                    if is_new { trace.literal_word(0) } else { cloud.word(column.name(), k)? };
                Ok(word.when(is_set, old))
            });
            let words = words.collect::<Result<Vec<_>>>()?;
            cloud.replace(column.with_planes(column.planes().to_vec()), words);
        }
        Ok(Lowered::Then(Box::new(Unmatched { edits, made: traced.made, window })))
    }
}

/// Tallies the rows that found nothing.
struct Unmatched<'a> {
    edits: Edits<'a>,
    made: Vec<Tally>,
    window: Window,
}

impl Sequel for Unmatched<'_> {
    fn finish(&self, cx: &Context, results: &Results) {
        let rows = self.edits.unmatched_by(&self.made, &results.tallies);
        cx.warn(Warning::tally(rows, cx.exec.origin(), self.window));
    }
}

impl ApplyEdits {
    /// Reads the table, and warns of its spelling.
    fn edits<'a>(&self, cx: &Context<'a>, points: &Attributes) -> Result<Edits<'a>> {
        static NO_ROWS: LazyLock<Attributes> = LazyLock::new(|| Attributes::new(Domain::Point, 0));
        let rows = cx.optional_geometry("edits")?;
        let table = rows.map_or(&*NO_ROWS, Geometry::points);
        let edits = Edits::new(cx.exec, table).map_err(|fault| fault.on_input("edits"))?;
        let edits = edits.also_setting(rows.map(set_columns).unwrap_or_default());
        self.check_spelling(cx, &edits, table, points).map(|()| edits)
    }

    /// Its box in the world, and as offsets.
    fn windows(&self, cx: &Context) -> [Window; 2] {
        let (min, max) = (self.bounds_min.map(or_infinity), self.bounds_max.map(or_infinity));
        [Window { min, max }, Window { min: min - cx.exec.origin(), max: max - cx.exec.origin() }]
    }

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
