//! Shutting an engine down under its worlds.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use super::*;
use crate::{CookOptions, ErrorKind};

thread_local! {
    /// It is dropped only when its thread ends.
    static SIGN_OF_LIFE: RefCell<Option<Arc<()>>> = const { RefCell::new(None) };
}

fn hosts_pool() -> Arc<rayon::ThreadPool> {
    Arc::new(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap())
}

fn calling(engine: &Engine, callback: impl Fn() + Send + Sync + 'static) -> World {
    let bind = Bind::with(move |_| {
        callback();
        Ok(0)
    });
    World::new(engine, blueprint([tiles("tiles", 10.0, 40.0).bind("dots.seed", bind)]))
}

#[test]
fn no_thread_callback_or_job_outlives_it() {
    let pool = hosts_pool();
    let shared = || Engine::builder().thread_pool(Arc::clone(&pool)).build();
    for (engine, is_own, polls) in
        [(engine(2), true, true), (engine(2), true, false), (shared(), false, true)]
    {
        let (life, calls) = (Arc::new(()), Arc::new([0, 0].map(AtomicUsize::new)));
        let (sign, count, own) = (Arc::downgrade(&life), Arc::clone(&calls), engine.clone());
        let mut world = calling(&engine, move || {
            SIGN_OF_LIFE.set(sign.upgrade());
            count[0].fetch_add(1, Ordering::SeqCst);
            while !own.pool.gate().is_closed() {
                std::thread::yield_now();
            }
            std::thread::sleep(Duration::from_millis(5));
            count[1].fetch_add(1, Ordering::SeqCst);
        });
        let counts = || calls.each_ref().map(|it| it.load(Ordering::SeqCst));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let view = at(0.0, 0.0);
                while if polls { world.poll(&view) } else { world.update(&view) }.is_ok() {
                    std::thread::yield_now();
                }
            });
            while counts()[0] == 0 {
                std::thread::yield_now();
            }
            engine.clone().shut_down();
            assert!(counts()[0] == counts()[1] && counts()[0] <= 2);
            assert_eq!(Arc::strong_count(&life) == 1, is_own);
        });
        engine.shut_down();
        let errors = [world.poll(&at(0.0, 0.0)).err(), engine.cook(&dots()).err()];
        assert_eq!(errors.map(|it| it.unwrap().kind()), [ErrorKind::ShutDown; 2]);
        drop(world);
        assert_eq!(Arc::strong_count(&calls), 1);
    }
    assert_eq!(pool.install(|| 7), 7);
}

#[test]
fn it_does_not_wait_for_the_callback_that_calls_it() {
    for engine in [engine(2), Engine::builder().thread_pool(hosts_pool()).build()] {
        let (own, (done, returned)) = (engine.clone(), channel());
        let mut world = calling(&engine, move || {
            own.shut_down();
            _ = done.send(());
        });
        while world.poll(&at(0.0, 0.0)).is_ok() {
            std::thread::yield_now();
        }
        assert_eq!(returned.recv(), Ok(()));
        engine.shut_down();
    }
    let engine = engine(1);
    let options = CookOptions::new().on_progress(|_| engine.shut_down());
    assert_eq!(engine.cook_with(&dots(), &options).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn the_only_worker_of_a_hosts_pool_can_call_it() {
    let pool = hosts_pool();
    let engine = Engine::builder().thread_pool(Arc::clone(&pool)).build();
    let mut world = calling(&engine, || unreachable!());
    pool.install(|| {
        assert!(!world.poll(&at(0.0, 0.0)).unwrap().settled);
        engine.shut_down();
    });
    assert_eq!(Arc::strong_count(&pool), 1);
}

#[test]
fn dropping_the_last_engine_ends_its_threads() {
    let life = Arc::new(());
    let sign = Arc::downgrade(&life);
    settle(&mut calling(&engine(2), move || SIGN_OF_LIFE.set(sign.upgrade())), &at(0.0, 0.0));
    let ended = (0..60_000).any(|_| {
        std::thread::sleep(Duration::from_millis(1));
        Arc::strong_count(&life) == 1
    });
    assert!(ended);
}
