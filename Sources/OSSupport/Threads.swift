import CLinux
import Glibc

/// A value behind a lock. It uses `pthread_mutex_t`, because ThreadSanitizer misreads Swift's own `Mutex`.
/// Sendable because the value is reached only while the lock is held.
package final class Locked<Value>: @unchecked Sendable {
    private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
    private var value: Value

    package init(_ value: Value) {
        self.value = value
        pthread_mutex_init(mutex, nil)
    }

    deinit {
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    package func withLock<Result, Problem>(_ body: (inout Value) throws(Problem) -> Result) throws(Problem) -> Result {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return try body(&value)
    }
}

private final class ThreadBody {
    let run: @Sendable () -> Void
    init(_ run: @escaping @Sendable () -> Void) { self.run = run }
}

/// Runs `body` on a thread of its own, or on this one if the system has none to give.
package func startThread(_ body: @escaping @Sendable () -> Void) {
    let box = Unmanaged.passRetained(ThreadBody(body))
    var thread = pthread_t()
    let status = pthread_create(
        &thread, nil,
        { pointer in
            pointer.map { Unmanaged<ThreadBody>.fromOpaque($0).takeRetainedValue() }?.run()
            return nil
        }, box.toOpaque())
    if status == 0 { pthread_detach(thread) } else { box.takeRetainedValue().run() }
}

/// Runs blocking work without holding a thread of Swift's cooperative pool.
package func offPool<Value: Sendable>(_ body: @escaping @Sendable () -> Value) async -> Value {
    await withCheckedContinuation { continuation in startThread { continuation.resume(returning: body()) } }
}

/// Waits for asynchronous work, on a thread that is not of the cooperative pool.
package func waitFor<Value: Sendable>(_ body: @escaping @Sendable () async -> Value) -> Value {
    let (result, bell) = (Locked<Value?>(nil), eventfd(0, Int32(EFD_CLOEXEC)))
    defer { close(bell) }
    Task {
        let value = await body()
        result.withLock { slot in
            slot = value
            eventfd_write(bell, 1)
        }
    }
    while true {
        var waiting = pollfd(fd: bell, events: Int16(POLLIN), revents: 0)
        poll(&waiting, 1, 50)
        if let value = result.withLock({ $0 }) { return value }
    }
}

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
