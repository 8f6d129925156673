//! Gathering a file's materials, with their images embedded.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{File, index, invalid};
use crate::Result;
use crate::io::materials::{EmbeddedImage, Materials};

impl File<'_> {
    pub(super) fn materials(&self) -> Result<Materials> {
        let [materials, textures, samplers] =
            ["materials", "textures", "samplers"].map(|key| self.array(key).to_vec());
        let mut kept = FxHashSet::default();
        materials.iter().chain(&textures).for_each(|it| add_extensions(it, &mut kept));
        let [extensions_used, extensions_required] =
            ["extensionsUsed", "extensionsRequired"].map(|key| {
                let names = self.array(key).iter().filter_map(Value::as_str);
                names.filter(|name| kept.contains(name)).map(str::to_owned).collect()
            });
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
            None => {
                let bytes = self.view(index(&image["bufferView"])?)?;
                self.folder.hold(bytes.len() as f64)?;
                bytes.to_vec()
            }
        };
        EmbeddedImage::new(bytes)
            .ok_or_else(|| invalid("a texture is not a PNG, JPEG, WebP, AVIF or KTX2 image"))
    }
}

/// Adds the extensions of an object, and of those inside it.
fn add_extensions<'a>(json: &'a Value, names: &mut FxHashSet<&'a str>) {
    let own = json["extensions"].as_object().into_iter().flatten();
    names.extend(own.map(|(name, _)| name.as_str()));
    json.as_object().into_iter().flatten().for_each(|(_, member)| add_extensions(member, names));
}
