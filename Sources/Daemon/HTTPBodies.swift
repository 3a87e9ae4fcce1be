import Support
import System

/// The bodies that are being received share a budget, so that many large ones cannot use up the memory.
final class Upload {
    /// This much of each body is outside the budget, so that a flood never refuses a usual request.
    private static let freeBytes: Int = 128 << 10
    private static let budget: Locked<Int> = Locked(Limits.bodyBytesAtOnce)

    /// Nil once the body is over its limit or over the budget.
    private(set) var bytes: [UInt8]? = []
    private(set) var size: Int = 0
    private var borrowed: Int = 0
    let started: Double = steadySeconds()

    deinit { drop() }

    func add(_ piece: UnsafeRawBufferPointer, limit: Int) {
        size += piece.count
        guard bytes != nil else { return }
        let wanted = max(0, size - Upload.freeBytes) - borrowed
        let isGranted =
            size <= limit
            && Upload.budget.withLock { left in
                guard left >= wanted else { return false }
                left -= wanted
                return true
            }
        guard isGranted else { return drop() }
        borrowed += wanted
        bytes? += piece
    }

    private func drop() {
        bytes = nil
        Upload.budget.withLock { $0 += exchange(&borrowed, with: 0) }
    }
}

/// The body of an answer, which is rendered as the client takes it.
final class Download {
    private let pieces: AnyIterator<String>
    private var unsent: [UInt8]
    private var offset: Int = 0

    init(_ start: String, then rest: AnySequence<String>) {
        unsent = Array(start.utf8)
        pieces = rest.makeIterator()
    }

    /// Returns how many bytes it has written, which is 0 only at the end.
    func fill(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
        if unsent.count - offset < buffer.count {
            unsent.removeFirst(exchange(&offset, with: 0))
            while unsent.count < buffer.count, let piece = pieces.next() { unsent += piece.utf8 }
        }
        let count = min(buffer.count, unsent.count - offset)
        unsent[offset..<offset + count].withUnsafeBytes { buffer.copyMemory(from: $0) }
        offset += count
        return count
    }
}
