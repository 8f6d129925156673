//! Colour by attribute.

use std::collections::BTreeSet;

use pcg_engine::glam::{DVec3, Vec3, vec3};
use pcg_engine::{Attribute, AttributeType, Batch, Domain, Geometry, Item};

/// Finest first, which is the order in which a name is looked for.
pub(super) const DOMAINS: [Domain; 4] =
    [Domain::Vertex, Domain::Point, Domain::Primitive, Domain::Detail];
/// For whatever lacks the attribute, and for NaN.
pub(super) const ABSENT: Vec3 = Vec3::splat(0.16);

/// One attribute's values as colours, on a scale that all the items share.
#[derive(Clone, Debug, PartialEq)]
pub struct Colouring {
    pub attribute: String,
    pub legend: Legend,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Legend {
    /// One number, along the [`ramp`].
    Range { min: f64, max: f64 },
    /// The first components, as red, green and blue.
    Components { min: DVec3, max: DVec3 },
    /// Sorted strings, each with its colour.
    Names(Vec<(String, Vec3)>),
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
        let range = |component| {
            let wide = found.iter().filter(|it| component < it.tuple_size());
            let numbers = wide.flat_map(|it| it.numbers(component)).filter(|x| x.is_finite());
            numbers
                .map(|x| [x, x])
                .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
                .unwrap_or([0.0; 2])
        };
        let legend = match (found.first()?.ty(), found[0].tuple_size()) {
            (AttributeType::String, _) => {
                let names: BTreeSet<_> = found.iter().flat_map(|it| it.distinct_texts()).collect();
                Legend::Names(names.into_iter().map(str::to_owned).zip((0..).map(hue)).collect())
            }
            (_, 1) => {
                let [min, max] = range(0);
                Legend::Range { min, max }
            }
            _ => {
                let ranges = [0, 1, 2].map(range);
                let [min, max] = [0, 1].map(|end| DVec3::from_array(ranges.map(|it| it[end])));
                Legend::Components { min, max }
            }
        };
        Some(Self { attribute: name.to_owned(), legend })
    }

    /// In linear RGB.
    pub(super) fn colour(&self, attribute: Attribute, element: usize) -> Vec3 {
        let share = |component, min: f64, max: f64| {
            let number = attribute.number(element, component).filter(|x| !x.is_nan())?;
            Some(if max > min {
                ((number - min) / (max - min)).clamp(0.0, 1.0) as f32
            } else {
                0.5
            })
        };
        let colour = match &self.legend {
            Legend::Range { min, max } => share(0, *min, *max).map(ramp),
            Legend::Components { min, max } => {
                let shares = [0, 1, 2].map(|axis| share(axis, min[axis], max[axis]).unwrap_or(0.0));
                Some(Vec3::from_array(shares).powf(2.2))
            }
            Legend::Names(names) => attribute.text(element, 0).and_then(|text| {
                Some(names[names.binary_search_by_key(&text, |it| &it.0).ok()?].1)
            }),
        };
        colour.unwrap_or(ABSENT)
    }
}

/// From deep violet through teal to yellow, ever lighter, in linear RGB.
pub fn ramp(share: f32) -> Vec3 {
    const STOPS: [Vec3; 5] = [
        vec3(0.06, 0.005, 0.12),
        vec3(0.04, 0.09, 0.3),
        vec3(0.015, 0.29, 0.27),
        vec3(0.12, 0.58, 0.12),
        vec3(0.95, 0.8, 0.02),
    ];
    let along = share * 4.0;
    let below = (along as usize).min(3);
    STOPS[below].lerp(STOPS[below + 1], along - below as f32)
}

/// Hues a golden angle apart, so that any first few differ well.
fn hue(place: u32) -> Vec3 {
    let angle = place as f32 * 2.4 + 3.6;
    Vec3::from_array(
        [0.0, 2.094, 4.189].map(|phase| (0.6 + 0.32 * (angle - phase).cos()).powf(2.2)),
    )
}
