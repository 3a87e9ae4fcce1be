import Support
import System

/// Changes to text files that have not been made yet, in the order in which they will be.
package struct TextEdits {
    private var paths: [String] = []
    private var lines: [String: [String]] = [:]
    private var modes: [String: UInt32] = [:]
    private var writers: [String: Account] = [:]
    /// The user with whose rights the next files are read and written.
    package var writer: Account?

    package init() {}

    /// Changes the lines of the file that `path` leads to, which may be absent. Its line ends stay as they are.
    package mutating func edit(_ given: String, _ change: (inout [String]) throws -> Void) throws {
        let path = Files.resolved(given) ?? Files.absolute(given)
        writers[path] = writer
        var edited = try lines[path] ?? TextEdits.lines(of: bytes(at: path), file: path)
        try change(&edited)
        if lines.updateValue(edited, forKey: path) == nil { paths.append(path) }
    }

    /// Replaces all of a file. If it is new, it gets `mode`.
    package mutating func write(_ path: String, _ body: [String], mode: UInt32) throws {
        try edit(path) { $0 = body }
        modes[Files.resolved(path) ?? Files.absolute(path)] = mode
    }

    /// Only the files that would change.
    package func states() throws(InputError) -> [FileState] {
        try paths.map { path throws(InputError) -> FileState? in
            let old = try bytes(at: path)
            let lostItsMode = modes[path].map { $0 & 0o100 != 0 && !Files.isProgram(path) } ?? false
            guard try lines[path] != TextEdits.lines(of: old, file: path) || lostItsMode else { return nil }
            var state = FileState(
                path, bytes: try TextEdits.bytes(of: lines[path] ?? [], like: old, file: path), mode: 0o644)
            if let mode = modes[path], lostItsMode || !Files.exists(path) { state.access = FileAccess(mode: mode) }
            state.writer = writers[path]
            return state
        }.compactMap(\.self)
    }

    private func bytes(at path: String) throws(InputError) -> [UInt8] {
        guard Files.exists(path) else { return [] }
        return try (writers[path] ?? .current).acting { () throws(InputError) in
            try Files.read(path, mayBeEmpty: true).bytes
        }
    }

    static func lines(of bytes: [UInt8], file: String) throws(InputError) -> [String] {
        guard !bytes.contains(0) else {
            throw InputError(file: file, "is not text in UTF-8, so it cannot be changed; save it as that")
        }
        return rawLines(of: bytes).map { String(decoding: $0, as: UTF8.self) }
    }

    /// A line that `old` has too keeps its bytes, so that a comment in another encoding stays as it is.
    static func bytes(of lines: [String], like old: [UInt8], file: String) throws(InputError) -> [UInt8] {
        let end = old.prefix { $0 != UInt8(ascii: "\n") }.last == UInt8(ascii: "\r") ? "\r\n" : "\n"
        var known = Dictionary(grouping: rawLines(of: old).reversed()) { String(decoding: $0, as: UTF8.self) }
        var bytes: [UInt8] = []
        for (number, line) in zip(1..., lines) {
            let kept = known[line]?.popLast()
            guard kept != nil || !line.unicodeScalars.contains("\u{FFFD}") else {
                throw InputError(
                    Place(file, line: number), "is not text in UTF-8, so it cannot be changed; save it as that")
            }
            bytes += (kept.map(Array.init) ?? Array(line.utf8)) + end.utf8
        }
        return bytes
    }

    private static func rawLines(of bytes: [UInt8]) -> [ArraySlice<UInt8>] {
        let all = bytes.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
        return (all.last?.isEmpty == true ? all.dropLast() : all).map {
            $0.last == UInt8(ascii: "\r") ? $0.dropLast() : $0
        }
    }
}
