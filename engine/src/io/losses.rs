//! What a scene shows and a format cannot.

use std::collections::BTreeSet;

use glam::Vec3;

use super::materials::Slot;
use super::surface::Surface;
use super::{Exporter, Format, Model, Part, usda};
use crate::{Cooked, Item, Warning};

const USE_GLB: &str = "write .glb, which keeps it";

pub(super) fn of(cooked: &Cooked, options: &Exporter, format: Format) -> Vec<Warning> {
    let items = cooked.drawn().flat_map(|(_, items)| items);
    let batches = items.filter_map(Item::as_instances).flatten();
    let assets: BTreeSet<_> =
        batches.map(|it| (it.asset_id(), it.channels.get("color").is_some())).collect();
    let mut warnings = Vec::new();
    match format {
        Format::Obj => {
            for (name, _) in cooked.drawn().filter(|(_, items)| items.iter().any(has_opacity)) {
                let message = format!("output {name:?}: OBJ leaves out the opacity in \"color\"");
                warnings.push(lost(message, "write .usda or .glb"));
            }
        }
        Format::Usda => {
            for (id, is_tinted) in assets {
                let Some(model) = options.assets.get(id) else { continue };
                let losses = model.parts().iter().flat_map(|it| lost_in_usd(model, it, is_tinted));
                for loss in losses.collect::<BTreeSet<_>>() {
                    warnings.push(lost(format!("asset {id:?}: {loss}"), USE_GLB));
                }
            }
        }
        _ => {}
    }
    warnings
}

/// For USD that is not saved as a file of its own, and so has no folder for textures.
pub(super) fn without_textures(options: &Exporter) -> impl Iterator<Item = Warning> {
    let textured =
        options.assets.iter().filter(|(_, model)| !model.materials().textures.is_empty());
    textured.map(|(id, _)| lost(format!("asset {id:?}: USD cells leave out its textures"), USE_GLB))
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
            material.is_some_and(|it| usda::unreadable_textures(model, it)),
            "USD leaves out its textures that are not PNG or JPEG",
        ),
    ];
    losses.into_iter().filter_map(|(is_lost, loss)| is_lost.then_some(loss))
}
