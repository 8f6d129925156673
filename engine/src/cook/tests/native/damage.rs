//! Bytes that are not as they were written.

use pcg_kernels::geometry::{Column, Plane, Type};
use pcg_kernels::hash::combine;

use super::{alone, cloud, reloaded, sampler, texts};
use crate::cook::native::{HEADER_BYTES, seal};
use crate::nodes::trial::{Trial, rounds};
use crate::{Cooked, Engine, ErrorKind, Limits};

#[track_caller]
fn refusal(bytes: &[u8]) -> String {
    Cooked::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn any_cut_or_changed_byte_is_refused() {
    let bytes = sampler().to_bytes();
    for place in 0..bytes.len() {
        assert!(refusal(&bytes[..place]).contains("cut short"));
        let mut changed = bytes.clone();
        changed[place] ^= 2 << (place % 7);
        let cause = match place {
            0..8 => "not a .pcg file",
            8..12 => "this engine reads up to 1",
            12..20 => "bytes and not",
            _ => "checksum",
        };
        assert!(refusal(&changed).contains(cause), "{place}");
    }
    assert!(refusal(&[&bytes[..], &[0]].concat()).contains("too long"));
}

#[test]
fn a_few_bytes_cannot_claim_billions_of_points_or_a_missing_string() {
    let many = cloud(4_000_000_000, Column::new("x", Type::F32, [Plane::Uniform(1)]));
    assert!(refusal(&alone(&many).to_bytes()).contains("4000000000 points is over the limit"));

    let mut bytes = alone(&cloud(2, texts(&["", "oak"], &[1, 0]))).to_bytes();
    let table = bytes.windows(3).position(|it| it == b"oak").unwrap();
    bytes[table + 4] = 2;
    seal(&mut bytes);
    assert!(refusal(&bytes).contains("\"kind\" refers to number 2 of 2"));
}

/// Reads all of it, as exporters and a later level would.
fn exercise(cooked: &Cooked) {
    reloaded(cooked).write_json(&mut std::io::sink()).unwrap();
    for geometry in cooked.outputs().flat_map(|it| it.1).filter_map(|it| it.as_geometry()) {
        let merge = Trial::of("mergePrimitives").input("in", geometry.clone());
        let merged = merge.input("in", geometry.clone()).cook();
        assert_ne!(merged.err().map(|error| error.kind()), Some(ErrorKind::Panic));
    }
    #[cfg(feature = "io")]
    for &format in crate::io::Format::ALL {
        let exporter = crate::io::Exporter::new().table("trees");
        let _refused = exporter.write(cooked, format, std::io::sink());
        exporter.warnings(cooked, format);
    }
}

#[test]
fn bytes_with_a_fitting_checksum_are_refused_or_safe_to_use() {
    let original = sampler().to_bytes();
    let limits = Limits::default().with_elements(1000).with_memory(1 << 20);
    let (engine, mut outcomes) = (Engine::builder().limits(limits).build(), [0; 2]);
    for case in 0..400 * rounds() {
        let mut bytes = original.clone();
        for edit in 0..=case % 2 {
            let draw = |salt| combine(&[case, edit, salt]);
            let place = HEADER_BYTES + draw(0) as usize % (bytes.len() - HEADER_BYTES - 8);
            match draw(1) % 6 {
                0 => bytes[place] ^= 1 << (draw(2) % 8),
                1 => bytes[place] = (draw(2) % 6) as u8,
                2 => bytes[place] = bytes[place].wrapping_sub(1),
                3 => bytes[place..][..4 << (draw(2) % 2)].fill(0xFF),
                4 => bytes[place..][..4].copy_from_slice(&draw(2).to_le_bytes()),
                _ => drop(bytes.drain(place..=place + draw(2) as usize % 8)),
            }
        }
        seal(&mut bytes);
        let loaded = engine.load_cooked(&bytes);
        outcomes[usize::from(loaded.is_ok())] += 1;
        match loaded {
            Ok(cooked) => exercise(&cooked),
            Err(error) => assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit)),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 40 * rounds()), "{outcomes:?}");
}
