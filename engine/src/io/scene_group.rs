//! What the root file of a bake refers to.

/// The scenes of one level.
pub(crate) struct SceneGroup<'a> {
    pub name: &'a str,
    /// Whether no other group shows the same things in more detail.
    pub shows: bool,
    /// The name of each, which is an identifier, and its path from the root file.
    pub scenes: Vec<(String, String)>,
}
