//! Long loops that are cancelled from within, and must stop within a morsel or so.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::geometry::Strings;
use crate::meter::Meter;
use crate::sort::sort_by;
use crate::spatial::effort::first_alike;
use crate::spatial::{Aabb, Bvh};
use crate::{Fault, MORSEL, Result};

/// How many more times a loop calls `step` once the call numbered `last` has cancelled it.
fn steps_after<T>(last: usize, run: impl FnOnce(&Exec, &(dyn Fn() + Sync)) -> Result<T>) -> usize {
    let (pool, cancel, calls) =
        (Pool::new(1.try_into().unwrap()), Cancel::new(), AtomicUsize::new(0));
    let step = || {
        if calls.fetch_add(1, Ordering::Relaxed) == last {
            cancel.cancel();
        }
    };
    let result = run(&Exec { workers: Workers::new(&pool, &cancel), ..Exec::inline() }, &step);
    assert_eq!(result.err(), Some(Fault::Cancelled));
    calls.into_inner() - last
}

#[test]
fn building_an_index_stops() {
    const LEN: usize = 3 * MORSEL;
    for pass in 0..3 {
        let build = |exec: &Exec, step: &(dyn Fn() + Sync)| {
            Bvh::new(exec, LEN, |item| {
                step();
                Some(Aabb::at(DVec3::X * item as f64))
            })
        };
        assert!(steps_after(pass * LEN, build) <= MORSEL);
    }
    assert!(steps_after(5, |exec, step| first_alike(exec, LEN, |_| step())) <= MORSEL);
}

#[test]
fn going_through_a_table_of_strings_stops() {
    let mut table = Strings::new("");
    (0..3 * MORSEL).for_each(|number| _ = table.intern(&number.to_string()));
    let map = |exec: &Exec, step: &(dyn Fn() + Sync)| {
        table.map(exec, 0..3 * MORSEL as u32, |_| {
            step();
            0
        })
    };
    assert!(steps_after(5, map) <= MORSEL);
}

#[test]
fn a_long_sort_stops_after_one_pass() {
    let mut numbers: Vec<u32> = (0..1_100_000_u32).map(|k| k.wrapping_mul(0x9E37_79B9)).collect();
    let most = 5 * numbers.len();
    let sort = |exec: &Exec, step: &(dyn Fn() + Sync)| {
        sort_by(exec, &mut numbers, |a, b| {
            step();
            a.cmp(b)
        })
    };
    assert!(steps_after(5, sort) <= most);
}

#[test]
fn metered_work_stops() {
    let endless = |exec: &Exec, step: &(dyn Fn() + Sync)| {
        Meter::work(exec, "steps")
            .run(|tally| std::iter::repeat_with(step).try_for_each(|()| tally.add(100)))
    };
    assert!(steps_after(5, endless) < 1000);
}
