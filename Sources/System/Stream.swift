import Glibc

/// Standard output or standard error.
package struct Stream: Sendable {
    private let descriptor: Int32

    package static let output: Stream = Stream(descriptor: STDOUT_FILENO)
    package static let error: Stream = Stream(descriptor: STDERR_FILENO)

    package var isTerminal: Bool { isatty(descriptor) == 1 }

    /// Returns the cause if the text was lost. A reader that has gone away, as `head` does, is no loss.
    @discardableResult
    package func write(_ text: String) -> String? {
        writeAll(Array(text.utf8), to: descriptor) || errno == EPIPE ? nil : systemError()
    }
}
