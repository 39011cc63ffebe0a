//! The limits that a scheduler sets on a process's memory. Where there is none, it is `u64::MAX`.

use std::fs;

use super::{address_space_limit, cgroup, data_limit};

/// The least of the limits of the process's cgroups, `ulimit -v` and `ulimit -d`.
pub fn memory_limit() -> u64 {
    let limits = [cgroup::memory_limit(), address_space_limit(), data_limit()];
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// The largest budget that `ulimit -v` and `ulimit -d` leave room for.
///
/// They count address space, touched or not. Thread stacks and the spare room of buffers take up
/// to as much again as the budget, which counts only what is resident.
pub fn budget_ceiling() -> u64 {
    let limits = [(address_space_limit(), "VmSize:"), (data_limit(), "VmData:")];
    let ceilings = limits
        .into_iter()
        .filter_map(|(limit, field)| Some(limit?.saturating_sub(in_use(field).unwrap_or(0)) / 2));
    ceilings.min().unwrap_or(u64::MAX)
}

fn in_use(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(size.strip_suffix("kB")?.trim().parse::<u64>().ok()? << 10)
}
