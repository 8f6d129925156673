//! An attribute's values as colours.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};
use pcg_kernels::hash;
use pcg_scheduler::FloatMode;

use crate::{Attribute, AttributeType};

const PALETTE: [u32; 8] =
    [0x4e79a7, 0xf28e2b, 0xe15759, 0x76b7b2, 0x59a14f, 0xedc948, 0xb07aa1, 0xff9da7];
const RAMP: [u32; 8] =
    [0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725];

/// Gives the values of some attributes colours, on one scale that they share. A number takes its
/// place on a ramp from violet to yellow, a string takes one of a palette, and a tuple is red, green
/// and blue. Colours are sRGB bytes.
///
/// ```
/// use pcg_engine::preview::ColorScale;
/// use pcg_engine::{Domain, Geometry, glam::Vec3};
///
/// let points = Geometry::builder([Vec3::ZERO; 2]).attribute(Domain::Point, "age", [3, 40]).build()?;
/// let ages = points.points().get("age")?;
/// let scale = ColorScale::smooth([ages]);
/// assert_eq!(scale.color(ages, 1), Some(scale.ramp(1.0)));
/// # Ok::<(), pcg_engine::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ColorScale {
    is_smooth: bool,
    /// Of the numbers that go on the ramp.
    numbers: [f64; 2],
    /// Of each of the tuples' first three components.
    components: [[f64; 2]; 3],
    /// Sorted. A stepped scale keeps none.
    strings: Vec<String>,
}

/// The part of a scale that an attribute uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Number,
    Tuple,
    String,
}

impl ColorScale {
    /// A scale of few colours, as the SVG of `pcg render` has. The ramp has eight steps, a tuple of
    /// three or more runs from 0 to 1, and a string has the same colour in every picture.
    pub fn stepped<'a>(attributes: impl IntoIterator<Item = Attribute<'a>>) -> Self {
        Self::new(false, &Vec::from_iter(attributes))
    }

    /// A scale that tells values apart, as the editor's does. The ramp has no steps, each component
    /// of a tuple runs over its own range, and strings take the palette in sorted order.
    pub fn smooth<'a>(attributes: impl IntoIterator<Item = Attribute<'a>>) -> Self {
        Self::new(true, &Vec::from_iter(attributes))
    }

    fn new(is_smooth: bool, attributes: &[Attribute]) -> Self {
        let _mode = FloatMode::standard();
        let of_kind = |kind| attributes.iter().filter(move |&&it| Kind::of(it, is_smooth) == kind);
        let range = |kind, component| {
            let wide = of_kind(kind).filter(|it| component < it.tuple_size());
            let numbers = wide.flat_map(|it| it.numbers(component)).filter(|x| x.is_finite());
            let widen = |[min, max]: [f64; 2], [x, _]: [f64; 2]| [min.min(x), max.max(x)];
            numbers.map(|x| [x, x]).reduce(widen).unwrap_or_default()
        };
        let (mut components, mut strings) = ([[0.0, 1.0]; 3], BTreeSet::new());
        if is_smooth {
            components = [0, 1, 2].map(|component| range(Kind::Tuple, component));
            strings.extend(of_kind(Kind::String).flat_map(|it| it.distinct_texts()));
        }
        let strings = strings.into_iter().map(str::to_owned).collect();
        Self { is_smooth, numbers: range(Kind::Number, 0), components, strings }
    }

    /// The colour of one element of an attribute, unless its value has no place on the scale, as a
    /// number that is not finite has none.
    pub fn color(&self, attribute: Attribute, element: usize) -> Option<[u8; 3]> {
        let share = |number: f64, [min, max]: [f64; 2]| match max > min {
            true => (number - min) / (max - min),
            false if self.is_smooth => 0.5,
            false => 0.0,
        };
        match Kind::of(attribute, self.is_smooth) {
            Kind::Number => {
                let number = attribute.number(element, 0).filter(|x| x.is_finite())?;
                Some(self.ramp(share(number, self.numbers)))
            }
            Kind::Tuple => Some([0, 1, 2].map(|component| {
                let number = attribute.number(element, component);
                let share = number.map_or(0.0, |it| share(it, self.components[component]));
                (share * 255.0).round() as u8
            })),
            Kind::String => self.string_color(attribute.text(element, 0)?),
        }
    }

    /// The colour at a share of the ramp, from 0 to 1.
    pub fn ramp(&self, share: f64) -> [u8; 3] {
        let last = RAMP.len() - 1;
        if !self.is_smooth {
            return bytes(RAMP[((share * RAMP.len() as f64) as usize).min(last)]);
        }
        let along = share.clamp(0.0, 1.0) as f32 * last as f32;
        let below = (along as usize).min(last - 1);
        let [from, to] = [below, below + 1].map(|it| Vec3::from(bytes(RAMP[it]).map(f32::from)));
        from.lerp(to, along - below as f32).to_array().map(|x| (x + 0.5) as u8)
    }

    /// One of the palette's eight colours, which repeat.
    pub fn palette(place: usize) -> [u8; 3] {
        bytes(PALETTE[place % PALETTE.len()])
    }

    /// The numbers at the two ends of the ramp.
    pub fn number_range(&self) -> [f64; 2] {
        self.numbers
    }

    /// The tuples that are black and white.
    pub fn tuple_range(&self) -> [DVec3; 2] {
        [0, 1].map(|end| self.components.map(|range| range[end]).into())
    }

    /// A smooth scale's strings in sorted order, each with its colour.
    pub fn strings(&self) -> impl ExactSizeIterator<Item = (&str, [u8; 3])> {
        self.strings.iter().enumerate().map(|(rank, text)| (text.as_str(), ranked(rank)))
    }

    fn string_color(&self, text: &str) -> Option<[u8; 3]> {
        match self.is_smooth {
            true => self.strings.binary_search_by_key(&text, String::as_str).ok().map(ranked),
            false => Some(Self::palette(hash::string(text) as usize)),
        }
    }
}

impl Kind {
    fn of(attribute: Attribute, is_smooth: bool) -> Self {
        match (attribute.ty(), attribute.tuple_size()) {
            (AttributeType::String, _) => Self::String,
            (_, 3..) => Self::Tuple,
            (_, 2) if is_smooth => Self::Tuple,
            _ => Self::Number,
        }
    }
}

/// The palette, and then twice more, each time darker.
fn ranked(rank: usize) -> [u8; 3] {
    let brightness = [1.0, 0.68, 0.42][rank / PALETTE.len() % 3];
    ColorScale::palette(rank).map(|byte| (f32::from(byte) * brightness) as u8)
}

fn bytes(color: u32) -> [u8; 3] {
    let [_, red, green, blue] = color.to_be_bytes();
    [red, green, blue]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Domain, Geometry};

    #[test]
    fn a_smooth_scale_tells_apart_what_a_stepped_one_does_not() {
        let points =
            Geometry::builder([Vec3::splat(2.0), Vec3::new(6.0, 3.0, 2.0), Vec3::splat(7.0)])
                .attribute(Domain::Point, "age", [10.0_f32, 10.5, 17.0])
                .text_attribute(Domain::Point, "kind", ["oak", "ash", "oak"]);
        let points = points.build().unwrap();
        let colors = |name, scale: fn([Attribute; 1]) -> ColorScale| {
            let attribute = points.points().get(name).unwrap();
            [0, 1, 2].map(|point| scale([attribute]).color(attribute, point).unwrap())
        };
        let (violet, yellow) = ([0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]);
        assert_eq!(colors("age", |it| ColorScale::stepped(it)), [violet, violet, yellow]);
        assert_eq!(colors("age", |it| ColorScale::smooth(it)), [violet, [69, 26, 105], yellow]);
        assert_eq!(colors("P", |it| ColorScale::stepped(it)), [[255; 3]; 3]);
        assert_eq!(colors("P", |it| ColorScale::smooth(it)), [[0; 3], [204, 51, 0], [255; 3]]);
        assert_eq!(colors("kind", |it| ColorScale::smooth(it)), [1, 0, 1].map(ColorScale::palette));
    }
}
