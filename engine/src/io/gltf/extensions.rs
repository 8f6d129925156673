//! The extensions that a file may require.

use serde::Deserialize;
use serde_json::Value;

use super::invalid;
use crate::error::shortened;
use crate::io::materials::TEXTURE_TRANSFORM;
use crate::{Error, Result};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LEVELS_OF_DETAIL: &str = "MSFT_lod";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";

const APPLIED: &[&str] = &[INSTANCING, VISIBILITY, TEXTURE_TRANSFORM, "KHR_mesh_quantization"];

/// These are copied with the materials and textures that have them.
const CARRIED: &[&str] = &[
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_texture_basisu",
];

/// These say nothing of the meshes as they first appear.
const IRRELEVANT: &[&str] = &[
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp_json_ld",
];

const COMPRESSIONS: &[&str] =
    &["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Refuses a file that cannot be drawn rightly without an extension that is not known here.
pub(super) fn check_required(json: &Value) -> Result<()> {
    let required = Option::<Vec<&str>>::deserialize(&json["extensionsRequired"])
        .map_err(|_| invalid("\"extensionsRequired\" is not a list of names"))?;
    let is_known = |name: &&str| [APPLIED, CARRIED, IRRELEVANT].iter().any(|it| it.contains(name));
    let unknown: Vec<_> = required.into_iter().flatten().filter(|it| !is_known(it)).collect();
    if let Some(name) = unknown.iter().find(|it| COMPRESSIONS.contains(it)) {
        return Err(Error::invalid(format!("cannot read {name}; export it without compression")));
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = unknown.iter().take(8).map(|it| format!("{:?}", shortened(it))).collect();
    Err(Error::invalid(format!(
        "cannot read the required extension {}; export the file without it",
        names.join(" or ")
    )))
}
