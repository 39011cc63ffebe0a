//! What differs between systems.
//!
//! Each function is written once in `portable`, with only `std`, and again in `unix`, `linux` or
//! `windows` where that system can do better. This file chooses among them. An [`Identity`] tells
//! whether two names lead to one file, and a [`Descriptor`] is what a path such as `/dev/fd/5` means.

mod descriptor;
mod limits;
#[cfg(target_os = "linux")]
mod linux;
#[allow(dead_code, reason = "each system uses its own share of the fallbacks")]
mod portable;
#[cfg(target_os = "linux")]
mod replace;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use descriptor::{Descriptor, follow_links};
pub use limits::{budget_ceiling, memory_limit};
#[cfg(target_os = "linux")]
pub use linux::{
    claim, create_nameless, gains_by_claiming, give_name, sync_file_system, temp_dir, widen_pipe,
};
#[cfg(all(unix, not(target_os = "linux")))]
use portable::copy_attributes;
pub use portable::{Identity, folder_of, is_same_file};
#[cfg(windows)]
pub use portable::{
    address_space_limit, close, copy_access, create_private, data_limit, descriptor_limit,
    duplicate_for_writing, identity, is_read_only, make_private, read_at, release_pages, sync,
};
#[cfg(not(target_os = "linux"))]
pub use portable::{
    claim, create_nameless, gains_by_claiming, give_name, obstacle_to_rename, start_sync,
    sync_file_system, temp_dir, widen_pipe,
};
#[cfg(unix)]
pub use portable::{is_closed_pipe, is_special};
#[cfg(target_os = "linux")]
use replace::copy_attributes;
#[cfg(target_os = "linux")]
pub use replace::obstacle_to_rename;
#[cfg(target_os = "linux")]
pub use unix::start_sync;
#[cfg(unix)]
pub use unix::{
    address_space_limit, close, copy_access, create_private, data_limit, descriptor_limit,
    duplicate, duplicate_for_writing, identity, identity_at, identity_of, installed_memory,
    is_read_only, make_private, read_at, release_pages, sync,
};
#[cfg(windows)]
pub use windows::{
    duplicate, identity_at, identity_of, installed_memory, is_closed_pipe, is_special,
};
