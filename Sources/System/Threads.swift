import CLinux
import Glibc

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
    let result = Locked<Value?>(nil)
    let bell = eventfd(0, Int32(EFD_CLOEXEC))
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

/// Runs blocking work for each item on a thread of its own, and keeps the order.
package func sideBySide<Item: Sendable, Value: Sendable>(_ items: [Item], _ work: @escaping @Sendable (Item) -> Value)
    async
    -> [Value]
{
    var values: [Value] = []
    for task in items.map({ item in Task { await offPool { work(item) } } }) { values.append(await task.value) }
    return values
}
