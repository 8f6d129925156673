//! Naming and writing the columns that path nodes make.

use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, PRIMTYPE, Plane, Type};
use pcg_kernels::hash::combine;
use pcg_kernels::paths::pose::Poses;
use pcg_kernels::paths::sample::Samples;
use pcg_kernels::paths::{Blend, Polylines};
use pcg_kernels::{Exec, Result, ensure};
use rustc_hash::FxHashSet;

/// A param that names an attribute, and its value.
pub(super) type Named<'a> = (&'static str, &'a str);

/// Refuses an empty name.
pub(super) fn require_names(params: &[Named]) -> Result<()> {
    for (param, name) in params {
        ensure!(!name.is_empty(), "{param:?} is empty, but must name an attribute");
    }
    Ok(())
}

/// Refuses two params with one name. Empty ones name nothing.
pub(in crate::nodes) fn require_distinct(params: &[Named]) -> Result<()> {
    for (place, (param, name)) in params.iter().enumerate() {
        require_apart(&params[..place], (param, name))?;
    }
    Ok(())
}

/// Refuses any of `params` that has the name of `other`.
pub(super) fn require_apart(params: &[Named], (other, taken): Named) -> Result<()> {
    for (param, name) in params {
        ensure!(
            name.is_empty() || *name != taken,
            "{param:?} and {other:?} are both {name:?}, but must name different attributes"
        );
    }
    Ok(())
}

/// Refuses any of `params` that would write over the attribute `reserved`.
pub(super) fn forbid(params: &[Named], reserved: &str) -> Result<()> {
    for (param, name) in params {
        ensure!(*name != reserved, "{param:?} cannot be {reserved:?}; choose another name");
    }
    Ok(())
}

/// Refuses a list with an empty or a repeated name, and gives its names as a set.
pub(super) fn name_set<'a>(param: &str, names: &'a [String]) -> Result<FxHashSet<&'a str>> {
    let mut set = FxHashSet::default();
    for name in names {
        ensure!(!name.is_empty(), "{param:?} holds an empty name");
        ensure!(set.insert(name.as_str()), "{param:?} lists {name:?} twice");
    }
    Ok(set)
}

/// Refuses a `sampleArcAttr` that a primitive attribute would be carried over.
pub(super) fn check_sample_arc(input: &Geometry, name: &str) -> Result<()> {
    forbid(&[("sampleArcAttr", name)], PRIMTYPE)?;
    ensure!(
        name.is_empty() || input[Domain::Primitive].get(name).is_none(),
        "\"sampleArcAttr\" is {name:?}, but the samples get the primitive attribute of that name; \
         choose another"
    );
    Ok(())
}

/// Writes an f32 column whose default is zero.
pub(super) fn write(
    attributes: &mut Attributes,
    name: &str,
    planes: impl IntoIterator<Item = Plane>,
) -> Result<()> {
    attributes.set_slot(Column::new(name, Type::F32, planes))
}

/// Makes and writes a one-component column whose default is zero, unless its name is empty.
pub(super) fn write_optional<P: Into<Plane>>(
    attributes: &mut Attributes,
    name: &str,
    ty: Type,
    plane: impl FnOnce() -> Result<P>,
) -> Result<()> {
    match name {
        "" => Ok(()),
        _ => attributes.set_slot(Column::new(name, ty, [plane()?])),
    }
}

/// Replaces the first components of a column that exists. Its default stays.
pub(super) fn overwrite(
    points: &mut Attributes,
    name: &str,
    planes: impl IntoIterator<Item = Plane>,
) {
    let old = points.get_mut(name).into_iter().flat_map(Column::planes_mut);
    old.zip(planes).for_each(|(old, new)| *old = new);
}

/// Writes `P`, `tangent` and `curveU`.
pub(super) fn write_samples(points: &mut Attributes, samples: &Samples) -> Result<()> {
    overwrite(points, "P", samples.positions.clone());
    write(points, "tangent", samples.tangents.clone())?;
    write(points, "curveU", [samples.shares.clone()])
}

/// A standard cloud of `len` samples.
pub(super) fn sampled_cloud(len: usize, samples: &Samples, seeds: Plane) -> Result<Attributes> {
    let mut points = Attributes::standard(len);
    overwrite(&mut points, "seed", [seeds]);
    write_samples(&mut points, samples)?;
    Ok(points)
}

/// A standard cloud of turned and scaled samples.
pub(super) fn posed_cloud(poses: &Poses, seeds: Plane) -> Result<Attributes> {
    let mut points = sampled_cloud(poses.blocks.total(), &poses.samples, seeds)?;
    overwrite(&mut points, "rot", poses.rotations.clone());
    overwrite(&mut points, "scale", poses.scales.clone());
    Ok(points)
}

/// Seeds for `len` points, from the node's seed and each one's index.
pub(super) fn indexed_seeds(exec: &Exec, seed: u32, len: usize) -> Result<Plane> {
    Ok(exec.collect(len, |point| combine(&[seed, point as u32]))?.into())
}

/// Adds the point attributes of the `input` that `pointAttrs` names, as they are at the `blends`.
/// They may replace the standard columns that hold only defaults, but not those `written`.
pub(super) fn carry_points(
    exec: &Exec,
    input: &Geometry,
    (names, written): (&[String], &[&str]),
    blends: &[Blend],
    points: &mut Attributes,
) -> Result<()> {
    name_set("pointAttrs", names)?;
    for name in names {
        ensure!(
            !["P", "tangent", "curveU", "seed"].iter().chain(written).any(|own| own == name),
            "\"pointAttrs\" lists {name:?}, which this node writes itself; copy it to another name"
        );
        // An input with no points may have lost its columns.
        if !input.points().is_empty() || input.points().get(name).is_some() {
            points.set(Blend::column(exec, input.points().require(name)?, blends)?);
        }
    }
    Ok(())
}

/// Gives an output that has a primitive for each of the input's polylines their attributes.
pub(super) fn keep_primitives(
    exec: &Exec,
    input: &Geometry,
    lines: &Polylines,
    output: &mut Geometry,
) -> Result<()> {
    let kept = input[Domain::Primitive].keep(exec, lines.primitives())?;
    for column in kept.columns().iter().filter(|column| column.name() != PRIMTYPE) {
        output[Domain::Primitive].set(column.clone());
    }
    Ok(())
}
