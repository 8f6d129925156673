//! Reading geometries, models and images from files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use pcg_scheduler::FloatMode;

use super::flatten::flatten;
use super::gltf::{self, Wanted};
use super::model::bounds;
use super::model_folder::ModelFolder;
use super::{Importer, Model, Part, obj, table};
use crate::file::{OpenFile, extension_of};
use crate::image::{Decoding, decode};
use crate::{Error, Geometry, Image, Result, Warning};

impl Geometry {
    /// Reads a file by its extension: a mesh or lines from `.glb`, `.gltf` or `.obj`, or points from
    /// `.csv`, `.tsv` or `.parquet`. It needs the cargo feature `io`.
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
    let folder = ModelFolder::new(path, importer);
    let geometry = match &*extension_of(path) {
        "glb" | "gltf" => checked(flatten(gltf::read(&folder, Wanted::Shape)?.parts())?),
        "obj" => checked(obj::read_geometry(&folder)?),
        "csv" | "tsv" => table::read_csv(&importer.read_whole(path)?, importer),
        "parquet" => table::read_parquet(path, importer),
        other => {
            let known = ["glb", "gltf", "obj", "csv", "tsv", "parquet"];
            Err(Error::unknown("file extension", other, known))
        }
    };
    Ok((geometry?, folder.named.into_inner()))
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

/// A mesh, with a warning if it seems to be on a map.
fn checked(mesh: Geometry) -> Result<Geometry> {
    let warning = map_coordinates(mesh.points().iter("P")?);
    Ok(warning.into_iter().fold(mesh, Geometry::with_warning))
}

/// Eastings and northings put a site 100 km or more from the origin, and further than it is wide.
/// A model in millimetres has numbers as large, but starts near the origin.
fn map_coordinates(positions: impl Iterator<Item = Vec3>) -> Option<Warning> {
    const FAR: f32 = 1e5;
    let (min, max) = bounds(positions);
    let distance = min.max(-max).max_element();
    let is_far = distance.is_finite() && distance >= FAR && distance > (max - min).max_element();
    is_far.then(|| {
        let step = distance.next_up() - distance;
        let message = format!(
            "it lies {distance:.0} from the origin, which looks like map coordinates; \
             they are read as they are, with Y up, and rounded to steps of {step}"
        );
        Warning::new("map-coordinates", message, "export it with Y up, about an origin on the site")
            .about_rounding(min.y.max(-max.y) < FAR)
    })
}
