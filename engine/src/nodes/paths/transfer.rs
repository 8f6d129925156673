//! `transferAlongPath`: a path's attributes, read at the arc positions that other points hold.

use pcg_kernels::geometry::{Attributes, Column, Geometry, STANDARD_NAMES, Shape, Type};
use pcg_kernels::groups::require_all;
use pcg_kernels::paths::ArcTable;
use pcg_kernels::paths::lookup::Stations;
use pcg_kernels::{Result, choices, ensure, refuse};
use rustc_hash::FxHashMap;

use super::columns::{forbid, name_set, overwrite, require_names, write};
use crate::nodes::{Apart, Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};

declare! {
    /// Gives each point of `at` the attributes that one polyline has at the distance along it that
    /// the point holds, blended between the polyline's points as f32.
    struct TransferAlongPath(
        "transferAlongPath", Attribute, [Pin::geometry("path"), Pin::geometry("at")], [Pin::OUT]
    ) as Kernel {
        /// The point attribute of `at` that holds the distance along the path.
        arc_attr: String = "station";
        /// The numeric point attributes of `path` to read; `P` moves the points onto it. Leave it
        /// empty for all but the standard ones.
        attributes: Vec<String> = [];
        /// Whether a distance past the end of a closed path goes round again, or stops there.
        wrap: bool = true;
        /// Those of the attributes read that are directions, to bring back to unit length.
        normalize: Vec<String> = [];
    }
}

impl TransferAlongPath {
    /// The columns of the path to read, in order.
    fn sources<'a>(&self, points: &'a Attributes) -> Result<Vec<&'a Column>> {
        name_set("attributes", &self.attributes)?;
        if !self.attributes.is_empty() {
            let numeric =
                |name: &String| points.require_where(name, "numeric", |s| s.ty != Type::String);
            return self.attributes.iter().map(numeric).collect();
        }
        let is_extra = |c: &&Column| {
            c.ty() != Type::String && !STANDARD_NAMES.contains(&c.name()) && !c.is_ids()
        };
        let extras: Vec<_> = points.columns().iter().filter(is_extra).collect();
        ensure!(
            !extras.is_empty(),
            "\"path\" has no numeric point attribute but the standard ones; list those to read in \
             \"attributes\""
        );
        Ok(extras)
    }

    /// With no path to read, the points keep what they have, and get zeros for the rest.
    fn without_path(&self, path: &Attributes, at: &Geometry) -> Result<Geometry> {
        name_set("attributes", &self.attributes)?;
        let names: Vec<&str> = match self.attributes.is_empty() {
            true => self.sources(path).into_iter().flatten().map(Column::name).collect(),
            false => self.attributes.iter().map(String::as_str).collect(),
        };
        let mut output = at.clone();
        for name in names {
            let blended = path.get(name).map(|it| Column::zeroed(name, Shape::f32(it.width())));
            output.points_mut().set_missed(name, name, blended.as_ref());
        }
        Ok(output)
    }

    fn check_normalized(&self, sources: &[&Column]) -> Result<()> {
        let by_name: FxHashMap<_, _> =
            sources.iter().map(|column| (column.name(), column)).collect();
        for name in &self.normalize {
            forbid(&[("normalize", name)], "P")?;
            let Some(column) = by_name.get(name.as_str()) else {
                let read = choices(sources.iter().map(|column| column.name()));
                refuse!("\"normalize\" lists {name:?}, which is not among those read: {read}")
            };
            ensure!(column.width() > 1, "\"normalize\" lists {name:?}, which is a single number");
        }
        Ok(())
    }
}

impl Kernel for TransferAlongPath {
    fn placing(&self) -> Placing<'_> {
        match self.attributes.iter().any(|name| name == "P") {
            true => Placing::naming(&["attributes"]),
            false => Placing {
                main: Some("at"),
                apart: Some(("path", Apart::Measured)),
                ..Placing::default()
            },
        }
    }

    fn reach(&self) -> Reach {
        let writes_position = self.attributes.iter().any(|name| name == "P");
        Reach::whole("path").moving(if writes_position { Reach::ANYWHERE } else { [0.0; 3] })
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, path, at) =
            (cx.exec, cx.geometry_or_empty("path")?, cx.geometry_or_empty("at")?);
        require_names(&[("arcAttr", &self.arc_attr)])?;
        if path.is_emptied() {
            return one(self.without_path(path.points(), at)?);
        }
        let table = ArcTable::of(exec, path)?;
        let (lines, length) = (table.lines().len(), table.curve(0).length());
        ensure!(
            lines == 1,
            "\"path\" has {lines} polylines, but must have one; filter out the rest"
        );
        ensure!(length > 0.0, "\"path\" has length {length}, but that must be above 0");
        let (sources, normalized) =
            (self.sources(path.points())?, name_set("normalize", &self.normalize)?);
        self.check_normalized(&sources)?;
        let (arcs, len) = (at.points().require_scalar(&self.arc_attr)?, at.points().len());
        require_all(arcs, len, "finite", f64::is_finite)?;

        let stations = Stations::locate(exec, &table, arcs.numbers(0), len, self.wrap)?;
        let mut output = at.clone();
        for column in sources {
            let (name, points) = (column.name(), output.points_mut());
            if name == "P" {
                points.require_f32("P", 3)?;
                overwrite(points, "P", stations.read(exec, column, 3, false)?);
            } else {
                let planes =
                    stations.read(exec, column, column.width(), normalized.contains(name))?;
                write(points, name, planes)?;
            }
        }
        one(output)
    }
}
