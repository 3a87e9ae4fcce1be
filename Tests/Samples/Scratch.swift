import Foundation
import Lab
import Support
import System

/// A temporary folder.
final class Scratch: Sendable {
    let path: String

    init() throws { path = try Files.makeUniqueFolder(in: "/tmp", prefix: "pinwatch-test.") }
    deinit { Files.remove(path) }

    subscript(name: String) -> String { path.joining(name) }

    func write(_ name: String, _ text: String) throws { try write(name, bytes: Array(text.utf8)) }

    func write(_ name: String, bytes: [UInt8]) throws {
        try Files.makeFolder(self[name].folder)
        try Data(bytes).write(to: URL(filePath: self[name]))
    }

    /// Writes `NAME.pem` and `NAME.key`.
    func write(_ name: String, chain: [LabCertificate]) throws {
        try write(name + ".pem", chain.pem)
        try write(name + ".key", chain[0].key.pem)
    }

    func bytes(_ name: String) throws -> [UInt8] { try Files.read(self[name], mayBeEmpty: true, limit: .max).bytes }
    func read(_ name: String) throws -> String { String(decoding: try bytes(name), as: UTF8.self) }

    func link(_ name: String, to target: String) throws {
        try Files.makeFolder(self[name].folder)
        Files.remove(self[name])
        try FileManager.default.createSymbolicLink(atPath: self[name], withDestinationPath: target)
    }

    func move(_ name: String, to other: String) throws {
        try Files.makeFolder(self[other].folder)
        try FileManager.default.moveItem(atPath: self[name], toPath: self[other])
    }
}
