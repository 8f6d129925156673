//! Reading geometries, models and images from files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_scheduler::FloatMode;

use super::flatten::flatten;
use super::gltf::{self, Wanted};
use super::model_folder::ModelFolder;
use super::survey_mesh::{checked, map_coordinates};
use super::{Importer, Model, Part, obj, table};
use crate::file::{OpenFile, extension_of};
use crate::image::{Decoding, decode};
use crate::{Error, Geometry, Image, Result};

impl Geometry {
    /// Reads a file by its extension: a mesh or lines from `.glb`, `.gltf` or `.obj`, or points from
    /// `.csv`, `.tsv` or `.parquet`. It needs the cargo feature `io`. For GeoJSON and other map
    /// data, use [`Importer::map_origin`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Importer::new().geometry(path)
    }

    /// [`load`](Self::load), for the bytes of a file with this name, such as `"roads.csv"`. A glTF
    /// whose buffers are files of their own needs [`Importer::files`].
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let own = Path::new(name).file_name().unwrap_or_default().to_owned();
        let (path, bytes) = (PathBuf::from(&own), Arc::<[u8]>::from(bytes));
        let read = move |asked: &str| match own == asked {
            true => Ok(Arc::clone(&bytes)),
            false => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "only one file's bytes were given; use Importer::files",
            )),
        };
        Importer::new().files(read).geometry(path)
    }
}

impl Image {
    /// Decodes the bytes of a PNG, TIFF, EXR or JPEG file, as a `sampleImage` node does by default: a
    /// PNG's palette becomes its colours. It needs the cargo feature `io`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Importer::new().decode(OpenFile::in_memory(bytes.to_vec()))
    }
}

/// A file's geometry, and the other files that it names.
pub(super) fn read_geometry(path: &Path, importer: &Importer) -> Result<(Geometry, Vec<PathBuf>)> {
    let (folder, map) = (ModelFolder::new(path, importer), importer.map.as_ref());
    let geometry = match &*extension_of(path) {
        "glb" | "gltf" if cfg!(not(feature = "io")) => Err(without_gltf()),
        "glb" | "gltf" => checked(flatten(gltf::read(&folder, Wanted::Shape)?.parts())?, map),
        "obj" => checked(obj::read_geometry(&folder)?, map),
        "csv" | "tsv" => table::read_csv(&importer.read_whole(path)?, importer),
        "parquet" | "geoparquet" => table::read_parquet(path, importer),
        "geojson" | "json" => table::read_geojson(&importer.read_whole(path)?, importer),
        other => {
            let known = ["glb", "gltf", "obj", "csv", "tsv", "parquet", "geojson", "json"];
            Err(Error::unknown("file extension", other, known))
        }
    };
    Ok((geometry?, folder.named.into_inner()))
}

fn without_gltf() -> Error {
    Error::invalid("this build does not read glTF; use OBJ, or bind the geometry")
}

impl Model {
    /// Reads the scene of a `.glb` or `.gltf` file, or the shapes of an `.obj` file, with their
    /// materials and textures. Nodes, skins and morph targets are applied; animations are left behind.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Importer::new().model(path)
    }
}

impl Importer {
    /// [`Image::from_bytes`], for a file and with these settings.
    pub fn image(&self, path: impl AsRef<Path>) -> Result<Image> {
        let path = path.as_ref();
        self.source.open(path).and_then(|file| self.decode(file)).map_err(|it| it.in_file(path))
    }

    fn decode(&self, file: OpenFile) -> Result<Image> {
        let _mode = FloatMode::standard();
        Ok(Image::of(Arc::new(decode(file, Decoding::default(), &self.exec())?)))
    }

    /// [`Model::load`], with these settings.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Model> {
        let (path, _mode) = (path.as_ref(), FloatMode::standard());
        let folder = ModelFolder::new(path, self);
        let model = match &*extension_of(path) {
            "glb" | "gltf" if cfg!(not(feature = "io")) => Err(without_gltf()),
            "glb" | "gltf" => gltf::read(&folder, Wanted::Materials),
            "obj" => obj::read_model(&folder),
            other => Err(Error::unknown("file extension", other, ["glb", "gltf", "obj"])),
        };
        let model =
            model.and_then(|model| model.charged(self)).map_err(|error| error.in_file(path))?;
        if model.parts().is_empty() {
            return Err(Error::invalid("the file has nothing to draw").in_file(path));
        }
        let warning = map_coordinates(model.parts().iter().flat_map(Part::positions).copied());
        Ok(warning.into_iter().fold(model, Model::with_warning).read_from(path))
    }
}
