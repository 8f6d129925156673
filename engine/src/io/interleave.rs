//! From a plane for each component to a tuple for each element, as files want them.

use pcg_kernels::geometry::{Column, Numbers};
use pcg_kernels::isa::BLOCK;

/// Fills `tuples` with `finish` of a column's first elements. Components that it lacks are 1, which
/// is what alpha wants.
pub(super) fn interleave<const N: usize>(
    column: &Column,
    tuples: &mut [[f32; N]],
    finish: impl Fn([f32; N]) -> [f32; N],
) {
    let components: [_; N] = std::array::from_fn(|component| match component < column.width() {
        true => column.numbers(component),
        false => Numbers::Constant(1.0),
    });
    let constants = components.map(|numbers| numbers.as_constant().unwrap_or(0.0) as f32);
    if components.iter().all(|numbers| numbers.as_constant().is_some()) {
        return tuples.fill(finish(constants));
    }
    let mut planes = constants.map(|constant| [constant; BLOCK]);
    for (block, start) in tuples.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
        for (plane, numbers) in planes.iter_mut().zip(components) {
            let plane = &mut plane[..block.len()];
            match numbers {
                Numbers::Constant(_) => {}
                Numbers::F32(all) => plane.copy_from_slice(&all[start..start + block.len()]),
                all => plane.iter_mut().zip(start..).for_each(|(x, it)| *x = all.get(it) as f32),
            }
        }
        for (tuple, lane) in block.iter_mut().zip(0..BLOCK) {
            *tuple = finish(std::array::from_fn(|component| planes[component][lane]));
        }
    }
}
