//! The host's geometry.

use std::ffi::{c_char, c_void};

use parking_lot::Mutex;
use pcg_bindings::arguments::{tuples, with_primitives};
use pcg_engine::{AttributeType, Geometry, GeometryBuilder, Item};

use crate::attributes::{attribute_type, domain_of};
use crate::error::{Outcome, PcgError, guard};
use crate::handles::get;
use crate::item::PcgItem;
use crate::pointers::{array, give, text, texts};

/// A geometry of the host's, on its way in. Every array is copied, and a step that fails changes nothing.
pub struct PcgBuilder(Mutex<Geometry>);

fn step(
    builder: *mut PcgBuilder,
    change: impl FnOnce(GeometryBuilder) -> Outcome<GeometryBuilder>,
) -> *mut PcgError {
    guard(|| {
        let builder = get(builder)?;
        let mut geometry = builder.0.lock();
        *geometry = change(geometry.to_builder())?.build()?;
        Ok(())
    })
}

/// Starts a geometry with its points: x, y and z of each in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_new(
    positions: *const f32,
    float_count: usize,
    builder: *mut *mut PcgBuilder,
) -> *mut PcgError {
    guard(|| {
        give(builder, || {
            let positions = tuples("positions", array("positions", positions, float_count)?)?;
            Ok(PcgBuilder(Geometry::slice_builder(positions).build()?.into()))
        })
    })
}

/// The same for places far from the origin, which a level in cell space keeps exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_new_precise(
    positions: *const f64,
    double_count: usize,
    builder: *mut *mut PcgBuilder,
) -> *mut PcgError {
    guard(|| {
        give(builder, || {
            let positions = tuples("positions", array("positions", positions, double_count)?)?;
            Ok(PcgBuilder(Geometry::precise_builder(positions.iter().copied()).build()?.into()))
        })
    })
}

/// Sets the primitives to triangles. Setting primitives drops their and the vertices' attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_triangles(
    builder: *mut PcgBuilder,
    indices: *const u32,
    index_count: usize,
) -> *mut PcgError {
    step(builder, |it| Ok(it.triangles(array("indices", indices, index_count)?)))
}

/// Sets the primitives to polygons: all their points end to end, and how many each has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_polygons(
    builder: *mut PcgBuilder,
    indices: *const u32,
    index_count: usize,
    counts: *const u32,
    primitive_count: usize,
) -> *mut PcgError {
    step(builder, |it| {
        let indices = array("indices", indices, index_count)?;
        Ok(with_primitives(it, false, indices, array("counts", counts, primitive_count)?)?)
    })
}

/// The same for polylines. To close one, repeat its first point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_polylines(
    builder: *mut PcgBuilder,
    indices: *const u32,
    index_count: usize,
    counts: *const u32,
    primitive_count: usize,
) -> *mut PcgError {
    step(builder, |it| {
        let indices = array("indices", indices, index_count)?;
        Ok(with_primitives(it, true, indices, array("counts", counts, primitive_count)?)?)
    })
}

/// Sets an attribute on a `PCG_DOMAIN_`. `values` has `tuple_size` of them for each element in turn,
/// as its `PCG_TYPE_` lays them out. For `PCG_TYPE_STRING` it has one `const char *` for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_attribute(
    builder: *mut PcgBuilder,
    domain: u32,
    name: *const c_char,
    value_type: u32,
    tuple_size: usize,
    values: *const c_void,
    value_count: usize,
) -> *mut PcgError {
    step(builder, |it| {
        let (domain, name) = (domain_of(domain)?, text("name", name)?);
        let words = || array::<u32>("values", values.cast(), value_count);
        Ok(match attribute_type(value_type)? {
            AttributeType::F32 => {
                it.flat_attribute::<f32>(domain, name, tuple_size, bytemuck::cast_slice(words()?))
            }
            AttributeType::I32 => {
                it.flat_attribute::<i32>(domain, name, tuple_size, bytemuck::cast_slice(words()?))
            }
            AttributeType::U32 => it.flat_attribute(domain, name, tuple_size, words()?),
            AttributeType::Bool => {
                let flags = Vec::from_iter(words()?.iter().map(|&word| word != 0));
                it.flat_attribute(domain, name, tuple_size, &flags)
            }
            _ if tuple_size != 1 => Err("a string attribute has a tuple_size of 1".to_owned())?,
            _ => it.text_attribute(domain, name, texts("values", values.cast(), value_count)?),
        })
    })
}

/// Adds the standard point attributes that are missing, as a source node has them. Spawners and
/// many filters need those.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_builder_standard_attributes(builder: *mut PcgBuilder) -> *mut PcgError {
    step(builder, |it| Ok(it.standard_attributes()))
}

/// The geometry so far, as an item with these tags. The builder may go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_builder_item(
    builder: *const PcgBuilder,
    tags: *const *const c_char,
    tag_count: usize,
    item: *mut *mut PcgItem,
) -> *mut PcgError {
    guard(|| {
        give(item, || {
            let item = Item::from(get(builder)?.0.lock().clone());
            Ok(PcgItem(item.with_tags(texts("tags", tags, tag_count)?)))
        })
    })
}
