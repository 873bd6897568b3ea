//! How the process gets its memory.

/// Reading requests is mostly small allocations on several threads, where this is much the quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Call this first.
pub fn prepare() {
    // Each stage reuses what the last one freed. Memory handed back in between is slow to get again.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    use_huge_pages(false);
}

/// They speed up work on a large policy by a sixth. But a virtual machine can take milliseconds to supply
/// one, which quadruples the time of a short run.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables, reason = "only Linux has the setting"))]
pub fn use_huge_pages(wanted: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!wanted);
}
