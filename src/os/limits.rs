//! The limits that a scheduler sets on a process's memory: `ulimit`, and Linux control groups of
//! versions 1 and 2. Where there is none, it is `u64::MAX`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{address_space_limit, data_limit};

/// Past `memory.high` a process is not killed, but slowed to a crawl.
const LIMIT_FILES: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

/// The least of the limits of the process's cgroups, `ulimit -v` and `ulimit -d`.
pub fn memory_limit() -> u64 {
    let limits = [cgroup_limit(), address_space_limit(), data_limit()];
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// The largest budget that `ulimit -v` and `ulimit -d` allow.
///
/// They count address space, touched or not. Thread stacks and the spare capacity of buffers take up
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

/// The lowest limit of the process's group and of all the groups above it.
fn cgroup_limit() -> Option<u64> {
    let read = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    lowest_limit(&read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?)
}

fn lowest_limit(groups: &str, mounts: &str) -> Option<u64> {
    let mut limits = Vec::new();
    for (mount_point, own) in mounts.lines().filter_map(|mount| own_folder(mount, groups)) {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        for folder in own.ancestors().take_while(|folder| folder.starts_with(mount_point)) {
            let files = LIMIT_FILES.iter().map(|name| read(folder.join(name)));
            limits.extend(files.flat_map(|limit| limit.trim().parse::<u64>()));
        }
        // Version 1 also tells of the groups that a container cannot see.
        let stats = read(own.join("memory.stat"));
        let above = stats.lines().find_map(|line| line.strip_prefix("hierarchical_memory_limit "));
        limits.extend(above.and_then(|limit| limit.parse::<u64>().ok()));
    }
    limits.into_iter().min()
}

/// For a line of mountinfo that mounts memory groups: where, and the process's folder in there.
fn own_folder<'m>(mount: &'m str, groups: &str) -> Option<(&'m str, PathBuf)> {
    let fields: Vec<_> = mount.split(' ').collect();
    let [_, _, _, root, mount_point, .., file_system, _, options] = fields[..] else { return None };
    let has = |list: &str, name: &str| list.split(',').any(|entry| entry == name);
    let controller = match file_system {
        "cgroup2" => "",
        "cgroup" if has(options, "memory") => "memory",
        _ => return None,
    };
    // Each line is ID:CONTROLLERS:PATH.
    let group = groups.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        has(controllers, controller).then_some(path)
    })?;
    // A container has only its own part of the tree mounted.
    let below_root = Path::new(group).strip_prefix(root).ok()?;
    Some((mount_point, Path::new(mount_point).join(below_root)))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// `mount` is a line of mountinfo, with `@` for the folder that holds the `files`.
    fn limit(groups: &str, mount: &str, files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{content}\n")).unwrap();
        }
        let mount = mount.replace('@', folder.path().to_str().unwrap());
        lowest_limit(groups, &format!("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n{mount}\n"))
    }

    #[test]
    fn version_2_gives_the_lowest_limit_on_the_way_up() {
        let mount = "30 22 0:26 / @/groups rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
        let limit = |files: &[_]| limit("0::/job/step\n", mount, files);
        let parent = ("groups/job/memory.max", "900");
        assert_eq!(limit(&[parent]), Some(900));
        assert_eq!(limit(&[parent, ("groups/job/step/memory.max", "max")]), Some(900));
        assert_eq!(limit(&[parent, ("groups/job/step/memory.high", "700")]), Some(700));
        assert_eq!(limit(&[("groups/other/memory.max", "5"), ("memory.max", "5")]), None);
    }

    #[test]
    fn version_1_is_found_inside_a_container() {
        let groups = "5:cpu:/elsewhere\n4:memory:/pod/box/job\n0::/\n";
        let mount = "31 22 0:27 /pod/box @ ro - cgroup cgroup rw,memory";
        let own = ("job/memory.limit_in_bytes", "800");
        let above = ("job/memory.stat", "rss 1\nhierarchical_memory_limit 600");
        assert_eq!(limit(groups, mount, &[own]), Some(800));
        assert_eq!(limit(groups, mount, &[own, above]), Some(600));
    }
}
