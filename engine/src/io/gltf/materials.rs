//! Gathering a file's materials, with their images embedded.

use serde_json::Value;

use super::{File, index, invalid, names};
use crate::Result;
use crate::io::materials::{EmbeddedImage, Materials};

impl File<'_> {
    pub(super) fn materials(&self) -> Result<Materials> {
        let [materials, textures, samplers] =
            ["materials", "textures", "samplers"].map(|key| self.array(key).to_vec());
        let is_kept = |name: &&str| materials.iter().chain(&textures).any(|it| extends(it, name));
        let [extensions_used, extensions_required] = ["extensionsUsed", "extensionsRequired"]
            .map(|key| names(&self.json[key]).filter(is_kept).map(str::to_owned).collect());
        let images = self.array("images").iter().map(|it| self.image(it)).collect::<Result<_>>()?;
        Ok(Materials {
            materials,
            textures,
            samplers,
            images,
            extensions_used,
            extensions_required,
        })
    }

    fn image(&self, image: &Value) -> Result<EmbeddedImage> {
        let bytes = match image["uri"].as_str() {
            Some(uri) => self.fetch(uri)?,
            None => self.view(index(&image["bufferView"])?)?.to_vec(),
        };
        let media_type = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xFF, 0xD8, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', ..] => "image/webp",
            [0xAB, b'K', b'T', b'X', ..] => "image/ktx2",
            _ => return Err(invalid("a texture is not a PNG, JPEG, WebP or KTX2 image")),
        };
        Ok(EmbeddedImage { media_type, bytes })
    }
}

/// Whether an object, or one inside it, has this extension.
fn extends(json: &Value, name: &str) -> bool {
    let mut members = json.as_object().into_iter().flatten();
    json["extensions"].get(name).is_some() || members.any(|(_, member)| extends(member, name))
}
