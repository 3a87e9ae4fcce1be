import CLinux
import Glibc

/// Keeps the daemon small, and its answers quick.
enum Tuning {
    /// Probes, rounds and requests take turns on different threads. With one heap, each reuses what the others have freed.
    static func shareOneHeap() { mallopt(M_ARENA_MAX, 1) }

    /// Gives the free pages of the heap back to the system. Large arrays are mapped beside it, and cannot reuse them.
    static func trimHeap() { malloc_trim(0) }

    /// On Linux a priority belongs to one thread. This one then gives way to those that answer requests.
    static func lowerThisThreadsPriority() { setpriority(__priority_which_t(PRIO_PROCESS.rawValue), 0, 10) }
}
