//! The built-in primitives. Each is a payload in a file beside this one, read when it is first named.
//!
//! Their ids, wiring and expression trees feed seeds, rounding and content hashes, so even a rewrite
//! that is algebraically equal is a different primitive.

use std::sync::OnceLock;

use crate::{Primitive, Registry, Result};

macro_rules! files {
    ($($name:literal,)*) => { [$(($name, include_str!(concat!($name, ".json")))),*] };
}

/// Those that pcg-ts lacks.
const OWN: [&str; 2] = ["place/stand-on-slope", "write/pick-species"];

static FILES: [(&str, &str); 39] = files! {
    "compose/merge-tagged",
    "compose/scatter-copies",
    "fill/scatter-by-density",
    "fill/scatter-clustered",
    "fill/scatter-even",
    "fill/volume-by-noise",
    "filter/by-distance-to",
    "filter/by-distance-to-curve",
    "filter/by-neighbor-count",
    "filter/inside-radius",
    "filter/mask-by-noise",
    "filter/thin-by-density",
    "place/align-to-surface",
    "place/along-curve",
    "place/drop-to-surface",
    "place/on-surface",
    "place/plantable",
    "place/radial-on-curve",
    "place/stand-on-slope",
    "shape/disc",
    "shape/path-loop",
    "shape/path-meander",
    "shape/ring",
    "shape/sphere-points",
    "shape/spiral",
    "transform/displace-by-noise",
    "transform/gather-on-path",
    "transform/relax-spacing",
    "transform/snap-to-grid",
    "write/color-from-attribute",
    "write/curve-frame",
    "write/density-from-noise",
    "write/height-slope",
    "write/instances-by-species",
    "write/local-density",
    "write/orient-along-path",
    "write/pick-species",
    "write/random-scale",
    "write/random-yaw",
};

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    FILES.iter().map(|&(name, _)| name)
}

/// The names that pcg-ts knows too.
pub(crate) fn portable_names<'a>() -> impl Iterator<Item = &'a str> {
    names().filter(|name| !OWN.contains(name))
}

pub(crate) fn named(name: &str) -> Option<Result<&'static Primitive>> {
    static READ: [OnceLock<Result<Primitive>>; FILES.len()] = [const { OnceLock::new() }; _];
    let place = names().position(|known| known == name)?;
    let read = || Primitive::read(&Registry::builtin(), name, FILES[place].1);
    Some(READ[place].get_or_init(read).as_ref().map_err(Clone::clone))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What pcg-ts gives, and so what graph files pin.
    const HASHES: [(&str, &str); 37] = [
        ("compose/merge-tagged", "beeef6ae3fc70113"),
        ("compose/scatter-copies", "36e2be1ee83bf9a3"),
        ("fill/scatter-by-density", "86f00d2d2e3603a6"),
        ("fill/scatter-clustered", "8a7aa04aff2dd933"),
        ("fill/scatter-even", "cc82fcafd7656e59"),
        ("fill/volume-by-noise", "613a9dd972ddc544"),
        ("filter/by-distance-to", "d0aa7eab0a945715"),
        ("filter/by-distance-to-curve", "92be96b54392f08e"),
        ("filter/by-neighbor-count", "f461750d35f784ab"),
        ("filter/inside-radius", "980a8b52f53c9a64"),
        ("filter/mask-by-noise", "21ea595e362b93a1"),
        ("filter/thin-by-density", "a94d6d5d2f3d9ad4"),
        ("place/align-to-surface", "8e97e3270e054aaa"),
        ("place/along-curve", "b01f8e060b72a7b8"),
        ("place/drop-to-surface", "998e22fafd04cba1"),
        ("place/on-surface", "cc714c8bfddb1f4d"),
        ("place/plantable", "b5bdeceea73e7232"),
        ("place/radial-on-curve", "dcce6b8f9edfe4b2"),
        ("shape/disc", "04436e88391a9fb8"),
        ("shape/path-loop", "967bd5d54b41820c"),
        ("shape/path-meander", "6cfa4de1747e1a8b"),
        ("shape/ring", "61c2a9c21755544f"),
        ("shape/sphere-points", "9bb9972d74d6b2da"),
        ("shape/spiral", "61244d9febfed57d"),
        ("transform/displace-by-noise", "8fe1bd2b9b26ccdc"),
        ("transform/gather-on-path", "99afd454caeffa25"),
        ("transform/relax-spacing", "f71db798e240a787"),
        ("transform/snap-to-grid", "fb6cdc17c05250bf"),
        ("write/color-from-attribute", "c49261568d4e645b"),
        ("write/curve-frame", "e0e1a783718eb7a2"),
        ("write/density-from-noise", "2e7fc0e994278fb0"),
        ("write/height-slope", "8ef9938364bb9298"),
        ("write/instances-by-species", "e7902cc3b58ae3fc"),
        ("write/local-density", "783e65a1eff6cea7"),
        ("write/orient-along-path", "ca79e90912aad86a"),
        ("write/random-scale", "b52724f8e8c38fa0"),
        ("write/random-yaw", "c29485b2fe9804fb"),
    ];

    #[test]
    fn each_has_the_hash_that_graph_files_pin() {
        let differing =
            portable_names().zip(HASHES).filter_map(|(name, pinned)| match named(name)? {
                Ok(primitive) if (name, primitive.hash()) == pinned => None,
                Ok(primitive) => Some(format!("{name}: {}", primitive.hash())),
                Err(error) => Some(format!("{name}: {:.200}", error.to_string())),
            });
        let differing: Vec<String> = differing.collect();
        assert!(differing.is_empty(), "{}", differing.join("\n"));
    }

    #[test]
    fn a_ref_may_pin_a_later_hash_and_is_saved_with_it() {
        let load = |name: &str, hash: &str| {
            let reference = serde_json::json!({ "name": name, "hash": hash });
            let node = serde_json::json!({ "id": "a", "type": "subgraph", "ref": reference });
            crate::Graph::from_json(&format!(r#"{{"formatVersion":1,"seed":0,"nodes":[{node}]}}"#))
        };
        for (name, hash) in [
            ("compose/scatter-copies", "8bb511eac4be999c"),
            ("compose/scatter-copies", "0990e8a17cb3c8ff"),
            ("fill/scatter-clustered", "7f300749743140f0"),
            ("fill/scatter-clustered", "1167f7eec91c0e7c"),
            ("shape/path-meander", "e730f34727e982f2"),
            ("place/radial-on-curve", "d1991e18e0b97254"),
            ("place/along-curve", "97eebd2715bd9ca7"),
        ] {
            assert!(load(name, hash).unwrap().to_json().unwrap().contains(hash));
            assert!(load("shape/ring", hash).is_err());
        }
    }
}
