import Support
import System

/// Changes to text files that have not been made yet, in the order in which they will be.
package struct TextEdits {
    private var paths: [String] = []
    private var lines: [String: [String]] = [:]
    private var scripts: Set<String> = []

    package init() {}

    /// Changes the lines of the file that `path` leads to, which may be absent. Its line ends stay as they are.
    package mutating func edit(_ given: String, _ change: (inout [String]) throws -> Void) throws {
        let path = Files.resolved(given) ?? Files.absolute(given)
        var own = try lines[path] ?? TextEdits.lines(of: TextEdits.bytes(at: path), file: path)
        try change(&own)
        if lines.updateValue(own, forKey: path) == nil { paths.append(path) }
    }

    package mutating func writeScript(_ path: String, _ body: [String]) throws {
        try edit(path) { $0 = ["#!/bin/sh", "# Written by `pinwatch guard`."] + body }
        scripts.insert(Files.resolved(path) ?? Files.absolute(path))
    }

    /// Only the files that would change.
    package func states() throws(InputError) -> [FileState] {
        try paths.map { path throws(InputError) -> FileState? in
            let old = try TextEdits.bytes(at: path)
            guard try lines[path] != TextEdits.lines(of: old, file: path) else { return nil }
            return FileState(
                path, bytes: TextEdits.bytes(of: lines[path] ?? [], like: old),
                mode: scripts.contains(path) ? 0o755 : 0o644)
        }.compactMap(\.self)
    }

    private static func bytes(at path: String) throws(InputError) -> [UInt8] {
        Files.exists(path) ? try Files.read(path, mayBeEmpty: true).bytes : []
    }

    static func lines(of bytes: [UInt8], file: String) throws(InputError) -> [String] {
        guard !bytes.contains(0), let text = String(validating: bytes, as: UTF8.self) else {
            throw InputError(file: file, "is not text in UTF-8, so it cannot be changed; save it as that")
        }
        let all = text.split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }.map(String.init)
        return all.last == "" ? all.dropLast() : all
    }

    static func bytes(of lines: [String], like old: [UInt8]) -> [UInt8] {
        let end = old.prefix { $0 != UInt8(ascii: "\n") }.last == UInt8(ascii: "\r") ? "\r\n" : "\n"
        return Array(lines.map { $0 + end }.joined().utf8)
    }
}
