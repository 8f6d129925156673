//! A geometry's attributes on one domain, or a batch's channels.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};

use parking_lot::Mutex;
use pcg_bindings::columns;
use pcg_engine::{Attribute, AttributeType, Attributes, Batch, Component, Domain, Geometry};

use crate::error::{Outcome, PcgError, guard};
use crate::handles::get;
use crate::pointers::{PcgString, describe, fill, nth, put, start, text};

pub const PCG_DOMAIN_POINT: u32 = 0;
pub const PCG_DOMAIN_VERTEX: u32 = 1;
pub const PCG_DOMAIN_PRIMITIVE: u32 = 2;
pub const PCG_DOMAIN_DETAIL: u32 = 3;

/// `float`.
pub const PCG_TYPE_F32: u32 = 0;
/// `int32_t`.
pub const PCG_TYPE_I32: u32 = 1;
/// `uint32_t`.
pub const PCG_TYPE_U32: u32 = 2;
/// `uint32_t`, 0 or 1.
pub const PCG_TYPE_BOOL: u32 = 3;
pub const PCG_TYPE_STRING: u32 = 4;

const TYPES: [(u32, AttributeType); 5] = [
    (PCG_TYPE_F32, AttributeType::F32),
    (PCG_TYPE_I32, AttributeType::I32),
    (PCG_TYPE_U32, AttributeType::U32),
    (PCG_TYPE_BOOL, AttributeType::Bool),
    (PCG_TYPE_STRING, AttributeType::String),
];

pub fn attribute_type(number: u32) -> Outcome<AttributeType> {
    let found = TYPES.iter().find(|it| it.0 == number);
    Ok(found.ok_or_else(|| format!("{number} is not a PCG_TYPE_ value"))?.1)
}

pub fn domain_of(number: u32) -> Outcome<Domain> {
    Ok(match number {
        PCG_DOMAIN_POINT => Domain::Point,
        PCG_DOMAIN_VERTEX => Domain::Vertex,
        PCG_DOMAIN_PRIMITIVE => Domain::Primitive,
        PCG_DOMAIN_DETAIL => Domain::Detail,
        other => Err(format!("{other} is not a PCG_DOMAIN_ value"))?,
    })
}

/// A geometry's attributes on one domain, or a batch's channels.
pub struct PcgAttributes {
    owner: Owner,
    /// A place that stays, for each value that a plane has repeated.
    repeated: Mutex<HashMap<u32, Box<u32>>>,
}

enum Owner {
    Geometry(Geometry, Domain),
    Batch(Batch),
}

impl PcgAttributes {
    pub fn of_geometry(geometry: Geometry, domain: Domain) -> Self {
        Self { owner: Owner::Geometry(geometry, domain), repeated: Mutex::default() }
    }

    pub fn of_batch(batch: Batch) -> Self {
        Self { owner: Owner::Batch(batch), repeated: Mutex::default() }
    }

    fn table(&self) -> Attributes<'_> {
        match &self.owner {
            Owner::Geometry(geometry, domain) => geometry.attributes(*domain),
            Owner::Batch(batch) => batch.channels(),
        }
    }

    unsafe fn typed(&self, name: *const c_char, value_type: u32) -> Outcome<Attribute<'_>> {
        let (found, wanted) = (self.table().get(text("name", name)?)?, attribute_type(value_type)?);
        if found.ty() != wanted {
            Err(format!("attribute {:?} is {}, not {wanted}", found.name(), found.ty()))?;
        }
        Ok(found)
    }
}

#[repr(C)]
pub struct PcgAttributesInfo {
    pub size: usize,
    pub element_count: usize,
    pub attribute_count: usize,
    /// Whether an `assignId` node has named the elements.
    pub has_ids: u32,
}

#[repr(C)]
pub struct PcgAttributeInfo {
    pub size: usize,
    pub name: PcgString,
    /// A `PCG_TYPE_` value.
    pub value_type: u32,
    pub tuple_size: usize,
}

/// A view of one component of every element. That of element `i` is `data[i * stride]`.
#[repr(C)]
pub struct PcgPlane {
    pub size: usize,
    pub data: *const c_void,
    pub count: usize,
    /// 1, or 0 if one value stands for all. Equal values may come in either form.
    pub stride: usize,
}

/// Describes them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_info(
    attributes: *const PcgAttributes,
    info: *mut PcgAttributesInfo,
) -> *mut PcgError {
    guard(|| {
        let attributes = get(attributes)?;
        let table = attributes.table();
        let (element_count, attribute_count) = (table.len(), table.all().len());
        let has_ids = table.ids().is_some().into();
        describe(info, |size| {
            Ok(PcgAttributesInfo { size, element_count, attribute_count, has_ids })
        })
    })
}

unsafe fn describe_one(attribute: Attribute, info: *mut PcgAttributeInfo) -> Outcome<()> {
    let value_type = TYPES.iter().find(|it| it.1 == attribute.ty()).map_or(u32::MAX, |it| it.0);
    let (name, tuple_size) = (attribute.name().into(), attribute.tuple_size());
    describe(info, |size| Ok(PcgAttributeInfo { size, name, value_type, tuple_size }))
}

/// Describes the one at an index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_get(
    attributes: *const PcgAttributes,
    index: usize,
    info: *mut PcgAttributeInfo,
) -> *mut PcgError {
    guard(|| describe_one(nth("attribute", get(attributes)?.table().all(), index)?, info))
}

/// Describes the one of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_find(
    attributes: *const PcgAttributes,
    name: *const c_char,
    info: *mut PcgAttributeInfo,
) -> *mut PcgError {
    guard(|| describe_one(get(attributes)?.table().get(text("name", name)?)?, info))
}

/// A view of one component, such as every point's y. `value_type` must be the attribute's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_plane(
    attributes: *const PcgAttributes,
    name: *const c_char,
    value_type: u32,
    component: usize,
    plane: *mut PcgPlane,
) -> *mut PcgError {
    guard(|| {
        let attributes = get(attributes)?;
        let attribute = attributes.typed(name, value_type)?;
        let (data, stride) = match columns::words(attribute, component)? {
            Component::Slice(words) => (start(words), 1),
            Component::Uniform(word) => {
                let mut repeated = attributes.repeated.lock();
                ((&raw const **repeated.entry(word).or_insert_with(|| word.into())).cast(), 0)
            }
        };
        describe(plane, |size| Ok(PcgPlane { size, data, count: attribute.len(), stride }))
    })
}

/// Writes whole tuples, one after another. `value_count` must be the elements times the tuple size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_copy(
    attributes: *const PcgAttributes,
    name: *const c_char,
    value_type: u32,
    values: *mut c_void,
    value_count: usize,
) -> *mut PcgError {
    guard(|| {
        let attributes = get(attributes)?;
        let attribute = attributes.typed(name, value_type)?;
        let planes = (0..attribute.tuple_size()).map(|it| columns::words(attribute, it));
        let planes = planes.collect::<Result<Vec<_>, _>>()?;
        let tuple = |element| {
            planes.iter().map(move |plane| match *plane {
                Component::Slice(words) => words[element],
                Component::Uniform(word) => word,
            })
        };
        let words = (0..attribute.len()).flat_map(tuple);
        fill::<u32>((values.cast(), value_count), attribute.len() * planes.len(), words)
    })
}

/// A view of one element's string. `component` is 0 unless it has several.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_text(
    attributes: *const PcgAttributes,
    name: *const c_char,
    element: usize,
    component: usize,
    view: *mut PcgString,
) -> *mut PcgError {
    guard(|| {
        let attributes = get(attributes)?;
        let attribute = attributes.typed(name, PCG_TYPE_STRING)?;
        nth("element", 0..attribute.len(), element)?;
        nth("component", 0..attribute.tuple_size(), component)?;
        put(view, attribute.text(element, component).into())
    })
}

/// Writes each element's id, which a game may save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_attributes_copy_ids(
    attributes: *const PcgAttributes,
    ids: *mut u64,
    id_count: usize,
) -> *mut PcgError {
    guard(|| {
        let attributes = get(attributes)?;
        let all = attributes.table().ids();
        let all = all.ok_or_else(|| "the elements have no ids; add an assignId node".to_owned())?;
        fill((ids, id_count), all.len(), all.map(u64::from))
    })
}
