//! Mosaics, against whole images with the same pixels.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use glam::DVec2;
use pcg_kernels::raster::{Alignment, Filter, Outside, Sampler};
use pcg_kernels::{Budget, Limits};
use pcg_scheduler::{Cancel, Pool, Workers};

use super::*;
use crate::file::FileSource;
use crate::image::content::Content;
use crate::image::raster::Samples;
use crate::image::tests::draws;
use crate::image::{
    Channel, ImageFiles, Picture, Places, Probe, RawFormat, Reading, TileBorders, TileRows, Values,
    decode,
};

/// Heights in which 7 stands for no data.
fn heights([width, height]: [usize; 2], draw: &mut impl FnMut(usize) -> usize) -> Vec<u16> {
    Vec::from_iter((0..width * height).map(|_| if draw(40) == 0 { 7 } else { draw(65_536) as u16 }))
}

fn cut(all: &[u16], width: usize, [columns, rows]: Window) -> Vec<u8> {
    let samples = rows.flat_map(|row| &all[row * width..][columns.clone()]);
    samples.flat_map(|sample| sample.to_le_bytes()).collect()
}

/// Samples both in a way that is drawn, within a budget that holds few blocks or all.
fn assert_same_samples(paged: &Picture, whole: &Picture, draw: &mut impl FnMut(usize) -> usize) {
    let (size, len) = (whole.size(), 300);
    assert_eq!(paged.size(), size);
    let sampler = Sampler {
        size,
        zero: DVec2::ZERO,
        start: DVec2::ZERO,
        end: DVec2::from(size.map(|it| (it - 1).max(1) as f64)),
        filter: [Filter::Bilinear, Filter::Bilinear, Filter::Nearest][draw(3)],
        alignment: [Alignment::Corners, Alignment::Cells][draw(2)],
        outside: [Outside::Clamp, Outside::Repeat, Outside::Mirror, Outside::Constant][draw(4)],
        constant: 0.25,
    };
    let mut place = |len: usize| draw(6 * len) as f64 / 4.0 - (len / 4) as f64;
    let mut places = Vec::from_iter((0..len).map(|_| DVec2::from(size.map(&mut place))));
    places[0].x = f64::NAN;
    let fill = [None, Some(-3.0)][draw(2)];
    let probe = Probe {
        sampler,
        places: Places::Mapped(&places),
        len,
        channels: &[Channel::Color(0), Channel::Color(2)][..1 + draw(2)],
        reading: Reading {
            values: Values::Auto,
            no_data: &[7.0],
            fill,
            makes_heights: true,
            conversion: None,
        },
        has_slopes: draw(3) > 0,
    };
    let (budget, pool) = (Budget::default(), Pool::new(NonZeroUsize::MIN.saturating_add(draw(3))));
    let memory = [4000, 1 << 20][draw(2)];
    let (cancel, limits) = (Cancel::new(), Limits::default().with_memory(memory));
    let exec = Exec {
        workers: Workers::new(&pool, &cancel),
        limits,
        budget: Some(&budget),
        ..Exec::inline()
    };
    let found = [paged, whole].map(|picture| {
        let sampled = picture.sample(&probe, &exec).unwrap();
        let bits = |it: f64| if it.is_nan() { u64::MAX } else { it.to_bits() };
        Vec::from_iter((0..len).map(|point| {
            let values = (0..probe.channels.len()).map(|it| bits(sampled.value(point, it)));
            let slope = probe.has_slopes.then(|| sampled.slope(point).to_array().map(bits));
            (Vec::from_iter(values), slope, sampled.hole(point))
        }))
    });
    assert!(found[0] == found[1], "{sampler:?}");
    assert!((1..=memory).contains(&budget.held()));
}

#[test]
fn a_set_of_tiles_is_the_whole_image_with_the_same_pixels() {
    for seed in 0..80 {
        let (mut draw, folder) = (draws(seed), tempfile::tempdir().unwrap());
        let (tile, count, shared) =
            ([2 + draw(9), 2 + draw(9)], [1 + draw(4), 1 + draw(4)], draw(2));
        let size = [0, 1].map(|it| count[it] * (tile[it] - shared) + shared);
        let (all, is_from_bottom) = (heights(size, &mut draw), draw(2) == 0);
        let (first, padding) = (draw(5) as i32 - 3, draw(4));
        let mut mask = vec![0; all.len()];
        for [across, down] in (0..count[0] * count[1]).map(|it| [it % count[0], it / count[0]]) {
            // The two corners keep the set's size.
            if draw(4) == 0 && across + down > 0 && [across + 1, down + 1] != count {
                continue;
            }
            let starts = [across * (tile[0] - shared), down * (tile[1] - shared)];
            let window = [0, 1].map(|it| starts[it]..starts[it] + tile[it]);
            window[1].clone().for_each(|row| mask[row * size[0]..][window[0].clone()].fill(1));
            let row = if is_from_bottom { count[1] - 1 - down } else { down };
            let [x, y] = [across, row].map(|it| it as i32 + first);
            let name = format!("t_{y:0padding$}-{x:0padding$}.r16");
            fs::write(folder.path().join(name), cut(&all, size[0], window)).unwrap();
        }
        let decoding = Decoding {
            raw_size: tile.map(|it| it as u64),
            tile_rows: if is_from_bottom { TileRows::FromBottom } else { TileRows::FromTop },
            tile_borders: [TileBorders::Separate, TileBorders::Shared][shared],
            ..Decoding::default()
        };
        let pattern = folder.path().join("t_{y}-{x}.r16");
        let set = ImageFiles::default().picture(pattern, decoding, &Exec::inline()).unwrap();
        let mut whole = Raster::new(size, 1, Samples::U16(Arc::new(all)));
        whole.declared.mask = Some(Arc::new(mask));
        let joined = Picture::Whole(set.clone().into_raster(&Exec::inline()).unwrap());
        for picture in [joined, Picture::Whole(whole.into())] {
            assert_same_samples(&set, &picture, &mut draw);
        }
    }
}

/// One file, in blocks of any size.
fn paged(path: &Path, decoding: Decoding, sides: [usize; 2]) -> Picture {
    let (disk, exec) = (FileSource::default(), Exec::inline());
    let content = Content::of(&disk.open(path).unwrap(), decoding.raw_size, &exec).unwrap();
    let mut mosaic =
        Mosaic::of_file(TileFile::open(&disk, path, &content, None, decoding, &exec).unwrap())
            .unwrap();
    mosaic.axes = [0, 1].map(|it| Axis::new(&[mosaic.size()[it]], false, sides[it]));
    Picture::Paged(mosaic.into())
}

fn raw(size: [usize; 2]) -> Decoding {
    Decoding {
        raw_size: size.map(|it| it as u64),
        raw_format: RawFormat::U16,
        ..Decoding::default()
    }
}

#[test]
fn a_file_in_blocks_has_the_samples_and_digests_that_it_has_whole() {
    for seed in 0..40 {
        let (mut draw, file) = (draws(seed), tempfile::NamedTempFile::new().unwrap());
        let size = [1 + draw(40), 1 + draw(40)];
        let (all, mut decoding) = (heights(size, &mut draw), raw(size));
        if seed % 2 == 0 {
            fs::write(&file, cut(&all, size[0], size.map(|len| 0..len))).unwrap();
        } else {
            let mut encoder = ::tiff::encoder::TiffEncoder::new(file.as_file()).unwrap();
            let mut image = encoder
                .new_image::<::tiff::encoder::colortype::Gray16>(size[0] as _, size[1] as _)
                .unwrap();
            image.rows_per_strip(1 + draw(9) as u32).unwrap();
            image.write_data(&all).unwrap();
            decoding = Decoding::default();
        }
        let (paged, exec) =
            (paged(file.path(), decoding, [1 + draw(12), 1 + draw(12)]), Exec::inline());
        let whole = decode(FileSource::default().open(file.path()).unwrap(), decoding, &exec);
        let whole = Picture::Whole(whole.unwrap().into());
        assert_same_samples(&paged, &whole, &mut draw);
        let parts = [(); 3].map(|()| [draw(20), draw(20), draw(50), draw(50)].map(|it| it as _));
        assert_eq!(paged.digest_of(&parts, &exec), whole.digest_of(&parts, &exec), "seed {seed}");
    }
}

#[test]
fn a_file_that_changes_gives_its_first_pixels_or_none() {
    let (file, size) = (tempfile::NamedTempFile::new().unwrap(), [256, 256]);
    let mut bytes = vec![1; 2 * size[0] * size[1]];
    fs::write(&file, &bytes).unwrap();
    let (picture, exec) = (paged(file.path(), raw(size), [256, 16]), Exec::inline());
    let [top, bottom] = [0, 255].map(|row| [[0, row, 9, row]]);
    let before = picture.digest_of(&top, &exec).unwrap();
    *bytes.last_mut().unwrap() = 2;
    fs::write(&file, &bytes).unwrap();
    assert_eq!(picture.digest_of(&top, &exec), Ok(before));
    assert!(picture.digest_of(&bottom, &exec).unwrap_err().to_string().contains("has changed"));
}

#[test]
fn blocks_leave_the_budget_with_their_file_and_a_cancelled_read_stops() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [9; 2 * 31 * 31]).unwrap();
    let (picture, all) = (paged(file.path(), raw([31, 31]), [8, 8]), [[0, 0, 30, 30]]);
    let (budget, pool, cancel) = (Budget::default(), Pool::new(NonZeroUsize::MIN), Cancel::new());
    let exec = Exec { budget: Some(&budget), ..Exec::inline() };
    cancel.cancel();
    let cancelled =
        picture.digest_of(&all, &Exec { workers: Workers::new(&pool, &cancel), ..exec });
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
    picture.digest_of(&all, &exec).unwrap();
    assert!(budget.held() >= 2 * 31 * 31);
    drop(picture);
    assert_eq!(budget.held(), 0);
}

#[test]
fn cached_blocks_give_way_to_whatever_else_needs_the_budget() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [8; 2 * 64 * 64]).unwrap();
    let (picture, all) = (paged(file.path(), raw([64, 64]), [16, 16]), [[0, 0, 63, 63]]);
    let (budget, limits) = (Budget::default(), Limits::default().with_memory(40_000));
    let exec = Exec { budget: Some(&budget), limits, ..Exec::inline() };
    picture.digest_of(&all, &exec).unwrap();
    assert_eq!(budget.held(), 16 * 1024);
    exec.admit_bytes(30_000.0).unwrap();
    assert_eq!(budget.held(), 9 * 1024);
    let _all = exec.charge(40_000).unwrap();
    assert!(picture.digest_of(&all, &exec).unwrap_err().to_string().contains("--threads"));
}

#[test]
fn many_points_on_few_blocks_take_only_a_word_each() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [6; 2 * 64 * 64]).unwrap();
    let (picture, len) = (paged(file.path(), raw([64, 64]), [32, 32]), 40_000);
    let places = Vec::from_iter((0..len).map(|it| DVec2::splat(it as f64 / len as f64)));
    let sampler = Sampler {
        size: [64, 64],
        zero: DVec2::ZERO,
        start: DVec2::ZERO,
        end: DVec2::ONE,
        filter: Filter::Bilinear,
        alignment: Alignment::Corners,
        outside: Outside::Clamp,
        constant: 0.0,
    };
    let (values, channels) = (Values::Stored, &[Channel::Color(0)]);
    let reading =
        Reading { values, no_data: &[], fill: None, makes_heights: true, conversion: None };
    let probe = Probe {
        sampler,
        places: Places::Mapped(&places),
        len,
        channels,
        reading,
        has_slopes: true,
    };
    let (budget, limits) = (Budget::default(), Limits::default().with_memory(5 * len as u64));
    let exec = Exec { budget: Some(&budget), limits, ..Exec::inline() };
    assert_eq!(picture.sample(&probe, &exec).unwrap().value(len / 2, 0), f64::from(0x0606));
}
