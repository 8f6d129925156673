//! What a graph says about itself.

use crate::Result;
use crate::json::Json;

/// A graph's title, description and tags. They have no effect on cooking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meta {
    /// A short name.
    pub title: Option<String>,
    /// What the graph makes.
    pub description: Option<String>,
    /// Words to find it by.
    pub tags: Option<Vec<String>>,
}

impl Meta {
    pub(crate) fn read(json: &Json) -> Result<Self> {
        let meta = json.closed(&["title", "description", "tags"])?;
        Ok(Self {
            title: meta.optional("title", Json::text)?.map(ToString::to_string),
            description: meta.optional("description", Json::text)?.map(ToString::to_string),
            tags: meta.optional("tags", Json::texts)?,
        })
    }

    pub(crate) fn json(&self) -> Json {
        Json::sparse([
            ("title", self.title.as_deref().map(Json::from)),
            ("description", self.description.as_deref().map(Json::from)),
            ("tags", self.tags.as_ref().map(|tags| Json::array(tags.iter().map(String::as_str)))),
        ])
    }
}
