import CGlibc
import CLinux
import Glibc

/// Facts and settings of this process.
package enum ThisProcess {
    /// Read directly, since setting up `ProcessInfo` is a fiftieth of a short run.
    package static var environment: [String: String] {
        var variables: [String: String] = [:]
        var next = pw_environment()
        while let entry = next?.pointee {
            let parts = String(cString: entry).utf8.split(
                separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
            if parts.count == 2 { variables[String(Substring(parts[0]))] = String(Substring(parts[1])) }
            next = next?.successor()
        }
        return variables
    }

    /// With the program's name first.
    package static var arguments: [String] {
        (0...).lazy.map { pw_arguments()[$0] }.prefix { $0 != nil }.compactMap { $0.map { String(cString: $0) } }
    }

    /// Also for the C libraries, which read their proxy settings there. Call it before any thread is started.
    package static func setEnvironment(_ variables: [String: String]) {
        for (name, value) in variables { setenv(name, value, 1) }
    }

    package static var user: Int { Int(geteuid()) }

    /// Who runs it, and through whom if that is `sudo`.
    package static func operatorName(environment: [String: String]) -> String {
        let account = Account.current.name
        return environment["SUDO_USER"].map { "\($0) as \(account)" } ?? account
    }

    /// `alice as root on web-3`.
    package static func person(environment: [String: String]) -> String {
        "\(operatorName(environment: environment)) on \(machineName)"
    }

    package static var program: String { Files.resolved("/proc/self/exe") ?? "pinwatch" }

    package static var machineName: String {
        var name = [CChar](repeating: 0, count: 256)
        gethostname(&name, name.count - 1)
        return String(zeroTerminated: name)
    }

    package static var cores: Int {
        let usable = Int(pw_usable_cores())
        return usable > 0 ? usable : max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN)))
    }

    /// OpenSSL writes to sockets with plain `write`, which would otherwise kill the process when a peer has gone.
    package static func ignoreBrokenPipes() { signal(SIGPIPE, SIG_IGN) }

    /// A file that is opened later must not get the number of a closed standard stream, and with it the output.
    package static func reserveStandardStreams() {
        for stream in 0...STDERR_FILENO where fcntl(stream, F_GETFD) < 0 { _ = open("/dev/null", O_RDONLY) }
    }

    /// Once past its first reserve, glibc grows a thread's heap with one system call for each page.
    package static func reserveHeap() { mallopt(M_TOP_PAD, 4 << 20) }

    /// Raises the limit on open files as far as it goes, and returns it.
    package static func raiseFileLimit() -> Int {
        var limit = rlimit()
        let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
        guard getrlimit(resource, &limit) == 0 else { return 256 }
        var raised = rlimit(rlim_cur: max(limit.rlim_cur, min(limit.rlim_max, 65_536)), rlim_max: limit.rlim_max)
        return Int(clamping: setrlimit(resource, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur)
    }

    /// Skips the libraries' exit handlers, which would free what other threads may still be using. Nothing is buffered.
    package static func exit(_ code: Int32) -> Never {
        pw_report_leaks()
        _exit(code)
    }
}
