//! Loading, editing and saving graphs.

use std::ffi::c_char;

use parking_lot::Mutex;
use pcg_bindings::arguments::set_image;
use pcg_bindings::report;
use pcg_engine::io::Importer;
use pcg_engine::{Graph, NodePin, Param, Registry};

use crate::error::{Outcome, PcgError, guard};
use crate::files::{PcgFiles, reading};
use crate::handles::get;
use crate::image::PcgImage;
use crate::item::{PcgItem, items};
use crate::pointers::{array, give, text};
use crate::text::PcgText;
use crate::warnings::PcgWarnings;

/// A graph. Each edit is checked at once, and one that is refused changes nothing. A cook works on
/// the graph as it was when that began, so another thread may go on editing.
pub struct PcgGraph(Mutex<Graph>);

impl PcgGraph {
    pub fn snapshot(&self) -> Graph {
        self.0.lock().clone()
    }
}

unsafe fn make(out: *mut *mut PcgGraph, graph: impl FnOnce() -> Outcome<Graph>) -> *mut PcgError {
    guard(|| give(out, || Ok(PcgGraph(graph()?.into()))))
}

fn edit(graph: *mut PcgGraph, change: impl FnOnce(&mut Graph) -> Outcome<()>) -> *mut PcgError {
    guard(|| change(&mut get(graph)?.0.lock()))
}

unsafe fn read<T: Send + Sync + 'static>(
    graph: *const PcgGraph,
    out: *mut *mut T,
    make: impl FnOnce(&Graph) -> Outcome<T>,
) -> *mut PcgError {
    guard(|| give(out, || make(&get(graph)?.0.lock())))
}

unsafe fn pin<'a>(node: *const c_char, pin: *const c_char) -> Outcome<NodePin<'a>> {
    Ok((text("a node's id", node)?, text("a pin's name", pin)?))
}

/// One number, or a list of any other length.
pub unsafe fn numbers(values: *const f64, count: usize) -> Outcome<Param> {
    Ok(match array("values", values, count)? {
        &[number] => number.into(),
        list => list.into(),
    })
}

/// Makes an empty graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_new(seed: u32, graph: *mut *mut PcgGraph) -> *mut PcgError {
    make(graph, || Ok(Graph::new(seed)))
}

/// Loads a graph file and those that it names, from `files`, or from the disk if that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_load(
    path: *const c_char,
    files: *const PcgFiles,
    graph: *mut *mut PcgGraph,
) -> *mut PcgError {
    make(graph, || {
        Ok(reading(Importer::new(), files)?
            .load_graph(&Registry::builtin(), text("path", path)?)?)
    })
}

/// Makes a graph of the text of a graph file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_from_json(
    json: *const c_char,
    graph: *mut *mut PcgGraph,
) -> *mut PcgError {
    make(graph, || Ok(Graph::from_json(text("json", json)?)?))
}

/// Makes a copy, to edit apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_copy(
    graph: *const PcgGraph,
    copy: *mut *mut PcgGraph,
) -> *mut PcgError {
    make(copy, || Ok(get(graph)?.snapshot()))
}

/// The text of a graph file. What the host has bound is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_to_json(
    graph: *const PcgGraph,
    json: *mut *mut PcgText,
) -> *mut PcgError {
    read(graph, json, |graph| Ok(PcgText(graph.to_json()?)))
}

/// Writes a graph file, whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_save(
    graph: *const PcgGraph,
    path: *const c_char,
) -> *mut PcgError {
    guard(|| Ok(get(graph)?.snapshot().save(text("path", path)?)?))
}

/// JSON with its "nodes", "outputs" and "addresses", from which a tool can make knobs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_describe(
    graph: *const PcgGraph,
    json: *mut *mut PcgText,
) -> *mut PcgError {
    read(graph, json, |graph| Ok(PcgText(report::graph(graph).to_string())))
}

/// What is probably not meant, as far as the document alone tells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_warnings(
    graph: *const PcgGraph,
    warnings: *mut *mut PcgWarnings,
) -> *mut PcgError {
    read(graph, warnings, |graph| Ok(graph.warnings().as_slice().into()))
}

/// The value at an address, as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_get_json(
    graph: *const PcgGraph,
    address: *const c_char,
    json: *mut *mut PcgText,
) -> *mut PcgError {
    read(graph, json, |graph| Ok(PcgText(graph.get(text("address", address)?)?.to_json())))
}

/// Sets "seed", "$name" or "node.param" to one number, or to a vector or list of another length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_set_numbers(
    graph: *mut PcgGraph,
    address: *const c_char,
    values: *const f64,
    count: usize,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.set(text("address", address)?, numbers(values, count)?)?))
}

/// Sets a string, a choice, or a field such as "@P.y > $cut".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_set_text(
    graph: *mut PcgGraph,
    address: *const c_char,
    value: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.set(text("address", address)?, text("value", value)?)?))
}

/// Sets any value, as a graph file would have it: "true", "[4]" or a field's object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_set_json(
    graph: *mut PcgGraph,
    address: *const c_char,
    json: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.set_json(text("address", address)?, text("json", json)?)?))
}

/// Binds items to a `dataInput` node, from a builder or another cook. Nothing is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_set_input(
    graph: *mut PcgGraph,
    node: *const c_char,
    inputs: *const *const PcgItem,
    count: usize,
) -> *mut PcgError {
    edit(graph, |graph| {
        Ok(graph.set(&format!("{}.items", text("node", node)?), items(inputs, count)?)?)
    })
}

/// Supplies the pixels of every `sampleImage` node whose `path` is this text. No file is read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_set_image(
    graph: *mut PcgGraph,
    path: *const c_char,
    image: *const PcgImage,
) -> *mut PcgError {
    edit(graph, |graph| Ok(set_image(graph, text("path", path)?, get(image)?.0.clone())?))
}

/// Adds a node of a type, such as "pointGrid".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_add_node(
    graph: *mut PcgGraph,
    id: *const c_char,
    type_name: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.add_node(text("id", id)?, text("type_name", type_name)?)?))
}

/// Adds a node that runs a primitive, such as "shape/ring".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_add_primitive(
    graph: *mut PcgGraph,
    id: *const c_char,
    name: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.add_primitive(text("id", id)?, text("name", name)?)?))
}

/// Removes a node, with its wires and outputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_remove_node(
    graph: *mut PcgGraph,
    id: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.remove_node(text("id", id)?)?))
}

/// Declares a graph param of 1, 3 or 4 numbers, which fields read as "$name".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_add_param(
    graph: *mut PcgGraph,
    name: *const c_char,
    values: *const f64,
    count: usize,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.add_param(text("name", name)?, numbers(values, count)?)?))
}

/// Wires an output pin to an input pin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_connect(
    graph: *mut PcgGraph,
    from_node: *const c_char,
    from_pin: *const c_char,
    to_node: *const c_char,
    to_pin: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.connect(pin(from_node, from_pin)?, pin(to_node, to_pin)?)?))
}

/// Cuts a wire, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_disconnect(
    graph: *mut PcgGraph,
    from_node: *const c_char,
    from_pin: *const c_char,
    to_node: *const c_char,
    to_pin: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| {
        Ok(graph.disconnect(pin(from_node, from_pin)?, pin(to_node, to_pin)?).map(drop)?)
    })
}

/// Declares a node's pin as an output of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_add_output(
    graph: *mut PcgGraph,
    name: *const c_char,
    node: *const c_char,
    node_pin: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.add_output(text("name", name)?, pin(node, node_pin)?)?))
}

/// Takes an output away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_graph_remove_output(
    graph: *mut PcgGraph,
    name: *const c_char,
) -> *mut PcgError {
    edit(graph, |graph| Ok(graph.remove_output(text("name", name)?)?))
}
