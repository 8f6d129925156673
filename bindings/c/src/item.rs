//! Items: geometry, instances and values.

use std::{ptr, slice};

use pcg_engine::io::Model;
use pcg_engine::{Geometry, Item, ItemKind, Value};

use crate::attributes::{PcgAttributes, domain_of};
use crate::batch::PcgBatch;
use crate::error::{Outcome, PcgError, guard};
use crate::handles::get;
use crate::mesh::PcgMesh;
use crate::pointers::{PcgString, array, describe, give, nth, put, start};

pub const PCG_ITEM_GEOMETRY: u32 = 0;
pub const PCG_ITEM_INSTANCES: u32 = 1;
pub const PCG_ITEM_NUMBER: u32 = 2;
pub const PCG_ITEM_NUMBERS: u32 = 3;
pub const PCG_ITEM_TEXT: u32 = 4;
pub const PCG_ITEM_BOOL: u32 = 5;

/// A geometry, instances in one batch for each asset, or a value. It never changes.
pub struct PcgItem(pub Item);

impl PcgItem {
    fn geometry(&self) -> Outcome<&Geometry> {
        Ok(self.0.as_geometry().ok_or_else(|| "the item is not a geometry".to_owned())?)
    }
}

pub unsafe fn items(handles: *const *const PcgItem, count: usize) -> Outcome<Vec<Item>> {
    array("inputs", handles, count)?.iter().map(|&item| Ok(get(item)?.0.clone())).collect()
}

/// The fields that are not of its kind are zero.
#[repr(C)]
pub struct PcgItemInfo {
    pub size: usize,
    /// A `PCG_ITEM_` value.
    pub kind: u32,
    pub tag_count: usize,
    pub point_count: usize,
    /// The point of each vertex.
    pub vertex_points: *const u32,
    pub vertex_count: usize,
    /// The first vertex of each primitive, and how many it has.
    pub primitive_starts: *const u32,
    pub primitive_counts: *const u32,
    pub primitive_count: usize,
    pub batch_count: usize,
    /// A value's numbers. A bool has one: 0 or 1.
    pub numbers: *const f64,
    pub number_count: usize,
    pub text: PcgString,
}

/// Describes an item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_item_info(
    item: *const PcgItem,
    info: *mut PcgItemInfo,
) -> *mut PcgError {
    guard(|| {
        let item = &get(item)?.0;
        let (kind, numbers, text): (_, &[f64], _) = match item.kind() {
            ItemKind::Geometry(_) => (PCG_ITEM_GEOMETRY, &[], None),
            ItemKind::Instances(_) => (PCG_ITEM_INSTANCES, &[], None),
            ItemKind::Value(Value::Number(it)) => (PCG_ITEM_NUMBER, slice::from_ref(it), None),
            ItemKind::Value(Value::Numbers(all)) => (PCG_ITEM_NUMBERS, all, None),
            ItemKind::Value(Value::Text(text)) => (PCG_ITEM_TEXT, &[], Some(text.as_str())),
            ItemKind::Value(Value::Bool(it)) => {
                (PCG_ITEM_BOOL, if *it { &[1.0] } else { &[0.0] }, None)
            }
            other => Err(format!("this library cannot give {other:?}"))?,
        };
        let geometry = item.as_geometry();
        let view = |of: fn(&Geometry) -> &[u32]| geometry.map_or(ptr::null(), |it| start(of(it)));
        describe(info, |size| {
            Ok(PcgItemInfo {
                size,
                kind,
                tag_count: item.tags().len(),
                point_count: geometry.map_or(0, |it| it.points().len()),
                vertex_points: view(Geometry::vertex_points),
                vertex_count: geometry.map_or(0, |it| it.vertex_points().len()),
                primitive_starts: view(Geometry::primitive_starts),
                primitive_counts: view(Geometry::primitive_counts),
                primitive_count: geometry.map_or(0, |it| it.primitive_counts().len()),
                batch_count: item.as_instances().map_or(0, <[_]>::len),
                numbers: start(numbers),
                number_count: numbers.len(),
                text: text.into(),
            })
        })
    })
}

/// A view of one of its tags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_item_tag(
    item: *const PcgItem,
    index: usize,
    tag: *mut PcgString,
) -> *mut PcgError {
    guard(|| put(tag, nth("tag", get(item)?.0.tags().iter(), index)?.as_str().into()))
}

/// A geometry's attributes on a `PCG_DOMAIN_`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_item_attributes(
    item: *const PcgItem,
    domain: u32,
    attributes: *mut *mut PcgAttributes,
) -> *mut PcgError {
    guard(|| {
        give(attributes, || {
            Ok(PcgAttributes::of_geometry(get(item)?.geometry()?.clone(), domain_of(domain)?))
        })
    })
}

/// Makes a geometry ready to draw: its polygons as triangles and its polylines as segments, or else
/// its points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_item_mesh(
    item: *const PcgItem,
    mesh: *mut *mut PcgMesh,
) -> *mut PcgError {
    guard(|| give(mesh, || Ok(PcgMesh(Model::from_geometry(get(item)?.geometry()?)?))))
}

/// The instances of one asset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_item_batch(
    item: *const PcgItem,
    index: usize,
    batch: *mut *mut PcgBatch,
) -> *mut PcgError {
    guard(|| {
        give(batch, || {
            let item = get(item)?;
            let all =
                item.0.as_instances().ok_or_else(|| "the item is not instances".to_owned())?;
            Ok(PcgBatch(nth("batch", all.iter(), index)?.clone()))
        })
    })
}
