//! Changing a running world. The cells that an edit reaches are cooked again by later polls.

use std::ffi::c_char;

use pcg_engine::world::World;
use pcg_engine::{Id, Param};

use crate::error::{Outcome, PcgError, guard};
use crate::graph::numbers;
use crate::handles::get;
use crate::image::PcgImage;
use crate::item::{PcgItem, items};
use crate::pointers::{array, text};
use crate::world::PcgWorld;

fn edit(world: *mut PcgWorld, change: impl FnOnce(&mut World) -> Outcome<()>) -> *mut PcgError {
    guard(|| change(&mut get(world)?.state.lock().world))
}

/// Sets one of the world's params, named without a "$", to one number or a vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_set_param(
    world: *mut PcgWorld,
    name: *const c_char,
    values: *const f64,
    count: usize,
) -> *mut PcgError {
    edit(world, |world| Ok(world.set_param(text("name", name)?, numbers(values, count)?)?))
}

/// The same for any value, as JSON: "true" or "\"oak\"".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_set_param_json(
    world: *mut PcgWorld,
    name: *const c_char,
    json: *const c_char,
) -> *mut PcgError {
    edit(world, |world| {
        let json = text("json", json)?;
        let value = serde_json::from_str(json).map(Param::Number);
        let value = value
            .or_else(|_| serde_json::from_str(json).map(Param::Bool))
            .or_else(|_| serde_json::from_str(json).map(Param::Text))
            .or_else(|_| serde_json::from_str(json).map(Param::Numbers))
            .or_else(|_| serde_json::from_str(json).map(Param::Texts))
            .map_err(|_| format!("{json:?} is not a number, a bool, a string or a list in JSON"))?;
        Ok(world.set_param(text("name", name)?, value)?)
    })
}

/// Sets an address of one level's graph, as `pcg_graph_set_json` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_set_json(
    world: *mut PcgWorld,
    level: *const c_char,
    address: *const c_char,
    json: *const c_char,
) -> *mut PcgError {
    edit(world, |world| {
        let (address, json) = (text("address", address)?, text("json", json)?);
        Ok(world.edit(text("level", level)?, |graph| graph.set_json(address, json))?)
    })
}

/// Replaces the items of a level's `dataInput` node. If that input has a reach, only the cells whose
/// parts change are cooked again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_set_input(
    world: *mut PcgWorld,
    level: *const c_char,
    node: *const c_char,
    inputs: *const *const PcgItem,
    count: usize,
) -> *mut PcgError {
    edit(world, |world| {
        Ok(world.set_input(text("level", level)?, text("node", node)?, items(inputs, count)?)?)
    })
}

/// Replaces an image. `path` is relative to the world file, or as a `sampleImage` node has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_set_image(
    world: *mut PcgWorld,
    path: *const c_char,
    image: *const PcgImage,
) -> *mut PcgError {
    edit(world, |world| Ok(world.set_image(text("path", path)?, get(image)?.0.clone())?))
}

/// Replaces a rectangle of an image, from a column and a row on. Only cells that read it are cooked again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_patch_image(
    world: *mut PcgWorld,
    path: *const c_char,
    column: usize,
    row: usize,
    patch: *const PcgImage,
) -> *mut PcgError {
    edit(world, |world| {
        Ok(world.patch_image(text("path", path)?, [column, row], &get(patch)?.0)?)
    })
}

/// Takes instances out by their ids, for good. Their cells are ready again, with no cook.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_remove_instances(
    world: *mut PcgWorld,
    ids: *const u64,
    id_count: usize,
) -> *mut PcgError {
    edit(world, |world| {
        let ids = array("ids", ids, id_count)?.iter().copied().map(Id::from);
        Ok(world.remove_instances(ids).map(drop)?)
    })
}

/// Limits the bytes that its cells hold, by leaving out the farthest. 0 lifts the limit.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_world_set_budget(world: *mut PcgWorld, bytes: usize) -> *mut PcgError {
    edit(world, |world| {
        world.set_budget((bytes > 0).then_some(bytes));
        Ok(())
    })
}

/// Loads cells from a bake in the native format, and cooks those that it lacks or has out of date.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_stream_from(
    world: *mut PcgWorld,
    folder: *const c_char,
) -> *mut PcgError {
    edit(world, |world| Ok(world.stream_from(text("folder", folder)?)?))
}
