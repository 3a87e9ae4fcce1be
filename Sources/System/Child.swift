import CLinux
import Glibc
import Support

/// Runs a program to its end. It blocks, so call it off the cooperative pool where that matters.
package enum Child {
    /// Seconds that an interrupted program gets to clean up.
    private static let cleanUpTime: Double = 10
    /// So much of the output is masked before its end is cut off, so that the cut leaves no piece of a secret.
    private static let maskedBytes: Int = 16_384

    /// Nil if it exits 0. Otherwise what went wrong, with the end of what it printed.
    /// After `timeout` seconds it is killed, with everything that it started. Once `isInterrupted`, it gets SIGINT.
    package static func run(
        _ command: [String], environment: [String: String], masking secrets: Secrets, input: String = "",
        timeout: Double,
        quoting mostBytes: Int = 400, isInterrupted: () -> Bool = { false }
    )
        -> String?
    {
        // Files, not pipes: a server that the command leaves running would hold a pipe open for ever.
        let source = pw_memory_file()
        let sink = pw_memory_file()
        defer {
            close(source)
            close(sink)
        }
        writeAll(Array(input.utf8), to: source)
        lseek(source, 0, SEEK_SET)
        // If the parent process ignored SIGCHLD, the kernel would throw the exit status away.
        signal(SIGCHLD, SIG_DFL)
        var child: pid_t = 0
        let problem = spawn(command, environment: environment, input: source, output: sink, child: &child)
        guard problem == 0 else { return "could not be started: \(systemError(problem))" }
        var status: Int32 = 0
        func ends(within seconds: Double, unless stops: () -> Bool) -> Bool {
            let deadline = steadySeconds() + seconds
            while waitpid(child, &status, WNOHANG) == 0 {
                guard steadySeconds() < deadline, !stops() else { return false }
                usleep(5000)
            }
            return true
        }
        guard ends(within: timeout, unless: isInterrupted) else {
            let wasInterrupted = isInterrupted()
            let hasEnded = wasInterrupted && kill(-child, SIGINT) == 0 && ends(within: cleanUpTime) { false }
            kill(-child, SIGKILL)
            if !hasEnded { waitpid(child, &status, 0) }
            return wasInterrupted ? "was interrupted" : "was killed after \(plainNumber(timeout)) s"
        }
        guard status != 0 else { return nil }
        var tail = [UInt8](repeating: 0, count: mostBytes + maskedBytes)
        let count = pread(sink, &tail, tail.count, max(0, lseek(sink, 0, SEEK_END) - tail.count))
        let whole = secrets.adding(variables: environment).masked(
            output: String(decoding: tail.prefix(max(0, count)), as: UTF8.self))
        let said = String(decoding: whole.utf8.suffix(mostBytes), as: UTF8.self).trimmed.lines.joined(separator: " ")
        return (status & 0x7F == 0 ? "exited \(status >> 8)" : "died of signal \(status & 0x7F)")
            + (said.isEmpty ? "" : ": \(said)")
    }

    /// Starts a program whose input ends when the returned descriptor is closed, or when this process dies.
    static func startWaiting(_ command: [String]) -> Int32? {
        var ends: [Int32] = [-1, -1]
        guard pw_pipe(&ends) == 0 else { return nil }
        let sink = pw_memory_file()
        var child: pid_t = 0
        let problem = spawn(
            command, environment: ["PATH": "/usr/bin:/bin"], input: ends[0], output: sink, child: &child)
        for descriptor in [ends[0], sink] + (problem == 0 ? [] : [ends[1]]) { close(descriptor) }
        errno = problem
        guard problem == 0 else { return nil }
        startThread { [child] in waitpid(child, nil, 0) }
        return ends[1]
    }

    private static func spawn(
        _ command: [String], environment: [String: String], input: Int32, output: Int32, child: inout pid_t
    ) -> Int32 {
        var actions = posix_spawn_file_actions_t()
        var attributes = posix_spawnattr_t()
        let arguments = command.map { strdup($0) }
        let variables = environment.map { strdup("\($0)=\($1)") }
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        defer {
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
            for pointer in arguments + variables { free(pointer) }
        }
        for (from, to) in [(input, STDIN_FILENO), (output, STDOUT_FILENO), (output, STDERR_FILENO)] {
            posix_spawn_file_actions_adddup2(&actions, from, to)
        }
        // The child must not inherit the signals that this process ignores or blocks.
        var none = sigset_t()
        var all = sigset_t()
        sigfillset(&all)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP))
        return posix_spawnp(&child, command[0], &actions, &attributes, arguments + [nil], variables + [nil])
    }
}
