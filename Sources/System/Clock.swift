import FoundationEssentials
import Glibc

/// Waits without holding a thread of the pool. `Task.sleep` is not used, since it can stall once the clock is set back.
package func rest(seconds: Double) async { await offPool { pause(seconds: seconds) } }

/// Blocks this thread.
package func pause(seconds: Double) { usleep(UInt32(seconds * 1e6)) }

/// Seconds on a clock that never jumps.
package func steadySeconds() -> Double {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
}

extension Date {
    /// `2027-01-05T09:00:00` in this machine's time zone.
    package var localISO: String {
        var seconds = time_t(timeIntervalSince1970)
        var parts = tm()
        localtime_r(&seconds, &parts)
        return String((self + Double(parts.tm_gmtoff)).formatted(.iso8601).dropLast())
    }
}
