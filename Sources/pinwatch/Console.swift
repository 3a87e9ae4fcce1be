import Output
import Support
import System

/// Results go to stdout; progress and errors go to stderr.
struct Console: Sendable {
    let environment: [String: String]

    var style: Style { Style(isTerminal: Stream.output.isTerminal, environment: environment) }

    func print(_ text: String) throws(Failure) {
        if let cause = Stream.output.write(text) { throw .system("cannot write the result: \(cause)") }
    }

    /// One line on stderr.
    func complain(_ text: String) { Stream.error.write("pinwatch: \(text.printable)\n") }

    /// Shows how far a run is, once it has taken a second, if stderr is a terminal.
    func progress() -> @Sendable (Int, Int) -> Void {
        guard Stream.error.isTerminal else { return { _, _ in } }
        let started = steadySeconds()
        let shown = Locked<Double?>(nil)
        return { done, total in
            shown.withLock { shown in
                let now = steadySeconds()
                if done == total {
                    if shown != nil { Stream.error.write("\r\u{1B}[K") }
                } else if now - started > 1, now - (shown ?? 0) > 0.1 {
                    Stream.error.write("\rprobed \(done) of \(total) endpoints")
                    shown = now
                }
            }
        }
    }
}
