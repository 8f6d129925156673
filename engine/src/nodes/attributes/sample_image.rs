//! `sampleImage`: heights and masks from a picture.

use glam::{DVec3, Vec3Swizzles};
use pcg_kernels::geometry::{Column, Type};
use pcg_kernels::raster::{Alignment, Channel, Filter, Outside, Sampler};
use pcg_kernels::{Fault, Result, ensure};

use crate::ErrorKind;
use crate::image::Reference;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::choice;

choice!(
    enum Channels {
        Red = "r",
        Green = "g",
        Blue = "b",
        Alpha = "a",
        Rgb = "rgb",
        Rgba = "rgba",
    }
);
choice!(impl Filter { Bilinear = "bilinear", Nearest = "nearest" });
choice!(impl Alignment { Corners = "corners", Cells = "cells" });
choice!(impl Outside { Clamp = "clamp", Repeat = "repeat", Mirror = "mirror", Constant = "constant" });

declare! {
    /// Reads a heightmap or mask, laid over a rectangle of the ground, under each point. It writes an
    /// attribute, and can also set the points' height and normal.
    struct SampleImage("sampleImage", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// A PNG, TIFF, EXR or raw 16-bit file, relative to the graph file.
        path: String = "";
        /// The f32 point attribute to write. Integer pixels give 0 to 1. Empty writes none.
        name: String = "density";
        /// What to read. Grey is red, green and blue alike. Heights use the first channel named.
        channel: Channels = Channels::Red;
        /// The x of the first column, the height of the value 0, and the z of the top row.
        bounds_min: DVec3 = [0.0; 3];
        /// The x of the last column, the height of the value 1, and the z of the bottom row.
        bounds_max: DVec3 = [1.0; 3];
        /// Moves each point to the height that the image gives.
        set_height: bool = false;
        /// A point attribute to take the unit normal of that terrain. Empty writes none.
        normal_attr: String = "";
        /// `bilinear` blends the four pixels around a point; `nearest` takes one.
        filter: Filter = Filter::Bilinear;
        /// `corners` centres the outermost pixels on the rectangle's edges; `cells` tiles it with pixels.
        alignment: Alignment = Alignment::Corners;
        /// What lies beyond the rectangle: its edge, copies of it, mirrored copies, or `outsideValue`.
        outside: Outside = Outside::Clamp;
        /// The value beyond the rectangle, when `outside` is `constant`.
        outside_value: f64 = 0.0;
        /// The width in pixels of a `.r16` or `.raw` file.
        raw_width: u64 = 0;
        /// The height in pixels of a `.r16` or `.raw` file. 0 means the same as its width.
        raw_height: u64 = 0;
    }
}

impl Channels {
    fn list(self) -> &'static [Channel] {
        const ALL: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
        match self {
            Self::Rgb => &ALL[..3],
            Self::Rgba => &ALL,
            one => &ALL[one as usize..=one as usize],
        }
    }
}

impl Kernel for SampleImage {
    fn reach(&self) -> Reach {
        Reach::OWN.moving([0.0, if self.set_height { f64::INFINITY } else { 0.0 }, 0.0])
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, extent) = (cx.geometry("in")?, self.bounds_max - self.bounds_min);
        ensure!(
            extent.x != 0.0 && extent.z != 0.0,
            "\"boundsMin\" and \"boundsMax\" must differ in x and in z"
        );
        ensure!(
            self.name != "P" && self.normal_attr != "P",
            "cannot write over \"P\"; use \"setHeight\" to move points"
        );
        let image = Reference { path: &self.path, raw_size: [self.raw_width, self.raw_height] };
        let raster = cx.images.raster(&image).map_err(|error| match error.kind() {
            ErrorKind::Limit => Fault::OverLimit(error.to_string()),
            _ => Fault::Refused(error.to_string()),
        })?;
        let sampler = Sampler {
            raster: &raster,
            start: self.bounds_min.xz(),
            end: self.bounds_max.xz(),
            filter: self.filter,
            alignment: self.alignment,
            outside: self.outside,
            constant: self.outside_value,
        };
        let (positions, len) = (input.points().require_f32("P", 3)?, input.points().len());
        let (at, channels) = (positions.vectors(), self.channel.list());
        // Sampling is the cost, so the two planes that one sample fills share it.
        let [value, height] = cx.exec.planes(len, |point| {
            let value = sampler.value(at.get(point), channels[0]);
            [value as f32, (self.bounds_min.y + extent.y * value) as f32]
        })?;

        let mut output = input.clone();
        let points = output.points_mut();
        if !self.name.is_empty() {
            let mut planes = vec![value];
            for &channel in &channels[1..] {
                planes
                    .extend(cx.exec.planes(len, |it| [sampler.value(at.get(it), channel) as f32])?);
            }
            let column = Column::new(&self.name, Type::F32, planes);
            let old = points.shaped(&self.name, column.shape());
            points.set_slot(
                old.map_or(column.clone(), |it| it.with_planes(column.planes().to_vec())),
            )?;
        }
        if !self.normal_attr.is_empty() {
            points.set_slot(Column::from_fn(cx.exec, &self.normal_attr, len, |point| {
                let rise = sampler.slope(at.get(point), channels[0]) * extent.y;
                let normal = DVec3::new(0.0 - rise.x, 1.0, 0.0 - rise.y);
                (normal / normal.length()).as_vec3().to_array()
            })?)?;
        }
        if let Some(positions) = points.get_mut("P").filter(|_| self.set_height) {
            positions.planes_mut()[1] = height;
        }
        one(output)
    }
}
