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

    /// Nil if the lock is not free within `seconds`.
    package func withLock<Result>(within seconds: Double, _ body: (inout Value) -> Result?) -> Result? {
        let deadline = steadySeconds() + seconds
        while pthread_mutex_trylock(mutex) != 0 {
            guard steadySeconds() < deadline else { return nil }
            pause(seconds: 0.002)
        }
        defer { pthread_mutex_unlock(mutex) }
        return body(&value)
    }
}
