//! Streaming a world.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pcg_bindings::{arguments, report};
use pcg_engine::Registry;
use pcg_engine::world::{Cell, Coord, Event, Update, View, World};

use crate::cook::PcgCancel;
use crate::cooked::PcgCooked;
use crate::engine::{PcgEngine, Running};
use crate::error::{Outcome, PcgError, guard};
use crate::files::{PcgFiles, reading};
use crate::handles::{get, optional, register};
use crate::pointers::{PcgString, array, describe, give, put, sized, start, text};
use crate::text::PcgText;
use crate::warnings::PcgWarnings;

/// There are no more events for now.
pub const PCG_EVENT_NONE: u32 = 0;
/// A cell has been cooked, perhaps in place of what it had.
pub const PCG_EVENT_READY: u32 = 1;
pub const PCG_EVENT_EVICTED: u32 = 2;
/// A cell failed, or a whole level if `coord_count` is 0. It is tried again after an edit.
pub const PCG_EVENT_FAILED: u32 = 3;

/// The cells that are near some viewers. Calls on one world take turns.
pub struct PcgWorld {
    pub state: Mutex<State>,
    /// They stay where they are, for views.
    level_names: Vec<String>,
    _engine: Arc<Running>,
}

pub struct State {
    pub world: World,
    /// They wait for the host, where the engine would drop them at its next update.
    events: VecDeque<Event>,
    drawn: Vec<u64>,
    untold: Vec<pcg_engine::Warning>,
}

/// Zero is the default for each field but `size` and the viewers.
#[repr(C)]
pub struct PcgView {
    pub size: usize,
    /// x, y and z of each viewer.
    pub positions: *const f64,
    pub viewer_count: usize,
    /// Each viewer's distance along the path, for a world with path levels. Or NULL.
    pub arcs: *const f64,
    /// No further cell is started after this long.
    pub budget_seconds: f64,
    pub cancel: *const PcgCancel,
}

#[repr(C)]
pub struct PcgUpdate {
    pub size: usize,
    pub cooked: usize,
    pub evicted: usize,
    /// Wanted cells that are missing or stale.
    pub pending: usize,
    /// Whether there is no more to do for this view.
    pub is_settled: u32,
}

#[repr(C)]
pub struct PcgEvent {
    pub size: usize,
    /// A `PCG_EVENT_` value.
    pub kind: u32,
    /// A number for the cell, which stays until it is evicted. It is 0 for a failure.
    pub cell: u64,
    /// A view that lasts as long as the world.
    pub level: PcgString,
    pub coord: [i64; 3],
    pub coord_count: usize,
    /// What a ready cell has to draw, or NULL. Free it.
    pub cooked: *mut PcgCooked,
    /// Why it failed, or NULL. Free it.
    pub error: *mut PcgError,
}

fn number(cell: &Cell) -> u64 {
    cell.entity().to_bits().get()
}

/// Loads a world file and those that it names, from `files`, or from the disk if that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_load(
    engine: *const PcgEngine,
    path: *const c_char,
    files: *const PcgFiles,
    world: *mut *mut PcgWorld,
) -> *mut PcgError {
    guard(|| {
        give(world, || {
            let engine = Arc::clone(&get(engine)?.0);
            let importer = reading(engine.0.importer(), files)?;
            let blueprint = importer.world(&Registry::builtin(), text("path", path)?)?;
            let level_names = blueprint.levels().iter().map(|it| it.name().to_owned()).collect();
            let (untold, world) = (blueprint.warnings(), World::new(&engine.0, blueprint));
            let state = State { world, events: VecDeque::new(), drawn: Vec::new(), untold };
            Ok(PcgWorld { state: state.into(), level_names, _engine: engine })
        })
    })
}

/// JSON with its "levels" and "params".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_describe(
    world: *const PcgWorld,
    json: *mut *mut PcgText,
) -> *mut PcgError {
    let report = || Ok(report::world(get(world)?.state.lock().world.blueprint()).to_string());
    guard(|| give(json, || report().map(PcgText)))
}

unsafe fn view_of(given: *const PcgView) -> Outcome<View> {
    let given = sized(given)?;
    let positions = array::<[f64; 3]>("positions", given.positions.cast(), given.viewer_count)?;
    let arcs = array("arcs", given.arcs, if given.arcs.is_null() { 0 } else { positions.len() })?;
    let viewers = positions.iter().enumerate().map(|(it, &place)| (place, arcs.get(it).copied()));
    let mut view = arguments::view(viewers)?;
    if given.budget_seconds != 0.0 {
        let budget = Duration::try_from_secs_f64(given.budget_seconds);
        view = view.budget(budget.map_err(|cause| format!("budget_seconds: {cause}"))?);
    }
    Ok(optional(given.cancel)?.iter().fold(view, |view, cancel| view.cancel(&cancel.0)))
}

unsafe fn advance(
    world: *mut PcgWorld,
    view: *const PcgView,
    out: *mut PcgUpdate,
    how: fn(&mut World, &View) -> pcg_engine::Result<Update>,
) -> *mut PcgError {
    let run = |size| {
        let (world, view) = (get(world)?, view_of(view)?);
        let state = &mut *world.state.lock();
        let update = how(&mut state.world, &view);
        state.events.extend(state.world.take_events());
        let Update { cooked, evicted, pending, settled, .. } = update?;
        Ok(PcgUpdate { size, cooked, evicted, pending, is_settled: settled.into() })
    };
    guard(|| if out.is_null() { run(0).map(drop) } else { describe(out, run) })
}

/// For each frame: collects finished cells, starts wanted ones on the engine's threads, evicts, and
/// returns at once. Take the events afterwards. `update` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_poll(
    world: *mut PcgWorld,
    view: *const PcgView,
    update: *mut PcgUpdate,
) -> *mut PcgError {
    advance(world, view, update, World::poll)
}

/// For a loading screen: the same, but it waits for the cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_update(
    world: *mut PcgWorld,
    view: *const PcgView,
    update: *mut PcgUpdate,
) -> *mut PcgError {
    advance(world, view, update, World::update)
}

/// Takes the oldest event. Events wait, with their memory, until they are taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_next_event(
    world: *mut PcgWorld,
    event: *mut PcgEvent,
) -> *mut PcgError {
    let next = |size| {
        let world = get(world)?;
        let mut state = world.state.lock();
        let about = |kind, cell, level: &str, place: Option<Coord>| {
            let (mut coord, place) = ([0; 3], place.as_deref().unwrap_or_default());
            coord[..place.len()].copy_from_slice(place);
            let level = world.level_names.iter().map(String::as_str).find(|it| *it == level).into();
            let (cooked, error) = (ptr::null_mut(), ptr::null_mut());
            PcgEvent { size, kind, cell, level, coord, coord_count: place.len(), cooked, error }
        };
        let of = |kind, cell: &Cell| about(kind, number(cell), cell.level(), Some(cell.coord()));
        Ok(match state.events.pop_front() {
            Some(Event::Ready(cell, cooked)) => {
                let drawn = state.world.blueprint().levels()[cell.level_index()].to_draw(&cooked);
                PcgEvent { cooked: register(PcgCooked(drawn)), ..of(PCG_EVENT_READY, &cell) }
            }
            Some(Event::Evicted(cell)) => of(PCG_EVENT_EVICTED, &cell),
            Some(Event::Failed(failure)) => PcgEvent {
                error: register(failure.error.into()),
                ..about(PCG_EVENT_FAILED, 0, &failure.level, failure.coord)
            },
            _ => about(PCG_EVENT_NONE, 0, "", None),
        })
    };
    guard(|| describe(event, next))
}

/// The numbers of the cells that show each place once, where a level replaces a coarser one. The
/// view lasts until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_cells_to_draw(
    world: *mut PcgWorld,
    cells: *mut *const u64,
    count: *mut usize,
) -> *mut PcgError {
    guard(|| {
        let world = get(world)?;
        let state = &mut *world.state.lock();
        state.drawn = pcg_bindings::cells_to_draw(&state.world).iter().map(number).collect();
        put(cells, start(&state.drawn))?;
        put(count, state.drawn.len())
    })
}

/// All the outputs of a stored cell, with those that are only handed down. NULL if it is not stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_cell(
    world: *const PcgWorld,
    level: *const c_char,
    coord: *const i64,
    coord_count: usize,
    cooked: *mut *mut PcgCooked,
) -> *mut PcgError {
    guard(|| {
        put(cooked, ptr::null_mut())?;
        let coord = arguments::coord(array("coord", coord, coord_count)?)?;
        let found = get(world)?.state.lock().world.cell(text("level", level)?, coord)?;
        found.map_or(Ok(()), |(_, found)| put(cooked, register(PcgCooked(found))))
    })
}

/// The warnings of its files and cells that have not been taken yet. Each comes once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_world_take_warnings(
    world: *mut PcgWorld,
    warnings: *mut *mut PcgWarnings,
) -> *mut PcgError {
    guard(|| {
        give(warnings, || {
            let world = get(world)?;
            let mut state = world.state.lock();
            let all = [std::mem::take(&mut state.untold), state.world.take_warnings()].concat();
            Ok(all.as_slice().into())
        })
    })
}
