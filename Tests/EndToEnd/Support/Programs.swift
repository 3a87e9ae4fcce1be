import Foundation
import Support
import System
import Testing

@testable import Samples

typealias Host = Support.Host

let repository = #filePath.folder.folder.folder.folder
let pinwatchPath = Bundle.main.executablePath!.folder.joining("pinwatch")

/// No proxy, config or trust store of the machine reaches a program under test.
let cleanEnvironment = [
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8", "OPENSSL_CONF": "/dev/null",
    "PINWATCH_ROOT": "/nonexistent",
].merging(ThisProcess.environment.filter { $0.key.hasSuffix("SAN_OPTIONS") }) { $1 }

struct Finished {
    let code: Int32
    let out: String
    let err: String

    /// Output that is no JSON fails the test, or it would read as a result with nothing in it.
    var json: Tree {
        let tree = Tree(parsing: out)
        if tree == .missing { Issue.record("It printed no JSON, and exited \(code): \(out) \(err)") }
        return tree
    }
    /// Each finding above `info`, as "severity code".
    var problems: Set<String> {
        Set(
            json["findings"].list.filter { $0["severity"] != "info" }.map {
                "\($0["severity"].text) \($0["code"].text)"
            })
    }
    var verdicts: [Tree] { json["observations"].list.flatMap { $0["verdicts"].list } }
    var outcomes: [String] { verdicts.map { $0["outcome"].text } }

    func findings(_ code: String) -> [Tree] { json["findings"].list.filter { $0["code"].text == code } }
}

/// A program that runs until it ends or is released. What it prints goes to files, so it never blocks on a pipe.
final class Running {
    let id: pid_t
    private let scratch: Scratch
    private var status: Int32?

    init(_ command: [String], in folder: String = "/", environment: [String: String] = [:], input: String = "") throws {
        scratch = try Scratch()
        try scratch.write("in", input)
        // The shell resets nothing that matters, and saves declaring the spawn calls for folders and files.
        let script = #"cd "$1" && files=$2 && shift 2 && exec "$@" <"$files/in" >"$files/out" 2>"$files/err""#
        let arguments = (["sh", "-c", script, "sh", folder, scratch.path] + command).map { strdup($0) }
        let variables = cleanEnvironment.merging(environment) { $1 }.map { strdup("\($0)=\($1)") }
        defer { for pointer in arguments + variables { free(pointer) } }
        var attributes = posix_spawnattr_t()
        var (none, all) = (sigset_t(), sigset_t())
        sigfillset(&all)
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP))
        var child: pid_t = 0
        try #require(posix_spawn(&child, "/bin/sh", nil, &attributes, arguments + [nil], variables + [nil]) == 0)
        id = child
    }

    deinit {
        guard status == nil else { return }
        kill(-id, SIGKILL)
        waitpid(id, nil, 0)
    }

    var out: String { (try? scratch.read("out")) ?? "" }
    var err: String { (try? scratch.read("err")) ?? "" }

    var hasEnded: Bool {
        var raw: Int32 = 0
        if status == nil, waitpid(id, &raw, WNOHANG) == id { status = raw & 0x7F == 0 ? raw >> 8 : 128 + raw & 0x7F }
        return status != nil
    }

    func send(_ signal: Int32) { kill(id, signal) }

    @discardableResult
    func wait() throws -> Finished {
        try eventually("the program ends", within: 400) { hasEnded }
        return Finished(code: status ?? -1, out: out, err: err)
    }
}

/// Waits for a condition. The limit only stops a hang: no test measures time.
func eventually(
    _ what: @autoclosure () -> String, within seconds: Double = 60, sourceLocation: SourceLocation = #_sourceLocation,
    _ condition: () throws -> Bool
) throws {
    let deadline = steadySeconds() + seconds
    var pause: UInt32 = 1000
    while try !condition() {
        try #require(steadySeconds() < deadline, "never happened: \(what())", sourceLocation: sourceLocation)
        usleep(pause)
        pause = min(50_000, pause + pause / 4)
    }
}
