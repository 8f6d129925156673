//! `rotateAttrs`: the attributes that hold directions, and turn with their points.

use pcg_kernels::geometry::{Attributes, NORMAL, Shape};
use pcg_kernels::stamp::Stamp;
use pcg_kernels::tape::{F32, F64};
use pcg_kernels::{Result, ensure};
use rustc_hash::FxHashSet;

use crate::lower::{Cloud, dot};

/// Refuses names that are not directions. Each must be on one of the `holders`, which are what was
/// `searched`.
pub(super) fn check<'a>(
    listed: &'a [String],
    holders: &[&Attributes],
    searched: &str,
) -> Result<FxHashSet<&'a str>> {
    let mut names = FxHashSet::default();
    for name in listed {
        ensure!(
            !Stamp::computes(name) && !matches!(name.as_str(), "boundsMin" | "boundsMax"),
            "\"rotateAttrs\" names {name:?}, which is part of a point's pose or box and not a \
             direction; remove it"
        );
        ensure!(names.insert(name.as_str()), "\"rotateAttrs\" lists {name:?} twice");
        let mut holders = holders.iter().filter(|it| it.get(name).is_some()).peekable();
        ensure!(
            holders.peek().is_some(),
            "\"rotateAttrs\" names {name:?}, which is not on {searched}; write it there, or remove it"
        );
        holders.try_for_each(|it| it.require_shaped(name, Shape::f32(3)).map(drop))?;
    }
    Ok(names)
}

/// Scales and then turns those of the named directions that are in the cloud. `normal` stays square to
/// its surface and comes out unit, and the others stay along it and keep their lengths.
pub(super) fn transform<'t>(
    cloud: &mut Cloud<'t>,
    names: &[String],
    turn: [F64<'t>; 4],
    factor: [F64<'t>; 3],
) {
    let ([x, y, z], zero, one) = (factor, turn[0].literal(0.0), turn[0].literal(1.0));
    for name in names {
        let Some(old) = cloud.floats::<3>(name).map(|it| it.map(F32::widen)) else { continue };
        let old_length = dot(old, old).sqrt();
        let (factor, wanted) = match name == NORMAL {
            // The inverse transpose times the determinant's size, which a factor of 0 leaves finite.
            true => {
                let sign = (-one).when((x * y * z).lt(zero), one);
                ([y * z, x * z, x * y].map(|cofactor| cofactor * sign), one)
            }
            false => (factor, old_length),
        };
        let scaled = [0, 1, 2].map(|k| old[k] * factor[k]);
        let length = dot(scaled, scaled).sqrt();
        let kept = [0, 1, 2].map(|k| old[k].when(length.eq(zero), scaled[k] / length * wanted));
        cloud.write(name, F64::rotate(turn, kept));
    }
}
