//! Cooking, once or in a session.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_engine::{Cancel, CookOptions, Session};

use crate::cooked::PcgCooked;
use crate::engine::{PcgEngine, Running};
use crate::error::{Outcome, PcgError, guard};
use crate::graph::PcgGraph;
use crate::handles::{get, optional};
use crate::pointers::{PcgString, give, optional_sized, texts};

/// A flag that any thread may raise, to stop the calls that were given it. It stays raised.
pub struct PcgCancel(pub Cancel);

/// Each node's last result, so that a cook redoes only what an edit has reached.
pub struct PcgSession {
    graph: Arc<PcgGraph>,
    session: Mutex<Session>,
    _engine: Arc<Running>,
}

/// A node that has finished. Its views last until the callback returns.
#[repr(C)]
pub struct PcgNodeReport {
    pub size: usize,
    pub id: PcgString,
    pub type_name: PcgString,
    pub seconds: f64,
    pub is_cached: u32,
}

/// Zero is the default for each field but `size`.
#[repr(C)]
pub struct PcgCookOptions {
    pub size: usize,
    /// The names of the outputs to cook. By default, all.
    pub outputs: *const *const c_char,
    pub output_count: usize,
    pub cancel: *const PcgCancel,
    /// Called for each node in turn, on any thread. It must not throw, jump or cook.
    pub on_progress: Option<unsafe extern "C" fn(node: *const PcgNodeReport, user: *mut c_void)>,
    pub user: *mut c_void,
}

unsafe fn cook_options<'a>(given: *const PcgCookOptions) -> Outcome<CookOptions<'a>> {
    let mut options = CookOptions::new();
    let Some(given) = optional_sized(given)? else { return Ok(options) };
    if !given.outputs.is_null() || given.output_count > 0 {
        options = options.outputs(texts("outputs", given.outputs, given.output_count)?);
    }
    if let Some(cancel) = optional(given.cancel)? {
        options = options.cancel(&cancel.0);
    }
    if let Some(callback) = given.on_progress {
        let user = given.user.expose_provenance();
        options = options.on_progress(move |node| {
            let report = PcgNodeReport {
                size: size_of::<PcgNodeReport>(),
                id: node.id().into(),
                type_name: node.type_name().into(),
                seconds: node.elapsed().as_secs_f64(),
                is_cached: node.is_cached().into(),
            };
            callback(&report, std::ptr::with_exposed_provenance_mut(user));
        });
    }
    Ok(options)
}

/// Makes a flag that has not been raised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cancel_new(cancel: *mut *mut PcgCancel) -> *mut PcgError {
    guard(|| give(cancel, || Ok(PcgCancel(Cancel::new()))))
}

/// Raises it. The calls soon fail with the kind "cancelled".
#[unsafe(no_mangle)]
pub extern "C" fn pcg_cancel(cancel: *mut PcgCancel) -> *mut PcgError {
    guard(|| get(cancel).map(|cancel| cancel.0.cancel()))
}

/// Cooks a graph, and waits for it. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cook(
    engine: *const PcgEngine,
    graph: *const PcgGraph,
    options: *const PcgCookOptions,
    cooked: *mut *mut PcgCooked,
) -> *mut PcgError {
    guard(|| {
        give(cooked, || {
            let (engine, graph) = (get(engine)?, get(graph)?.snapshot());
            Ok(PcgCooked(engine.0.0.cook_with(&graph, &cook_options(options)?)?))
        })
    })
}

/// Starts a session that follows a graph. Go on editing that through its own handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_session_new(
    engine: *const PcgEngine,
    graph: *const PcgGraph,
    session: *mut *mut PcgSession,
) -> *mut PcgError {
    guard(|| {
        give(session, || {
            let (engine, graph) = (Arc::clone(&get(engine)?.0), get(graph)?);
            let session = engine.0.session(graph.snapshot()).into();
            Ok(PcgSession { graph, session, _engine: engine })
        })
    })
}

/// Cooks the graph as it is now, one call at a time. A cook that fails or is cancelled keeps what
/// it finished. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_session_cook(
    session: *mut PcgSession,
    options: *const PcgCookOptions,
    cooked: *mut *mut PcgCooked,
) -> *mut PcgError {
    guard(|| {
        give(cooked, || {
            let follower = get(session)?;
            let busy = || "the session is cooking already; cancel that cook and wait".to_owned();
            let mut session = follower.session.try_lock().ok_or_else(busy)?;
            *session.graph_mut() = follower.graph.snapshot();
            Ok(PcgCooked(session.cook_with(&cook_options(options)?)?))
        })
    })
}
