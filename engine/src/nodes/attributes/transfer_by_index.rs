//! `transferByIndex`: attributes from the source point with a computed number.

use std::borrow::Cow;

use pcg_kernels::attributes::overlay;
use pcg_kernels::geometry::{Attributes, Column, Domain, STANDARD_NAMES};
use pcg_kernels::spatial::MISS;
use pcg_kernels::{Result, ensure};
use rustc_hash::FxHashSet;

use super::columns::{HitReports, on_source};
use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::{Edition, Scalar, choice};

choice!(
    enum OutOfRange {
        Clamp = "clamp",
        Wrap = "wrap",
        Miss = "miss",
    }
);

declare! {
    /// Copies attributes onto each point from the point of `source` with a given number, so that a
    /// small cloud can serve as a table.
    struct TransferByIndex(
        "transferByIndex", Attribute, [Pin::IN, Pin::geometry("source")], [Pin::OUT]
    ) as Kernel {
        /// The source point to read, from 0. A fraction is cut off.
        index: Scalar = 0.0;
        /// The point attributes to copy. Empty copies all but the eight standard ones.
        attributes: Vec<String> = [];
        /// What an index outside the source does. A point that misses keeps its values.
        out_of_range: OutOfRange = OutOfRange::Clamp;
        /// A bool point attribute that is true for a hit. Empty writes none.
        hit_attr: String = "";
        /// A u32 detail attribute for the number of misses. Empty writes none.
        miss_count_attr: String = "";
        /// The name to write each of `attributes` under. Empty keeps their own.
        out_names: Vec<String> = [], added(), since(Edition::Third);
    }
}

impl Kernel for TransferByIndex {
    fn placing(&self) -> Placing<'_> {
        let copies = self.attributes.iter().zip(&self.out_names).map(|(from, to)| (&**from, &**to));
        Placing::naming(&["attributes", "outNames"]).copying(copies)
    }

    fn reach(&self) -> Reach {
        let written = if self.out_names.is_empty() { &self.attributes } else { &self.out_names };
        let writes_position = written.iter().any(|name| name == "P");
        Reach::whole("source")
            .moving(if writes_position { Reach::ANYWHERE } else { [0.0; 3] })
            .numbering("missCountAttr", &self.miss_count_attr)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, table) = (cx.geometry("in")?, cx.geometry_or_empty("source")?.points());
        let mut table = Cow::Borrowed(table);
        for (place, name) in self.attributes.iter().enumerate() {
            if table.is_empty() && table.get(name).is_none() {
                let own = input.points().get(self.out_names.get(place).unwrap_or(name));
                table.to_mut().set_missed(name, name, own);
            }
        }
        let columns = self.columns(input.points(), &table)?;
        let reports = HitReports { hit: &self.hit_attr, miss_count: &self.miss_count_attr };
        reports.check(input)?;

        let indices = cx.scalar(&self.index.rounded(), input, Domain::Point)?;
        let (indices, rows) = (indices.numbers(), table.len() as f64);
        ensure!(
            indices.as_constant().is_none_or(f64::is_finite) || input.points().is_empty(),
            "\"index\" is too large for an f32"
        );
        let pick = |point| self.out_of_range.row(indices.get(point).trunc(), rows);
        let picks = cx.exec.collect(input.points().len(), pick)?;

        let mut output = input.clone();
        let copy = |(name, column): (&str, &Column)| match column.is_placeholder()
            && input.points().get(name).is_none_or(Column::is_placeholder)
        {
            true => Ok(column.clone().renamed(name)),
            false => {
                let column = column.to_copy_as(cx.exec, name, table.len())?;
                overlay(cx.exec, input.points(), name, &column, &picks)
            }
        };
        output.points_mut().set_all(columns.into_iter().map(copy).collect::<Result<_>>()?);
        reports.write(cx.exec, &mut output, &picks)?;
        one(output)
    }
}

impl TransferByIndex {
    /// The table's columns to copy, each with the name that it is written under.
    fn columns<'a>(
        &'a self,
        points: &Attributes,
        table: &'a Attributes,
    ) -> Result<Vec<(&'a str, &'a Column)>> {
        self.check_out_names()?;
        let (mut columns, mut seen) = (Vec::new(), FxHashSet::default());
        for (place, name) in self.attributes.iter().enumerate() {
            ensure!(!name.is_empty(), "entry {place} of \"attributes\" is empty");
            ensure!(seen.insert(name), "\"attributes\" lists {name:?} twice");
            columns.push(table.require(name).map_err(on_source)?);
        }
        if columns.is_empty() {
            let is_extra = |c: &&Column| !STANDARD_NAMES.contains(&c.name()) && !c.is_ids();
            columns.extend(table.columns().iter().filter(is_extra));
        }
        ensure!(
            !columns.is_empty() || table.is_empty(),
            "the source has only standard attributes; name those to copy in \"attributes\""
        );
        let mut out_names = self.out_names.iter().map(String::as_str);
        let named = |column: &'a Column| (out_names.next().unwrap_or(column.name()), column);
        let columns: Vec<_> = columns.into_iter().map(named).collect();
        for &(name, column) in &columns {
            ensure!(
                name.is_empty() || name != self.hit_attr,
                "\"hitAttr\" would overwrite the copied attribute {name:?}"
            );
            if name == "P" {
                points.check_slot(name, column.shape())?;
            }
        }
        Ok(columns)
    }

    fn check_out_names(&self) -> Result<()> {
        let (given, wanted) = (self.out_names.len(), self.attributes.len());
        ensure!(
            given == 0 || given == wanted,
            "\"outNames\" has {given} names and \"attributes\" has {wanted}; give one for each, or none"
        );
        let mut seen = FxHashSet::default();
        for (place, name) in self.out_names.iter().enumerate() {
            ensure!(!name.is_empty(), "entry {place} of \"outNames\" is empty");
            ensure!(seen.insert(name), "\"outNames\" lists {name:?} twice");
        }
        Ok(())
    }
}

impl OutOfRange {
    fn row(self, index: f64, rows: f64) -> u32 {
        match self {
            _ if (0.0..rows).contains(&index) => index as u32,
            _ if rows == 0.0 => MISS,
            Self::Clamp => index.clamp(0.0, rows - 1.0) as u32,
            Self::Wrap => index.rem_euclid(rows) as u32,
            Self::Miss => MISS,
        }
    }
}
