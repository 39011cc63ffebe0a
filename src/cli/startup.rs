//! What has to be done on Linux before `main`, while the process is as its caller left it.

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    keep_closed_streams_unusable();
    #[cfg(target_env = "gnu")]
    share_one_arena();
    #[cfg(target_env = "gnu")]
    give_back_large_blocks();
}

/// Rust's runtime opens /dev/null in place of a closed standard stream, and the records would
/// vanish there. Opened in the wrong direction, it holds the number and still fails every use.
fn keep_closed_streams_unusable() {
    for (stream, direction) in [(0, libc::O_WRONLY), (1, libc::O_RDONLY), (2, libc::O_RDONLY)] {
        // SAFETY: the path is a C string. `open` takes the lowest free number, which is `stream`.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), direction);
            }
        }
    }
}

/// glibc gives each thread an arena, whose 64 MiB all count against `ulimit -v`.
#[cfg(target_env = "gnu")]
fn share_one_arena() {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the pointer is valid, and no other thread is allocating yet.
    unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &mut limit);
        if limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// Left alone, glibc raises this threshold as blocks are freed. Each thread's arena then keeps its
/// freed scratch space resident, which no budget counts.
#[cfg(target_env = "gnu")]
fn give_back_large_blocks() {
    // SAFETY: no other thread is allocating yet.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10) };
}
