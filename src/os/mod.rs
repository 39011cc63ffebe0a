//! What differs between systems. Each function has a fallback that needs only `std`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(unix, allow(dead_code))]
mod portable;
#[cfg(unix)]
mod unix;

#[cfg(target_os = "linux")]
pub use linux::{
    claim, create_nameless, gains_by_claiming, give_name, lengthen, reopen_for_mapping,
    sync_file_system, widen_pipe,
};
#[cfg(not(unix))]
pub use portable::{
    address_space_limit, close, copy_owner, descriptor_limit, duplicate, identity, read_at,
    release_pages,
};
#[cfg(not(target_os = "linux"))]
pub use portable::{
    claim, create_nameless, gains_by_claiming, give_name, lengthen, reopen_for_mapping,
    sync_file_system, widen_pipe,
};
#[cfg(unix)]
pub use unix::{
    address_space_limit, close, copy_owner, descriptor_limit, duplicate, identity, read_at,
    release_pages,
};

/// What makes a file the same file under any name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    pub device: u64,
    pub inode: u64,
}
