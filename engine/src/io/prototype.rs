//! What the instances of a batch are drawn with.

use std::fmt;
use std::str::FromStr;

use super::{Exporter, Model};
use crate::placeholder::Placeholder;
use crate::{Batch, Error, Result};

/// Where the models of a scene's assets are kept. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Models {
    /// `embed`: in every file that uses them.
    #[default]
    Embed,
    /// `shared`: each in one file of the folder `assets`, which scenes refer to.
    Shared,
    /// `names`: nowhere. A scene has only each asset's name.
    Names,
}

impl Models {
    const ALL: [Self; 3] = [Self::Embed, Self::Shared, Self::Names];

    fn name(self) -> &'static str {
        ["embed", "shared", "names"][self as usize]
    }
}

impl FromStr for Models {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::unknown("way to keep models", name, Self::ALL.map(Self::name)))
    }
}

impl fmt::Display for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub(super) enum Prototype<'a> {
    Embedded(Model),
    Shared(Model),
    Named(&'a str),
}

impl Exporter {
    /// `multiplies` says whether a renderer multiplies an instance's colour by the model's. That
    /// colour is to replace a placeholder's, which is then white.
    pub(super) fn prototype<'a>(&'a self, batch: &'a Batch, multiplies: bool) -> Prototype<'a> {
        let id = batch.asset_id();
        if let Some(name) = self.name_of(id) {
            return Prototype::Named(name);
        }
        let model = match self.assets.get(id) {
            Some(model) => model.clone(),
            None if multiplies && is_tinted(batch) => {
                Model::of_placeholder(&Placeholder::of(id).whitened())
            }
            None => Model::placeholder(id),
        };
        match self.models {
            Models::Shared => Prototype::Shared(model.in_axes(self.axes)),
            _ => Prototype::Embedded(model.in_axes(self.axes)),
        }
    }

    /// What stands for an asset that is written as a name alone.
    pub(super) fn name_of<'a>(&'a self, id: &'a str) -> Option<&'a str> {
        let given = self.asset_names.get(id).map(String::as_str);
        given.or((self.models == Models::Names).then_some(id))
    }
}

pub(super) fn is_tinted(batch: &Batch) -> bool {
    batch.channels.get("color").is_some()
}
