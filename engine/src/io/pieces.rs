//! A model's levels of detail and colliders, told by the names that game engines go by.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    /// It belongs to no one level of detail.
    Body,
    /// The lower its number, the finer it is.
    Detail(u32),
    Collider,
}

impl Role {
    /// What the name of an object in a model's file says that it is.
    pub fn of(name: &str) -> Self {
        const UNREAL_COLLIDERS: [&str; 5] = ["ucx", "ubx", "usp", "ucp", "mcdcx"];
        const COLLIDERS: [&str; 4] = ["colonly", "convcolonly", "collider", "collision"];
        let name = name.to_ascii_lowercase();
        let words = name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let words = Vec::from_iter(words);
        // Modellers number their copies.
        let last = words.iter().rfind(|word| word.parse::<u32>().is_err());
        if words.first().is_some_and(|it| UNREAL_COLLIDERS.contains(it))
            || last.is_some_and(|it| COLLIDERS.contains(it))
        {
            return Self::Collider;
        }
        let level = |place: usize| match words[place].strip_prefix("lod")? {
            "" => words.get(place + 1)?.parse().ok(),
            number => number.parse().ok(),
        };
        (0..words.len()).rev().find_map(level).map_or(Self::Body, Self::Detail)
    }
}

/// An object that a model's file has named as a level of detail or a collider.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub name: Arc<str>,
    pub role: Role,
}

impl Object {
    pub fn named(name: &str) -> Option<Self> {
        let role = Role::of(name);
        (role != Role::Body).then(|| Self { name: name.into(), role })
    }
}

/// The parts of one such object, or all those of none.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub object: Option<Object>,
    /// Their places among the model's.
    pub parts: Range<usize>,
    /// Whether it is part of the model as it is seen from near by.
    pub is_drawn: bool,
}

impl Piece {
    pub fn name<'a>(&'a self, asset: &'a str) -> &'a str {
        self.object.as_ref().map_or(asset, |object| &object.name)
    }

    pub fn role(&self) -> Role {
        self.object.as_ref().map_or(Role::Body, |object| object.role)
    }
}

/// Puts the parts that are drawn first. A model that would have all or none of them drawn is one piece.
pub(super) fn sorted(parts: Vec<Part>) -> (Vec<Part>, Vec<Piece>) {
    let role = |part: &Part| part.object.as_ref().map_or(Role::Body, |object| object.role);
    let finest = parts.iter().map(role).filter(|it| matches!(it, Role::Detail(_))).min();
    let is_drawn = |role| role == Role::Body || Some(role) == finest;
    let drawn = parts.iter().filter(|part| is_drawn(role(part))).count();
    if drawn == 0 || drawn == parts.len() {
        let whole = Piece { object: None, parts: 0..parts.len(), is_drawn: true };
        return (parts, vec![whole]);
    }
    let mut objects = IndexMap::<_, Vec<Part>>::new();
    for part in parts {
        let name = part.object.as_ref().map(|object| Arc::clone(&object.name));
        objects.entry((role(&part), name)).or_default().push(part);
    }
    objects.sort_by_key(|(role, _), _| *role);
    let (mut parts, mut pieces) = (Vec::new(), Vec::new());
    for ((role, _), own) in objects {
        let (object, start) = (own[0].object.clone(), parts.len());
        parts.extend(own);
        pieces.push(Piece { object, parts: start..parts.len(), is_drawn: is_drawn(role) });
    }
    (parts, pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_the_roles_that_engines_give_them() {
        for (name, role) in [
            ("Oak_LOD0", Role::Detail(0)),
            ("oak lod 2", Role::Detail(2)),
            ("Oak_LOD1.003", Role::Detail(1)),
            ("Oak_LOD3_leaves", Role::Detail(3)),
            ("UCX_Oak_LOD0_01", Role::Collider),
            ("oak-colonly", Role::Collider),
            ("Oak_Collider.001", Role::Collider),
            ("oak-col", Role::Body),
            ("lodge_2", Role::Body),
            ("collision_warning_sign", Role::Body),
        ] {
            assert_eq!(Role::of(name), role, "{name}");
        }
    }
}
