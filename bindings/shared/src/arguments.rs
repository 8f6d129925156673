//! The engine's values, from a host's plain ones. What only a binding can get wrong is a `String`.

use pcg_engine::world::{Coord, View};
use pcg_engine::{Domain, GeometryBuilder, Graph, Image, Limits};

/// The domain of this name.
pub fn domain(name: &str) -> Result<Domain, String> {
    let found = Domain::ALL.into_iter().find(|it| it.name() == name);
    let names = Domain::ALL.map(Domain::name).join(", ");
    found.ok_or_else(|| format!("unknown domain {name:?}; there are: {names}"))
}

/// A cell's coordinate.
pub fn coord(places: &[i64]) -> Result<Coord, String> {
    match *places {
        [sector] => Ok([sector].into()),
        [x, z] => Ok([x, z].into()),
        [x, y, z] => Ok([x, y, z].into()),
        _ => Err(format!("a cell's coordinate has 1 to 3 numbers, not {}", places.len())),
    }
}

/// Whole tuples of `N`.
pub fn tuples<'a, T, const N: usize>(what: &str, flat: &'a [T]) -> Result<&'a [[T; N]], String> {
    match flat.as_chunks() {
        (tuples, []) => Ok(tuples),
        _ => Err(format!("{what} has {} numbers, which do not make tuples of {N}", flat.len())),
    }
}

/// A view that keeps going past failed cells, of each viewer's position and place on the paths.
pub fn view(viewers: impl IntoIterator<Item = ([f64; 3], Option<f64>)>) -> Result<View, String> {
    let one =
        |(position, arc): (_, Option<_>)| arc.into_iter().fold(View::at(position), View::along);
    let view = viewers.into_iter().map(one).reduce(View::and);
    view.map(View::keep_going).ok_or_else(|| "there must be at least one viewer".to_owned())
}

/// The default limits, but for those that are given.
pub fn limits(elements: Option<u64>, memory: Option<u64>) -> Limits {
    let limits = elements.into_iter().fold(Limits::default(), Limits::with_elements);
    memory.into_iter().fold(limits, Limits::with_memory)
}

/// Sets primitives, given all their points end to end and how many each one has.
pub fn with_primitives(
    builder: GeometryBuilder,
    are_polylines: bool,
    indices: &[u32],
    counts: &[u32],
) -> Result<GeometryBuilder, String> {
    let total: u64 = counts.iter().copied().map(u64::from).sum();
    if total != indices.len() as u64 {
        let len = indices.len();
        return Err(format!(
            "the primitives' counts add up to {total}, but there are {len} indices"
        ));
    }
    let mut rest = indices;
    let primitives = counts.iter().filter_map(|&count| rest.split_off(..count as usize));
    Ok(if are_polylines { builder.polylines(primitives) } else { builder.polygons(primitives) })
}

/// Supplies an image, but not under a path that no node has, where it would do nothing.
pub fn set_image(graph: &mut Graph, path: &str, image: Image) -> pcg_engine::Result<()> {
    // Asking for the pixels would decode a file that is there.
    if !graph.files().contains(&graph.folder().join(path)) {
        graph.image(path)?;
    }
    graph.set_image(path, image);
    Ok(())
}
