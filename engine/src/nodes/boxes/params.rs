//! Reading the params that several box nodes have.

use pcg_kernels::boxes::Fit;
use pcg_kernels::{Result, choices, ensure, refuse};

use crate::param::{Source, Varying, choice};

choice!(impl Fit { Error = "error", Clip = "clip", Scale = "scale" });

/// What each entry of a list of words stands for.
pub(super) fn meanings<T: Copy>(
    param: &str,
    words: &[String],
    known: &[(&str, T)],
) -> Result<Vec<T>> {
    let meaning = |word: &String| match known.iter().find(|(name, _)| name == word) {
        Some(&(_, meaning)) => Ok(meaning),
        None => {
            let names = choices(known.iter().map(|(name, _)| name));
            refuse!("param {param:?} has {word:?}, but each entry must be one of {names}")
        }
    };
    words.iter().map(meaning).collect()
}

/// The param with a plain value rounded to f32, which must not make it infinite.
pub(super) fn rounded<const WIDTH: usize>(param: &Varying<WIDTH>) -> Result<Varying<WIDTH>> {
    for &x in plain_numbers(param) {
        ensure!(
            (x as f32).is_finite(),
            "param {:?} has {x:e}, which is too large for f32",
            param.name
        );
    }
    Ok(param.rounded())
}

/// [`rounded`], which must not make a number 0 either.
pub(super) fn rounded_faithfully<const WIDTH: usize>(
    param: &Varying<WIDTH>,
) -> Result<Varying<WIDTH>> {
    for &x in plain_numbers(param) {
        let name = &param.name;
        ensure!(
            x == 0.0 || x as f32 != 0.0,
            "param {name:?} has {x:e}, which is too small for f32"
        );
    }
    rounded(param)
}

fn plain_numbers<const WIDTH: usize>(param: &Varying<WIDTH>) -> &[f64] {
    if let Source::Plain(numbers) = &param.source { numbers } else { &[] }
}
