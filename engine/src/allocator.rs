//! Blocks of some megabytes come and go at every step. Returning them to the system each time
//! would cost a page fault for every 4 kB.

/// Only the main arena can keep large blocks. Call it before any thread starts.
pub fn use_one_arena() {
    #[cfg(target_env = "gnu")]
    // SAFETY: this only changes a threshold of the allocator.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Not before the weights are loaded, whose passing buffers would then pile up in RAM.
pub fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these only change the allocator's thresholds.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
    }
}
