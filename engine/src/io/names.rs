//! Turning users' names into ones that a format allows.

use rustc_hash::{FxHashMap, FxHashSet};

/// ASCII letters, digits and underscores, and no digit first.
pub(super) fn identifier(name: &str) -> String {
    let lead = (!name.starts_with(|first: char| !first.is_ascii_digit())).then_some('_');
    let letters = name.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' });
    lead.into_iter().chain(letters).collect()
}

/// The names given out in one scope.
#[derive(Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    repeats: FxHashMap<String, usize>,
}

impl Names {
    /// `name`, with a number after it if it has been given out before.
    pub fn unique(&mut self, name: String) -> String {
        let mut candidate = name.clone();
        while !self.taken.insert(candidate.clone()) {
            let repeats = self.repeats.entry(name.clone()).or_insert(1);
            *repeats += 1;
            candidate = format!("{name}_{repeats}");
        }
        candidate
    }
}
