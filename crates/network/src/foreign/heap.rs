/// Has the C allocator keep freed memory for the next tensor. Call it once, early in `main`.
///
/// By default glibc hands each large tensor back to the system and faults it in again, which takes a quarter of a
/// small network's time on a CPU. The process then stays at its peak size. Elsewhere this does nothing.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (parameter, bytes) in
        [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 1 << 30), (libc::M_TOP_PAD, 64 << 20)]
    {
        // SAFETY: `mallopt` only sets numbers, under the allocator's own lock.
        unsafe { libc::mallopt(parameter, bytes) };
    }
}
