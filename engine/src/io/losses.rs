//! What a scene shows and a format cannot.

use std::collections::BTreeSet;

use glam::Vec3;

use super::materials::Slot;
use super::prototype::is_tinted;
use super::surface::Surface;
use super::{Axes, Exporter, Format, Model, Models, Part, batches, tscn};
use crate::{Cooked, Item, Warning};

const USE_GLB: &str = "write .glb, which keeps it";

pub(super) fn of(cooked: &Cooked, options: &Exporter, format: Format) -> Vec<Warning> {
    let assets: BTreeSet<_> =
        batches(cooked.drawn()).map(|it| (it.asset_id(), is_tinted(it))).collect();
    let mut warnings = Vec::new();
    match format {
        Format::Obj => {
            for (name, _) in cooked.drawn().filter(|(_, items)| items.iter().any(has_opacity)) {
                let message = format!("output {name:?}: OBJ leaves out the opacity in \"color\"");
                warnings.push(lost(message, "write .usda or .glb"));
            }
        }
        Format::Usda | Format::Tscn => {
            for (id, is_tinted) in assets.into_iter().filter(|it| options.name_of(it.0).is_none()) {
                let Some(model) = options.assets.get(id) else { continue };
                let losses = model.parts().iter().flat_map(|part| match format {
                    Format::Usda => Vec::from_iter(lost_in_usd(model, part, is_tinted)),
                    _ => Vec::from_iter(tscn::lost_in_godot(model, part)),
                });
                for loss in losses.collect::<BTreeSet<_>>() {
                    warnings.push(lost(format!("asset {id:?}: {loss}"), USE_GLB));
                }
            }
        }
        _ => {}
    }
    warnings
}

/// What the cells of a bake lose, as far as the models tell.
pub(super) fn of_cells(options: &Exporter, format: Format) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (id, model) in options.assets.iter().filter(|(id, _)| options.name_of(id).is_none()) {
        let is_textured = !model.materials().textures.is_empty();
        if format == Format::Usda && options.models == Models::Embed && is_textured {
            let message = format!("asset {id:?}: USD cells leave out its textures");
            warnings.push(lost(message, "bake with --models shared"));
        }
        let losses = model.parts().iter().flat_map(|part| tscn::lost_in_godot(model, part));
        let losses = losses.filter(|_| format == Format::Tscn);
        warnings.extend(losses.map(|loss| lost(format!("asset {id:?}: {loss}"), USE_GLB)));
    }
    warnings
}

/// For axes that a format has no way to state.
pub(super) fn of_axes(axes: Axes, format: Format) -> Option<Warning> {
    let message = match format {
        Format::Glb if axes != Axes::default() => "glTF is Y up, right-handed and in metres",
        Format::Usda if axes.mirrors() => "USD is right-handed",
        _ => return None,
    };
    let message = format!("{message}, so an importer will convert this file a second time");
    Some(Warning::new(
        "fixed-axes",
        message,
        "leave the axes as they are, unless your own code reads it",
    ))
}

fn lost(message: String, fix: &str) -> Warning {
    Warning::new("appearance-lost", &*message, fix).about(&message)
}

fn has_opacity(item: &Item) -> bool {
    let Some(Ok(Some(surface))) = item.as_geometry().map(Surface::of) else { return false };
    surface.colors.filter(|colors| colors.column.width() > 3).is_some_and(|colors| {
        let alphas = colors.column.numbers(3);
        (0..surface.geometry[colors.domain].len()).any(|element| alphas.get(element) < 1.0)
    })
}

/// A `UsdPreviewSurface` takes its colour from one place, and cannot multiply two.
fn lost_in_usd(model: &Model, part: &Part, is_tinted: bool) -> impl Iterator<Item = &'static str> {
    let material = model.material(part);
    let is_textured = material.is_some_and(|it| it.texture(Slot::BaseColor).is_some());
    let is_painted = part.colors.iter().any(|color| color.truncate() != Vec3::ONE);
    let has_color = is_painted || part.base_color.truncate() != Vec3::ONE;
    let losses = [
        (is_textured && is_painted, "USD shows its texture without its vertex colours"),
        (is_textured && is_tinted, "USD shows its texture without the instances' colours"),
        (
            !is_textured && is_tinted && has_color,
            "USD shows the instances' colours without its own",
        ),
        (
            material.is_some_and(|it| model.materials().has_uncommon_images(it)),
            "USD leaves out its textures that are not PNG or JPEG",
        ),
    ];
    losses.into_iter().filter_map(|(is_lost, loss)| is_lost.then_some(loss))
}
