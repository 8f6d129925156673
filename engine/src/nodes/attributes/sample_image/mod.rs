//! `sampleImage`: heights and masks from a picture.

mod doubts;
mod lowering;
mod placed;

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec2, DVec3, Vec3Swizzles};
use pcg_kernels::geometry::{Column, Geometry, Type};
use pcg_kernels::raster::{Alignment, Filter, Outside, Sampler};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::{Fault, Result, ensure};

use self::placed::Placed;
use crate::image::{
    Band, ByteOrder, Channel, Decoding, Direct, Picture, Places, Probe, RawFormat, Reading,
    Sampled, TileBorders, TileRows, Values,
};
use crate::nodes::{Context, Kernel, LooksUp, Outputs, Pin, Reach, declare, file_fault, one};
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
choice!(
    enum NoData {
        Error = "error",
        Fill = "fill",
        Mark = "mark",
    }
);
choice!(
    enum PlaceBy {
        Auto = "auto",
        Bounds = "bounds",
        File = "file",
    }
);
choice!(impl TileRows { Auto = "auto", FromTop = "fromTop", FromBottom = "fromBottom" });
choice!(impl TileBorders { Auto = "auto", Shared = "shared", Separate = "separate" });
choice!(impl Values { Auto = "auto", Normalized = "normalized", Stored = "stored", Scaled = "scaled" });
choice!(impl RawFormat { Auto = "auto", U8 = "u8", U16 = "u16", I16 = "i16", U32 = "u32", I32 = "i32", F32 = "f32", F64 = "f64" });
choice!(impl ByteOrder { Little = "little", Big = "big" });
choice!(impl Filter { Bilinear = "bilinear", Nearest = "nearest" });
choice!(impl Alignment { Corners = "corners", Cells = "cells" });
choice!(impl Outside { Clamp = "clamp", Repeat = "repeat", Mirror = "mirror", Constant = "constant" });

declare! {
    /// Reads a heightmap or mask, laid over a rectangle of the ground, under each point. It writes an
    /// attribute, and can also set the points' height and normal.
    struct SampleImage("sampleImage", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// A PNG, TIFF, EXR, JPEG or raw file, relative to the graph file. With `{x}` and `{y}` in it, a set of tiles.
        path: String = "", naming_a_file();
        /// The f32 point attribute to write. Empty writes none.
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
        /// The width in pixels of a raw file.
        raw_width: u64 = 0;
        /// The height in pixels of a raw file. 0 means the same as its width.
        raw_height: u64 = 0;
        /// The type of a raw file's samples. `auto` goes by extension: `.r8` is u8, `.r16` and `.raw` are u16, and `.r32` and `.f32` are f32.
        raw_format: RawFormat = RawFormat::Auto, added();
        /// The byte order of a raw file's samples.
        raw_byte_order: ByteOrder = ByteOrder::Little, added();
        /// `normalized` reads unsigned samples of up to 16 bits as 0 to 1; `stored` reads the numbers in the file; `scaled` also
        /// applies its scale and offset. `auto` is `normalized`, with a warning where that looks unmeant; for the heights of a placed
        /// GeoTIFF it is `scaled`.
        values: Values = Values::Auto, added();
        /// The band to read in place of `channel`, counted from 1. 0 reads `channel`.
        band: u64 = 0, added();
        /// What happens to a point that reads a pixel with no data: an `error`; `fill` gives such pixels `fillValue`; `mark` sets
        /// `noDataAttr` on the point, gives it `fillValue` and leaves its height.
        no_data: NoData = NoData::Error, added();
        /// The value where there is no data, when `noData` is `fill` or `mark`.
        fill_value: f64 = 0.0, added();
        /// The bool point attribute that `mark` writes.
        no_data_attr: String = "noData", added();
        /// Stored samples that mean no data, besides NaN, the infinities and what the file declares.
        no_data_values: Vec<f64> = [], added();
        /// What lays the image on the ground: the `bounds`, or the `file`'s georeference. `auto` is `file` for a GeoTIFF, if there is
        /// a map origin and the x and z of the bounds are left out.
        placement: PlaceBy = PlaceBy::Auto, added();
        /// Where `{y}` counts the rows of tiles from, if they have no georeferences. `auto` is `fromTop`, and checks their pixels.
        tile_rows: TileRows = TileRows::Auto, added();
        /// Whether tiles that meet both hold the pixels between them, if they have no georeferences. `auto` is `shared` for an
        /// odd size, and fails if their pixels say otherwise.
        tile_borders: TileBorders = TileBorders::Auto, added();
    }
}

impl Kernel for SampleImage {
    fn reach(&self) -> Reach {
        Reach::OWN.moving([0.0, if self.set_height { f64::INFINITY } else { 0.0 }, 0.0])
    }

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        Some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, origin, decoding) = (cx.geometry("in")?, cx.exec.origin(), self.decoding(cx));
        self.check()?;
        let picture = &cx.files.picture(&self.path, decoding, cx.exec).map_err(file_fault)?;
        let (channels, placed) = (&self.channels(picture)?, self.placed(cx, picture)?);
        let (at, len) = (input.points().require_f32("P", 3)?.vectors(), input.points().len());
        let mut probe = Probe {
            sampler: self.sampler(picture, origin),
            places: Places::Positions(at),
            len,
            channels,
            reading: self.reading(),
            has_slopes: !self.normal_attr.is_empty(),
        };
        let pixels;
        if let Some(placed) = &placed {
            pixels = cx.exec.collect(len, |point| placed.pixel(at.get(point) + origin))?;
            (probe.sampler, probe.places) =
                (placed.sampler(probe.sampler), Places::Mapped(&pixels));
            probe.reading.values = self.placed_values()?;
            let band = Band::new(picture.specimen(), channels[0], probe.reading);
            let conversion = placed.conversion(&band, self.makes_heights());
            probe.reading.conversion =
                (probe.reading.values == Values::Scaled).then_some(conversion);
        }
        cx.files.note_pixels(&self.path, decoding, picture, || probe.cover());
        let read = Read { picture, probe, placed: placed.as_ref() };
        // Pixels in memory are sampled as they are written, with no call between.
        one(match picture {
            Picture::Whole(raster) => self.write(cx, input, &read, &Direct::new(raster, &probe)),
            Picture::Paged(_) => {
                self.write(cx, input, &read, &*picture.sample(&probe, cx.exec).map_err(file_fault)?)
            }
        }?)
    }
}

/// An image, and how one cook reads it.
struct Read<'a> {
    picture: &'a Picture,
    probe: Probe<'a>,
    placed: Option<&'a Placed>,
}

impl SampleImage {
    fn write(
        &self,
        cx: &Context,
        input: &Geometry,
        read: &Read,
        sampled: &(impl Sampled + ?Sized),
    ) -> Result<Geometry> {
        let (extent, origin) = (self.bounds_max - self.bounds_min, cx.exec.origin());
        let (at, len) = (input.points().require_f32("P", 3)?.vectors(), input.points().len());
        let marks = (self.no_data == NoData::Mark)
            .then(|| cx.exec.collect(len, |point| u8::from(sampled.hole(point).is_some())))
            .transpose()?;
        let is_marked = |point: usize| marks.as_ref().is_some_and(|marks| marks[point] != 0);
        let first_unusable = AtomicUsize::new(usize::MAX);
        let note = |point: usize, is_usable: bool| {
            if !is_usable && point < first_unusable.load(Ordering::Relaxed) {
                first_unusable.fetch_min(point, Ordering::Relaxed);
            }
        };

        // Sampling is the cost, so the two planes that one sample fills share it.
        let [value, height] = cx.exec.planes(len, |point| {
            if is_marked(point) {
                return [self.fill_value as f32, at.get(point).y as f32];
            }
            let value = sampled.value(point, 0);
            let both = [value as f32, (self.bounds_min.y + extent.y * value - origin.y) as f32];
            note(point, both[usize::from(self.set_height)].is_finite());
            both
        })?;

        let mut output = input.clone();
        if self.set_height {
            output.outdate_normals(cx.node_id, IDENTITY);
        }
        let points = output.points_mut();
        if !self.name.is_empty() {
            let mut planes = vec![value];
            for channel in 1..read.probe.channels.len() {
                planes.extend(cx.exec.planes(len, |point| {
                    let value = match is_marked(point) {
                        true => self.fill_value,
                        false => sampled.value(point, channel),
                    };
                    note(point, value.is_finite());
                    [value as f32]
                })?);
            }
            let column = Column::new(&self.name, Type::F32, planes);
            let old = points.shaped(&self.name, column.shape());
            points.set_slot(
                old.map_or(column.clone(), |it| it.with_planes(column.planes().to_vec())),
            )?;
        }
        if !self.normal_attr.is_empty() {
            points.set_slot(Column::from_fn(cx.exec, &self.normal_attr, len, |point| {
                if is_marked(point) {
                    return [0.0, 1.0, 0.0];
                }
                let slope = sampled.slope(point);
                let in_world = |placed: &Placed| placed.slope(at.get(point) + origin, slope);
                let rise =
                    read.placed.filter(|_| slope != DVec2::ZERO).map_or(slope, in_world) * extent.y;
                note(point, rise.is_finite());
                let normal = DVec3::new(0.0 - rise.x, 1.0, 0.0 - rise.y);
                (normal / normal.length()).as_vec3().to_array()
            })?)?;
        }
        if let Some(point) = Some(first_unusable.load(Ordering::Relaxed)).filter(|&it| it < len) {
            return Err(self.refusal(
                read.picture,
                point,
                at.get(point) + origin,
                sampled.hole(point),
            ));
        }
        if marks.is_some() {
            let planes = cx.exec.planes(len, |point| [u32::from(is_marked(point))])?;
            points.set_slot(Column::new(&self.no_data_attr, Type::Bool, planes))?;
        }
        if let Some(positions) = points.get_mut("P").filter(|_| self.set_height) {
            positions.planes_mut()[1] = height;
        }
        self.warn(cx, read, sampled.extremes())?;
        Ok(output)
    }

    fn check(&self) -> Result<()> {
        let extent = self.bounds_max - self.bounds_min;
        ensure!(
            extent.x != 0.0 && extent.z != 0.0,
            "\"boundsMin\" and \"boundsMax\" must differ in x and in z"
        );
        ensure!(
            self.name != "P" && self.normal_attr != "P",
            "cannot write over \"P\"; use \"setHeight\" to move points"
        );
        ensure!(
            self.no_data != NoData::Mark || !self.no_data_attr.is_empty(),
            "\"noDataAttr\" is empty; name the attribute that marks the points"
        );
        Ok(())
    }

    fn makes_heights(&self) -> bool {
        self.set_height || !self.normal_attr.is_empty()
    }

    fn decoding(&self, cx: &Context) -> Decoding {
        Decoding {
            raw_size: [self.raw_width, self.raw_height],
            raw_format: self.raw_format,
            raw_order: self.raw_byte_order,
            keeps_codes: self.values.are_stored(),
            tile_rows: self.tile_rows,
            tile_borders: self.tile_borders,
            heeds_georeference: cx.files.map().is_some() && self.placement != PlaceBy::Bounds,
        }
    }

    fn sampler(&self, picture: &Picture, origin: DVec3) -> Sampler {
        Sampler {
            size: picture.size(),
            zero: 0.0 - origin.xz(),
            start: self.bounds_min.xz(),
            end: self.bounds_max.xz(),
            filter: self.filter,
            alignment: self.alignment,
            outside: self.outside,
            constant: self.outside_value,
        }
    }

    /// The one or more that it reads. Heights come from the first.
    fn channels(&self, picture: &Picture) -> Result<Vec<Channel>> {
        const ALL: [Channel; 4] =
            [Channel::Color(0), Channel::Color(1), Channel::Color(2), Channel::Alpha];
        let (path, band, count) = (&self.path, self.band, picture.specimen().bands);
        ensure!(band <= count as u64, "\"band\" is {band}, but {path:?} has only {count}");
        let channels = match self.channel {
            _ if band > 0 => &[Channel::Band(band as usize - 1)],
            Channels::Rgb | Channels::Rgba if self.name.is_empty() => &ALL[..1],
            Channels::Rgb => &ALL[..3],
            Channels::Rgba => &ALL,
            one => &ALL[one as usize..=one as usize],
        };
        Ok(channels.to_vec())
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            values: self.values,
            no_data: &self.no_data_values,
            fill: (self.no_data == NoData::Fill).then_some(self.fill_value),
            makes_heights: self.makes_heights(),
            conversion: None,
        }
    }

    fn refusal(
        &self,
        picture: &Picture,
        point: usize,
        position: DVec3,
        hole: Option<[usize; 2]>,
    ) -> Fault {
        let (path, x, z) = (&self.path, position.x as f32, position.z as f32);
        Fault::Refused(match (hole, hole.and_then(|pixel| picture.missing_tile(pixel))) {
            (_, Some([across, down])) => format!(
                "{path:?} lacks the tile with x {across} and y {down}, which point {point} at x {x}, \
                 z {z} reads; add it, or set \"noData\" to \"fill\" or \"mark\""
            ),
            (Some([column, row]), _) => format!(
                "{path:?} has no data at column {column}, row {row}, which point {point} at x {x}, \
                 z {z} reads; set \"noData\" to \"fill\" or \"mark\""
            ),
            _ => format!(
                "{path:?} gives point {point} at x {x}, z {z} a number too large for f32; \
                 if its pixel stands for no data, list that sample in \"noDataValues\""
            ),
        })
    }
}
