//! The values of a raster.

use glam::{DVec2, DVec3};
use pcg_kernels::geometry::{Column, Type};

use super::grid::{Flaw, Grid};
use super::{HEIGHT, Raster};
use crate::io::table::component_name;
use crate::io::{Axes, Format};
use crate::{Cooked, Error, Geometry, Item, Result, Warning};

/// A [`Raster`] of one grid, seen from above. Its columns run along the first level axis.
#[derive(Clone, Debug)]
pub struct Pixels {
    pub(crate) output: String,
    pub(crate) raster: Raster,
    pub(crate) are_heights: bool,
    pub(super) size: [usize; 2],
    pub(super) channels: usize,
    /// Row by row, with the channels of each pixel together.
    pub(super) samples: Vec<f64>,
    /// The least and the greatest of them.
    pub(crate) values: [f64; 2],
    /// Where the first and the last pixel lie, in the file's axes, at a height of 0.
    pub(crate) corners: [DVec3; 2],
}

/// Which way a file's image lies in its axes.
#[derive(Clone, Copy)]
struct Plan {
    up: DVec3,
    across: DVec3,
    down: DVec3,
}

impl Plan {
    fn of(axes: Axes) -> Self {
        let up = axes.direction(DVec3::Y);
        let across = if up.x == 0.0 { DVec3::X } else { DVec3::Y };
        Self { up, across, down: if axes.mirrors() { up.cross(across) } else { across.cross(up) } }
    }
}

/// Why an output gives no pixels.
enum Miss {
    /// It is not what the raster is for.
    Other(Error),
    /// It would be, but has lost points.
    Holes(Error),
    Refused(Error),
}

impl Miss {
    fn in_output(self, name: &str) -> Error {
        let (Self::Other(error) | Self::Holes(error) | Self::Refused(error)) = self;
        error.within(format_args!("output {name:?}"))
    }
}

impl Raster {
    /// Its pixels in each output that has them, and a warning for each that nearly has. An output that
    /// it names must, unless it is empty.
    pub(crate) fn pixels(
        &self,
        cooked: &Cooked,
        axes: Axes,
    ) -> Result<Vec<Result<Pixels, Warning>>> {
        let mut all = Vec::new();
        for (name, pixels) in self.attempts(cooked, axes) {
            match pixels {
                Ok(pixels) => all.push(Ok(pixels)),
                Err(Miss::Other(_)) if self.output.is_none() => {}
                Err(Miss::Holes(_)) if self.output.is_none() => {
                    let message =
                        format!("output {name:?} is a grid that lacks points, so it has no raster");
                    let fix = "keep all its points, or name the output that the raster is for";
                    all.push(Err(Warning::new("raster-skipped", message, fix).about(name)));
                }
                Err(miss) => return Err(self.blame(miss.in_output(name))),
            }
        }
        Ok(all)
    }

    /// Its pixels in the one output that has them.
    pub(in crate::io) fn only_pixels(&self, cooked: &Cooked, axes: Axes) -> Result<Pixels> {
        self.output.iter().try_for_each(|name| cooked.output(name).map(drop))?;
        let (mut found, failed): (Vec<_>, Vec<_>) =
            self.attempts(cooked, axes).partition(|(_, pixels)| pixels.is_ok());
        if found.len() > 1 {
            let names = found.iter().map(|(name, _)| format!("{name}.{}", self.attribute));
            let names = pcg_kernels::choices(names);
            return Err(Error::invalid(format!(
                "the file holds one raster; choose one of: {names}"
            )));
        }
        let pixels = match found.pop().or(failed.into_iter().next()) {
            Some((name, pixels)) => pixels.map_err(|miss| miss.in_output(name)),
            None => Err(Error::invalid("it needs a grid of points, and there are no points")),
        };
        pixels.map_err(|error| self.blame(error))
    }

    fn attempts<'a>(
        &self,
        cooked: &'a Cooked,
        axes: Axes,
    ) -> impl Iterator<Item = (&'a str, Result<Pixels, Miss>)> {
        cooked.drawn().filter(|(name, _)| self.admits(name)).filter_map(move |(name, items)| {
            let geometries = items.iter().filter_map(Item::as_geometry);
            let pixels = match Vec::from_iter(geometries.filter(|it| !it.points().is_empty()))[..] {
                [] => return None,
                [geometry] => self.read(name, geometry, cooked.origin, axes),
                _ => Err(Miss::Other(Error::invalid("it has several geometries; merge them"))),
            };
            Some((name, pixels))
        })
    }

    fn read(
        &self,
        output: &str,
        geometry: &Geometry,
        origin: DVec3,
        axes: Axes,
    ) -> Result<Pixels, Miss> {
        let (plan, origin) = (Plan::of(axes), axes.position(origin));
        let geometry = &if axes == Axes::default() {
            geometry.clone()
        } else {
            axes.geometry(geometry).map_err(Miss::Refused)?
        };
        let points = geometry.planar().points();
        let positions = points.require_vector("P").map_err(|it| Miss::Other(it.into()))?.vectors();
        let source = self.source(points.columns()).map_err(Miss::Other)?;
        let place =
            |point| DVec2::from([plan.across, plan.down].map(|it| it.dot(positions.get(point))));
        let grid = Grid::of(&Vec::from_iter((0..points.len()).map(place))).map_err(|flaw| {
            let miss = if flaw == Flaw::Holes { Miss::Holes } else { Miss::Other };
            miss(Error::invalid(format!("it is not a grid: {}", flaw.reason())))
        })?;

        let are_heights = source.is_none() || self.attribute == HEIGHT;
        let at_each = grid.points.iter().map(|&point| point as usize);
        let (channels, samples): (_, Vec<_>) = match source {
            None => (1, at_each.map(|point| plan.up.dot(origin + positions.get(point))).collect()),
            Some((column, components)) => {
                let zero = if column.name() == "P" { origin } else { DVec3::ZERO }.extend(0.0);
                let sample = |point, it| column.numbers(it).get(point) + zero[it.min(3)];
                let pixel = |point| components.clone().map(move |it| sample(point, it));
                (components.len(), at_each.flat_map(pixel).collect())
            }
        };
        if let Some(place) = samples.iter().position(|sample| !sample.is_finite()) {
            let point = grid.points[place / channels];
            return Err(Miss::Refused(Error::invalid(format!(
                "point {point} has a NaN or an infinity"
            ))));
        }
        let widen = |[min, max]: [f64; 2], &it: &f64| [min.min(it), max.max(it)];
        let level = origin - plan.up * plan.up.dot(origin);
        Ok(Pixels {
            output: output.to_owned(),
            raster: self.clone(),
            are_heights,
            size: grid.size,
            channels,
            values: samples.iter().fold([samples[0]; 2], widen).map(|it| it + 0.0),
            samples,
            corners: grid.corners.map(|it| level + plan.across * it.x + plan.down * it.y + 0.0),
        })
    }

    /// The column and its components. Nothing stands for the points' height.
    fn source<'a>(
        &self,
        columns: &'a [Column],
    ) -> Result<Option<(&'a Column, std::ops::Range<usize>)>> {
        let numeric = || columns.iter().filter(|it| it.ty() != Type::String && !it.is_ids());
        if let Some(column) = numeric().find(|column| column.name() == self.attribute) {
            return match column.width() {
                width @ ..=4 => Ok(Some((column, 0..width))),
                width => Err(Error::invalid(format!(
                    "it has {width} components, and an image at most 4; name one, as in \"{}_0\"",
                    self.attribute
                ))),
            };
        }
        let mut components = numeric().flat_map(|it| (0..it.width()).map(move |place| (it, place)));
        let is_named = |&(it, place): &(&Column, _)| {
            component_name(it.name(), place, it.width()) == self.attribute
        };
        match components.find(is_named) {
            Some((column, place)) => Ok(Some((column, place..place + 1))),
            None if self.attribute == HEIGHT => Ok(None),
            None => {
                let names = [HEIGHT].into_iter().chain(numeric().map(Column::name));
                Err(Error::unknown("point attribute of numbers", &self.attribute, names))
            }
        }
    }
}

/// Whole numbers, so that a small edit seldom moves them.
pub(crate) fn range_around([least, greatest]: [f64; 2]) -> [f64; 2] {
    match least >= 0.0 && greatest <= 1.0 {
        true => [0.0, 1.0],
        false => [least.floor(), greatest.ceil().max(least.floor() + 1.0) + 0.0],
    }
}

impl Pixels {
    /// Its columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The places of its first and its last pixel, at a height of 0.
    pub fn corners(&self) -> [[f64; 3]; 2] {
        self.corners.map(Into::into)
    }

    /// The values that 0 and 65535 stand for in a PNG or an R16.
    pub fn range(&self) -> [f64; 2] {
        self.raster.range.unwrap_or_else(|| range_around(self.values))
    }

    pub(crate) fn clipping(&self, format: Format) -> Option<Warning> {
        let ([min, max], [least, greatest]) = (self.range(), self.values);
        (format.has_range() && (least < min || greatest > max)).then(|| {
            let name = format!("{}.{}", self.output, self.raster.attribute);
            let message = format!(
                "raster {name:?} runs from {} to {}, and is cut to its range of {min} to {max}",
                least as f32, greatest as f32
            );
            Warning::new(
                "raster-clipped",
                message,
                "give it a wider range, in the unit of the file, or none",
            )
            .about(&name)
        })
    }

    /// A warning unless its outermost pixels lie on the sides of a cell, where the next cell's do.
    pub(crate) fn misfit(&self, axes: Axes, cell: [DVec3; 2]) -> Option<Warning> {
        let sorted = |[a, b]: [DVec3; 2]| [a.min(b), a.max(b)];
        let own = sorted(self.corners);
        let cell = sorted(cell.map(|corner| axes.position(corner.with_y(0.0))));
        let slack = own[0].distance(own[1]) / (self.size[0] + self.size[1]) as f64 / 8.0;
        let is_off = |corner: usize| own[corner].distance(cell[corner]) > slack;
        (is_off(0) || is_off(1)).then(|| {
            let message = format!(
                "output {:?} does not end on its cell's sides, so its rasters do not share their border rows",
                self.output
            );
            let fix = "make it with a terrainTile bound to min and max, whose spacing divides the cellSize";
            Warning::new("raster-border", message, fix).about(&self.output)
        })
    }
}
