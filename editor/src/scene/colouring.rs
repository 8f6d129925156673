//! The attribute that colours the scene, and where each item has it.

use std::collections::BTreeSet;

use eframe::egui::ecolor::linear_f32_from_gamma_u8;
use pcg_engine::glam::Vec3;
use pcg_engine::preview::ColorScale;
use pcg_engine::{Attribute, AttributeType, Batch, Domain, Geometry, Item};

/// Finest first, which is the order in which a name is looked for.
pub(super) const DOMAINS: [Domain; 4] =
    [Domain::Vertex, Domain::Point, Domain::Primitive, Domain::Detail];
/// For whatever lacks the attribute, and for a number that is not finite.
pub(super) const ABSENT: Vec3 = Vec3::splat(0.16);

/// One attribute's values as colours, on a scale that all the items share.
#[derive(Clone, Debug, PartialEq)]
pub struct Colouring {
    pub attribute: String,
    pub scale: ColorScale,
    pub legend: Legend,
}

/// The part of the scale that there is to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legend {
    Numbers,
    Tuples,
    Strings,
}

/// The attributes that any of the items could be coloured by.
pub fn attribute_names<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<String> {
    let names = items.flat_map(|item| {
        let domains =
            item.as_geometry().into_iter().flat_map(|it| DOMAINS.map(|d| it.attributes(d)));
        let batches = item.as_instances().into_iter().flatten();
        domains.chain(batches.flat_map(|it| [it.channels(), it.pose()])).flat_map(|it| it.all())
    });
    names.map(Attribute::name).collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}

pub(super) fn of_geometry<'a>(of: &'a Geometry, name: &str) -> Option<(Domain, Attribute<'a>)> {
    DOMAINS.into_iter().find_map(|domain| Some((domain, of.attributes(domain).get(name).ok()?)))
}

pub(super) fn of_batch<'a>(batch: &'a Batch, name: &str) -> Option<Attribute<'a>> {
    batch.channels().get(name).or_else(|_| batch.pose().get(name)).ok()
}

impl Colouring {
    /// It is `None` if no item has the attribute.
    pub fn new<'a>(name: &str, items: impl Iterator<Item = &'a Item>) -> Option<Self> {
        let found = items.flat_map(|item| {
            let geometry = item.as_geometry().and_then(|it| Some(of_geometry(it, name)?.1));
            let batches = item.as_instances().into_iter().flatten();
            geometry.into_iter().chain(batches.filter_map(|batch| of_batch(batch, name)))
        });
        let found: Vec<_> = found.collect();
        let legend = match (found.first()?.ty(), found[0].tuple_size()) {
            (AttributeType::String, _) => Legend::Strings,
            (_, 1) => Legend::Numbers,
            _ => Legend::Tuples,
        };
        Some(Self { attribute: name.to_owned(), scale: ColorScale::smooth(found), legend })
    }

    /// In linear RGB.
    pub(super) fn colour(&self, attribute: Attribute, element: usize) -> Vec3 {
        let colour = self.scale.color(attribute, element);
        colour.map_or(ABSENT, |bytes| bytes.map(linear_f32_from_gamma_u8).into())
    }
}
