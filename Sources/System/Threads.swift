import CLinux
import Glibc

private final class ThreadBody {
    let run: @Sendable () -> Void
    init(_ run: @escaping @Sendable () -> Void) { self.run = run }
}

/// Runs `body` on a thread of its own, or on this one if the system has none to give.
package func startThread(_ body: @escaping @Sendable () -> Void) {
    if let thread = makeThread(body) { pthread_detach(thread) } else { body() }
}

private func makeThread(_ body: @escaping @Sendable () -> Void) -> pthread_t? {
    let box = Unmanaged.passRetained(ThreadBody(body))
    var thread = pthread_t()
    let status = pthread_create(
        &thread, nil,
        { pointer in
            pointer.map { Unmanaged<ThreadBody>.fromOpaque($0).takeRetainedValue() }?.run()
            return nil
        }, box.toOpaque())
    if status != 0 { box.release() }
    return status == 0 ? thread : nil
}

/// Runs blocking work without holding a thread of Swift's cooperative pool.
package func offPool<Value: Sendable>(_ body: @escaping @Sendable () -> Value) async -> Value {
    await withCheckedContinuation { continuation in startThread { continuation.resume(returning: body()) } }
}

/// Runs `body` on this thread and on `count - 1` others, and waits for them all.
package func inParallel(_ count: Int, _ body: @escaping @Sendable () -> Void) {
    let others = (1..<max(1, count)).compactMap { _ in makeThread(body) }
    body()
    for thread in others { pthread_join(thread, nil) }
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
