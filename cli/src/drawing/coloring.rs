//! Colouring marks by an attribute.

use std::fmt;

use anyhow::{Result, bail};
use pcg_engine::{Attribute, AttributeType, Domain, Geometry, Item};

use super::drawable;
use crate::report::item::attribute_list;
use crate::report::quoted;

const PALETTE: [u32; 8] =
    [0x4e79a7, 0xf28e2b, 0xe15759, 0x76b7b2, 0x59a14f, 0xedc948, 0xb07aa1, 0xff9da7];
const RAMP: [u32; 8] =
    [0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725];

/// An sRGB colour. It sorts as its text does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub u32);

impl Color {
    pub fn of_palette(place: usize) -> Self {
        Self(PALETTE[place % PALETTE.len()])
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// An attribute's colours, on one scale across all the items.
pub struct Coloring {
    pub name: String,
    /// Those of the domains being read that some geometry has it on.
    pub domains: Vec<Domain>,
    extremes: [f64; 2],
}

impl Coloring {
    /// Every geometry that can be drawn must have the attribute on one of `domains`.
    pub fn new(items: &[Item], name: &str, domains: &[Domain]) -> Result<Self> {
        let (mut found, [mut low, mut high]) = (Vec::new(), [f64::INFINITY, f64::NEG_INFINITY]);
        for (place, item) in items.iter().enumerate() {
            let Some((geometry, _)) = drawable(item) else { continue };
            let column = |&domain| Some((domain, geometry.attributes(domain).get(name).ok()?));
            let columns: Vec<_> = domains.iter().filter_map(column).collect();
            if columns.is_empty() {
                let listed = [Domain::Point, Domain::Primitive].map(|it| {
                    format!("\n  {it} attrs: {}", attribute_list(geometry.attributes(it)))
                });
                let read: Vec<_> = domains.iter().map(|domain| domain.name()).collect();
                let (read, name) = (read.join(" or "), quoted(name));
                bail!("item {place} has no {read} attribute {name}; it has{}", listed.concat());
            }
            found.extend(columns.iter().map(|&(domain, _)| domain));
            let ramped = columns.iter().filter(|(_, column)| column.tuple_size() < 3);
            for x in ramped.flat_map(|(_, column)| column.numbers(0)).filter(|x| x.is_finite()) {
                (low, high) = (low.min(x), high.max(x));
            }
        }
        let domains = domains.iter().copied().filter(|domain| found.contains(domain)).collect();
        Ok(Self { name: name.to_owned(), domains, extremes: [low, high] })
    }

    /// The colour of each element of a domain, unless the attribute is not read there.
    pub fn of<'a>(
        &'a self,
        geometry: &'a Geometry,
        domain: Domain,
    ) -> Option<impl Fn(usize) -> Color + 'a> {
        let column = geometry.attributes(domain).get(&self.name).ok()?;
        self.domains.contains(&domain).then_some(move |element| self.color(column, element))
    }

    fn color(&self, column: Attribute, element: usize) -> Color {
        let number = |component| column.number(element, component).unwrap_or(f64::NAN);
        if column.ty() == AttributeType::String {
            let text = column.text(element, 0).unwrap_or_default();
            return Color::of_palette(pcg_engine::hash::string(text) as usize);
        }
        if column.tuple_size() >= 3 {
            let byte = |channel| (number(channel).clamp(0.0, 1.0) * 255.0).round() as u32;
            return Color(byte(0) << 16 | byte(1) << 8 | byte(2));
        }
        let ([low, high], x) = (self.extremes, number(0));
        let step = if x.is_finite() && high > low { (x - low) / (high - low) * 8.0 } else { 0.0 };
        Color(RAMP[(step as usize).min(RAMP.len() - 1)])
    }
}
