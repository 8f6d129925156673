//! How much memory this process can count on.

use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// No default is less, so a small cook never asks the system.
pub(crate) const LEAST_BUDGET: u64 = 64 << 20;

/// The memory that a system which does not say is taken to have.
const ASSUMED_MEMORY: u64 = 4 << 30;

/// Three quarters of the machine's memory or its container's, and at most half the address space,
/// of which stacks and the allocator reserve much more than they use.
pub(crate) fn default_budget() -> u64 {
    static BUDGET: LazyLock<u64> =
        LazyLock::new(|| (memory() / 4 * 3).min(address_space() / 2).max(LEAST_BUDGET));
    *BUDGET
}

fn memory() -> u64 {
    let Ok(mut system) = System::new() else { return ASSUMED_MEMORY };
    system.refresh_memory();
    let group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let only_this = ProcessesToUpdate::Some(&[pid]);
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(only_this, false, nothing);
        Some(system.process(pid)?.cgroup_limits()?.total_memory)
    });
    let known = group.into_iter().chain([system.total_memory()]).filter(|&bytes| bytes > 0);
    known.min().unwrap_or(ASSUMED_MEMORY)
}

#[cfg(unix)]
fn address_space() -> u64 {
    let soft = |resource: rlimit::Resource| resource.get_soft().unwrap_or(u64::MAX);
    soft(rlimit::Resource::AS).min(soft(rlimit::Resource::DATA)).min(usize::MAX as u64)
}

#[cfg(not(unix))]
fn address_space() -> u64 {
    usize::MAX as u64
}
