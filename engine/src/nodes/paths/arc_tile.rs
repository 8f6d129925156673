//! `arcTile`: evenly spaced, oriented points over stretches of a path.

use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Numbers, Type};
use pcg_kernels::paths::pose::{Stretches, tile_seeds};
use pcg_kernels::paths::{ArcTable, Polylines, carry};
use pcg_kernels::rotation::LocalAxis;
use pcg_kernels::{Result, ensure};

use super::columns::{name_set, posed_cloud, require_distinct, require_names, write_optional};
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::Scalar;

declare! {
    /// Covers stretches of a path with evenly spaced points that face along it. Each point of
    /// `ranges` describes one stretch, and fields are read there.
    struct ArcTile("arcTile", Sampler, [Pin::geometry("path"), Pin::geometry("ranges")], [Pin::OUT]) as Kernel {
        /// The attribute of `ranges` that holds the arc at which a stretch begins.
        start_attr: String = "runStart";
        /// The attribute of `ranges` that holds the arc that it covers.
        length_attr: String = "runSpan";
        /// The attribute of `ranges` that holds its polyline's primitive index. Leave it empty if
        /// there is one polyline.
        path_attr: String = "";
        /// The most arc between tiles. It is shortened to fit a whole number of them.
        spacing: Scalar = 1.0, at_least(0.0);
        /// The arc from each end of a stretch over which a ramp falls from 1 to 0.
        flare: Scalar = 0.0, at_least(0.0);
        /// The scale across the path where the ramp is 1.
        taper: Scalar = 1.0, at_least(0.0);
        /// The asset's axis that lies along the path.
        axis: LocalAxis = LocalAxis::PosZ;
        /// If set, a point attribute for the ramp.
        flare_attr: String = "";
        /// If set, an i32 point attribute for the tile's place in its stretch.
        tile_index_attr: String = "";
        /// If set, an i32 point attribute for the index of its stretch.
        range_index_attr: String = "";
        /// The attributes of `ranges` to copy to their tiles.
        range_names: Vec<String> = [];
    }
}

impl ArcTile {
    fn check_params(&self) -> Result<()> {
        let extent = [("startAttr", self.start_attr.as_str()), ("lengthAttr", &self.length_attr)];
        require_names(&extent)?;
        require_distinct(&extent)?;
        require_distinct(&[
            ("flareAttr", &self.flare_attr),
            ("tileIndexAttr", &self.tile_index_attr),
            ("rangeIndexAttr", &self.range_index_attr),
        ])?;
        name_set("rangeNames", &self.range_names)?;
        if let Some(spacing) = self.spacing.plain() {
            ensure!(spacing > 0.0, "\"spacing\" is {spacing}, but must be above 0");
        }
        for param in [&self.flare, &self.taper] {
            let (name, value) = (&param.name, param.plain().unwrap_or(0.0));
            ensure!(value >= 0.0, "{name:?} is {value}, but must be 0 or more");
        }
        Ok(())
    }

    /// The primitive index of each range's polyline.
    fn primitives<'a>(&self, lines: &Polylines, ranges: &'a Attributes) -> Result<Numbers<'a>> {
        if !self.path_attr.is_empty() {
            return Ok(ranges.require_scalar(&self.path_attr)?.numbers(0));
        }
        if lines.is_empty() && ranges.is_empty() {
            return Ok(Numbers::Constant(0.0));
        }
        let count = lines.len();
        ensure!(
            count == 1,
            "\"path\" has {count} polylines, so \"pathAttr\" must say which a range is on"
        );
        Ok(Numbers::Constant(lines.get(0).primitive as f64))
    }
}

impl Kernel for ArcTile {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, path, geometry) =
            (cx.exec, cx.geometry_or_empty("path")?, cx.geometry_or_empty("ranges")?);
        self.check_params()?;
        let (table, ranges) = (&ArcTable::of_possibly_empty(exec, path)?, geometry.points());
        let evaluate = |param| cx.scalar(param, geometry, Domain::Point);
        let (spacing, flare, taper) =
            (evaluate(&self.spacing)?, evaluate(&self.flare)?, evaluate(&self.taper)?);
        let stretches = Stretches {
            table,
            len: ranges.len(),
            primitives: self.primitives(table.lines(), ranges)?,
            starts: ranges.require_scalar(&self.start_attr)?.numbers(0),
            lengths: ranges.require_scalar(&self.length_attr)?.numbers(0),
            spacing: spacing.numbers(),
            flare: flare.numbers(),
            taper: taper.numbers(),
        };
        let poses = stretches.tile(exec, self.axis)?;
        let tiles = &poses.blocks;

        let own_seeds = ranges.get("seed").filter(|seeds| seeds.ty() != Type::String);
        let own_seeds = own_seeds.map_or(Numbers::Constant(0.0), |seeds: &Column| seeds.numbers(0));
        let mut points = posed_cloud(&poses, tile_seeds(exec, tiles, cx.seed, own_seeds)?)?;
        write_optional(&mut points, &self.flare_attr, Type::F32, || stretches.ramps(exec, tiles))?;
        let ranks = || tiles.collect(exec, |_, tile| tile as i32);
        write_optional(&mut points, &self.tile_index_attr, Type::I32, ranks)?;
        let owners = || tiles.repeat(exec, |range| range as i32);
        write_optional(&mut points, &self.range_index_attr, Type::I32, owners)?;
        for name in &self.range_names {
            ensure!(
                points.get(name).is_none(),
                "\"rangeNames\" lists {name:?}, which the tiles already have; rename it first"
            );
            points.set(tiles.spread_column(exec, ranges.require(name)?, |range| range)?);
        }
        carry(exec, path, &mut points, tiles, |range| stretches.primitive(range))?;
        one(Geometry::cloud(points))
    }
}
