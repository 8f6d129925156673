//! `--attr`: the attribute that colours a picture, and the domains it is read on.

use std::fmt;

use anyhow::{Result, bail};
use pcg_engine::preview::ColorScale;
use pcg_engine::{Domain, Geometry, Item};

use super::drawable;
use crate::report::item::attribute_list;
use crate::report::quoted;

/// An sRGB colour. It sorts as its text does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub u32);

impl From<[u8; 3]> for Color {
    fn from([red, green, blue]: [u8; 3]) -> Self {
        Self(u32::from_be_bytes([0, red, green, blue]))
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
    scale: ColorScale,
}

impl Coloring {
    /// Every geometry that can be drawn must have the attribute on one of `domains`.
    pub fn new(items: &[Item], name: &str, domains: &[Domain]) -> Result<Self> {
        let mut found = Vec::new();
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
            found.extend(columns);
        }
        let is_found = |domain: &Domain| found.iter().any(|(it, _)| it == domain);
        let domains = domains.iter().copied().filter(is_found).collect();
        let scale = ColorScale::stepped(found.into_iter().map(|(_, column)| column));
        Ok(Self { name: name.to_owned(), domains, scale })
    }

    /// The colour of each element of a domain, unless the attribute is not read there.
    pub fn of<'a>(
        &'a self,
        geometry: &'a Geometry,
        domain: Domain,
    ) -> Option<impl Fn(usize) -> Color + 'a> {
        let column = geometry.attributes(domain).get(&self.name).ok()?;
        let color =
            move |element| self.scale.color(column, element).unwrap_or(self.scale.ramp(0.0));
        self.domains.contains(&domain).then_some(move |element| color(element).into())
    }
}
