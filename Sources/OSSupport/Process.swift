import FoundationEssentials
import Glibc

/// Facts and settings of this process.
package enum ThisProcess {
    package static var environment: [String: String] { ProcessInfo.processInfo.environment }
    package static var cores: Int { max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN))) }

    /// OpenSSL writes to sockets with plain `write`, which would otherwise kill the process when a peer has gone.
    package static func ignoreBrokenPipes() { signal(SIGPIPE, SIG_IGN) }

    /// Raises the limit on open files as far as it goes, and returns it.
    package static func raiseFileLimit() -> Int {
        var limit = rlimit()
        let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
        guard getrlimit(resource, &limit) == 0 else { return 256 }
        var raised = rlimit(rlim_cur: max(limit.rlim_cur, min(limit.rlim_max, 65_536)), rlim_max: limit.rlim_max)
        return Int(clamping: setrlimit(resource, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur)
    }

    /// Skips the libraries' exit handlers, which would free what other threads may still be using. Nothing is buffered.
    package static func exit(_ code: Int32) -> Never { _exit(code) }
}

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
