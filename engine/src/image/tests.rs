//! Patches, against whole images with the same pixels.

use std::sync::Arc;

use pcg_kernels::hash::combine;

use super::raster::{Declared, Frame, Samples};
use super::{Band, Channel, Image, Raster, Reading, Values};

pub(super) fn draws(seed: u32) -> impl FnMut(usize) -> usize {
    let mut count = 0;
    move |below| {
        count += 1;
        combine(&[seed, count]) as usize % below
    }
}

/// Numbers under 16, as samples of one of the three types.
fn image(ty: usize, size: [usize; 2], numbers: &[u8], declared: &Declared) -> Image {
    let samples = match ty {
        0 => Samples::U8(Arc::new(numbers.to_vec())),
        1 => Samples::U16(Arc::new(Vec::from_iter(numbers.iter().map(|&it| u16::from(it))))),
        _ => Samples::F32(Arc::new(Vec::from_iter(numbers.iter().map(|&it| f32::from(it))))),
    };
    let raster = Raster::of_channels(size, samples).unwrap();
    Image::of(Arc::new(Raster { declared: declared.clone(), ..raster }))
}

/// Each thing that a file can declare and that changes values, after nothing.
fn declarations([width, height]: [usize; 2]) -> [Declared; 9] {
    let plain = Declared::default;
    let mask = Vec::from_iter((0..width * height).map(|pixel| (pixel % 7) as u8));
    let frame = Frame { size: [width + 9, height + 4], origin: [5, 2] };
    [
        plain(),
        Declared { white: Some(15), ..plain() },
        Declared { white: Some(15), palette: (0..16).map(|it| [it, 9, 70]).collect(), ..plain() },
        Declared { is_white_zero: true, ..plain() },
        Declared { no_data: Some(3), ..plain() },
        Declared { mask: Some(Arc::new(mask)), ..plain() },
        Declared { frame: Some(frame), ..plain() },
        Declared { scales: vec![[2.0, 1.0]; 4], ..plain() },
        Declared { has_alpha: true, georeference: Some(Arc::default()), ..plain() },
    ]
}

fn values(image: &Image) -> Vec<u64> {
    let mut all = Vec::new();
    let last = Channel::Band(image.channels() - 1);
    for (channel, values) in
        [(Channel::Color(0), Values::Auto), (last, Values::Scaled), (Channel::Alpha, Values::Auto)]
    {
        let reading =
            Reading { values, no_data: &[], fill: None, makes_heights: true, conversion: None };
        let (band, width) = (Band::new(&image.raster, channel, reading), image.width());
        all.extend((0..width * image.height()).map(|it| band.at(it % width, it / width).to_bits()));
    }
    all
}

#[test]
fn a_patched_image_is_the_whole_image_with_the_same_pixels() {
    for seed in 0..54 {
        let mut draw = draws(seed);
        let size = [[1, 200], [150, 3], [64, 64], [131, 70]][draw(4)];
        let (ty, bands) = (seed as usize / 9 % 3, 1 + draw(4));
        let declared = &declarations(size)[seed as usize % 9];
        let origin = declared.frame.map_or([0; 2], |frame| frame.origin.map(|it| it as usize));
        let mut numbers = Vec::from_iter((0..size[0] * size[1] * bands).map(|_| draw(16) as u8));
        let mut versions = vec![(image(ty, size, &numbers, declared), numbers.clone())];
        for _ in 0..3 {
            let at = size.map(&mut draw);
            let part = [0, 1].map(|axis| 1 + draw(size[axis] - at[axis]));
            let new = Vec::from_iter((0..part[0] * part[1] * bands).map(|_| draw(16) as u8));
            for (row, new) in new.chunks(part[0] * bands).enumerate() {
                let start = ((at[1] + row) * size[0] + at[0]) * bands;
                numbers[start..][..new.len()].copy_from_slice(new);
            }
            // The patch is itself a patched image.
            let blank = image(ty, part, &vec![0; new.len()], &Declared::default());
            let patch =
                blank.patched([0, 0], &image(ty, part, &new, &Declared::default())).unwrap();
            let at = [at[0] + origin[0], at[1] + origin[1]];
            let patched = versions.last().unwrap().0.patched(at, &patch).unwrap();
            let read: Vec<u8> = match ty {
                0 => patched.read_u8(at, part).unwrap(),
                1 => patched.read_u16(at, part).unwrap().iter().map(|&it| it as u8).collect(),
                _ => patched.read_f32(at, part).unwrap().iter().map(|&it| it as u8).collect(),
            };
            assert_eq!(read, new, "seed {seed}");
            versions.push((patched, numbers.clone()));
        }
        for (patched, numbers) in &versions {
            let whole = image(ty, size, numbers, declared);
            assert!(values(patched) == values(&whole), "seed {seed}");
            assert_eq!(patched.digest(), whole.digest(), "seed {seed}");
            let parts =
                [(); 3].map(|()| [draw(99), draw(60), draw(220), draw(220)].map(|it| it as _));
            assert_eq!(patched.raster.digest_of(&parts), whole.raster.digest_of(&parts));
        }
    }
}

#[test]
fn the_key_of_a_hosts_image_is_that_of_its_shape_and_bytes() {
    let bytes = [[2, 1, 3].map(u64::to_le_bytes).as_flattened(), &[1, 2, 3, 4, 5, 6]].concat();
    let image = Image::from_u8(2, 1, vec![1, 2, 3, 4, 5, 6]).unwrap();
    assert_eq!(image.digest().0, xxhash_rust::xxh3::xxh3_128(&bytes));
}

#[test]
fn a_digest_covers_its_rectangles_and_what_is_declared_and_no_more() {
    let (size, all) = ([100, 80], [[0, 0, u32::MAX, u32::MAX]]);
    let of = |declared: &Declared| image(0, size, &[1; 16_000], declared);
    let images = declarations(size).each_ref().map(of);
    for (place, one) in images.iter().enumerate() {
        for other in &images[..place] {
            assert_ne!(one.raster.digest_of(&all), other.raster.digest_of(&all), "{place}");
            assert_ne!(one.digest(), other.digest(), "{place}");
        }
    }
    let idle = of(&Declared {
        white: Some(255),
        scales: vec![[1.0, 0.0]; 2],
        mask: Some(Arc::new(vec![255; 8000])),
        georeference: Some(Arc::default()),
        is_turned: true,
        ..Declared::default()
    });
    assert_eq!(idle.digest(), images[0].digest());
    let clipped = [[0, 0, 99, 79], [100, 0, 120, 9], [7, 7, 6, 6]];
    assert_eq!(idle.raster.digest_of(&all), images[0].raster.digest_of(&clipped));

    let (seen, dot) = ([[10, 20, 64, 30]], Image::from_u8(1, 1, vec![1, 2]).unwrap());
    let shows = |at| {
        idle.patched(at, &dot).unwrap().raster.digest_of(&seen) != idle.raster.digest_of(&seen)
    };
    assert_eq!([[10, 20], [64, 30]].map(shows), [true; 2]);
    assert_eq!([[9, 20], [10, 19], [65, 30], [64, 31]].map(shows), [false; 4]);
}

#[test]
fn a_patch_that_cannot_be_honoured_is_refused_with_the_cause() {
    let images = declarations([4, 4]).each_ref().map(|it| image(0, [4, 4], &[1; 16], it));
    let dot = |samples: &[u8]| Image::from_u8(1, 1, samples.to_vec()).unwrap();
    for (base, at, patch, cause) in [
        (0, [4, 0], dot(&[1]), "stick out of the image, which is 4 × 4"),
        (0, [0, usize::MAX], dot(&[1]), "stick out of the image"),
        (0, [0, 0], dot(&[1, 2]), "are 2 × u8, but the image's are 1 × u8"),
        (0, [0, 0], Image::from_f32(1, 1, vec![0.0]).unwrap(), "are 1 × f32"),
        (2, [0, 0], dot(&[16]), "the sample 16, but the image's go up to 15"),
        (6, [4, 2], dot(&[1]), "data window, which is 4 × 4 at column 5, row 2"),
        (0, [0, 0], images[2].clone(), "would be lost"),
        (5, [0, 0], images[5].clone(), "would be lost"),
    ] {
        let error = images[base].patched(at, &patch).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(images[2].patched([0, 0], &images[2]).is_ok());
    assert!(images[0].read_u16([0, 0], [1, 1]).unwrap_err().to_string().contains("are u8"));
    assert!(images[0].read_u8([1, 1], [usize::MAX; 2]).is_err());
    assert!(images[0].read_u8([4, 4], [0, 0]).unwrap().is_empty());
}

#[test]
fn successive_patches_share_the_rest_and_keep_no_earlier_version() {
    let base = Image::from_u8(16_384, 16_384, vec![0; 1 << 28]).unwrap();
    let (patch, mut draw) = (Image::from_u8(3, 3, vec![7; 9]).unwrap(), draws(1));
    let first = base.patched([0, 0], &patch).unwrap();
    let (earlier, mut image) = (Arc::downgrade(&first.raster), first);
    for _ in 0..2000 {
        image = image.patched([64 + draw(16_000), draw(16_000)], &patch).unwrap();
    }
    assert!(earlier.upgrade().is_none());
    assert!(std::ptr::eq(image.raster.samples.bytes(), base.raster.samples.bytes()));
    assert_eq!(image.read_u8([2, 2], [2, 1]).unwrap(), [7, 0]);
}

#[cfg(feature = "io")]
#[test]
fn a_graph_gives_the_pixels_that_its_nodes_decode() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("map.bin"), [1, 2, 3, 4]).unwrap();
    let mut graph = crate::Graph::new(1);
    graph.set_folder(folder.path());
    for id in ["a", "b"] {
        graph.add_node(id, "sampleImage").unwrap();
        for (param, text) in [("path", "map.bin"), ("rawFormat", "u16"), ("rawByteOrder", "big")] {
            graph.set(&format!("{id}.{param}"), text).unwrap();
        }
        graph.set(&format!("{id}.rawWidth"), 2).unwrap();
        graph.set(&format!("{id}.rawHeight"), 1).unwrap();
    }
    graph.set("b.values", "stored").unwrap();
    assert_eq!(graph.image_paths(), ["map.bin"]);
    let image = graph.image("map.bin").unwrap();
    assert_eq!(image.digest(), Image::from_u16(2, 1, vec![0x102, 0x304]).unwrap().digest());
    assert_eq!(graph.image("map.bim").unwrap_err().suggestion(), Some("map.bin"));

    graph.set("b.rawByteOrder", "little").unwrap();
    assert!(graph.image("map.bin").unwrap_err().to_string().contains("different pixels"));
    graph.set_image("map.bin", image.clone());
    assert!(Arc::ptr_eq(&graph.image("map.bin").unwrap().raster, &image.raster));
}
