import FoundationEssentials
import Support
import System

/// What is at a path, or is to be there.
package struct FileState: Codable, Equatable, Sendable {
    package enum Content: Codable, Equatable, Sendable {
        case absent
        case bytes(Data)
        case link(String)
    }

    package let path: String
    package let content: Content
    /// Nil for a new file that all may read.
    let access: FileAccess?

    /// What is there now. A link is not followed.
    package init(at path: String) throws(InputError) {
        self.path = Files.absolute(path)
        access = FileAccess(of: path)
        content =
            if let target = Files.linkTarget(path) { .link(target) } else if Files.exists(path) {
                .bytes(Data(try Files.read(path, mayBeEmpty: true).bytes))
            } else { .absent }
    }

    /// A file that those may use who may use the one at `model`, or else the one at `path`. With neither, it has `mode`.
    package init(_ path: String, bytes: [UInt8], mode: UInt32 = 0o644, like model: String? = nil) {
        self.path = Files.absolute(path)
        content = .bytes(Data(bytes))
        access = FileAccess(of: model ?? path) ?? FileAccess(mode: mode)
    }

    package init(_ path: String, linkTo target: String) {
        self.path = Files.absolute(path)
        content = .link(target)
        access = nil
    }

    package var bytes: [UInt8]? { if case .bytes(let data) = content { Array(data) } else { nil } }

    /// In one step.
    func write() throws(InputError) {
        switch content {
        case .absent: Files.remove(path)
        case .link(let target): try Files.link(path, to: target)
        case .bytes(let data):
            try Files.makeFolder(path.folder)
            try Files.write(Array(data), to: path, access: access)
        }
    }
}

extension [FileState] {
    private static let stagingPrefix: String = ".pinwatch-swap-"

    /// Changes all the files at one moment, wherever they are, so that a key never stands beside the wrong chain. Each
    /// first becomes a link through one link to its old content. That link is moved, and then each gets its last form.
    func writeTogether() throws(InputError) {
        let present = filter { Files.size($0.path) > 0 && $0.content != .absent }
        guard present.count > 1 else {
            for state in self { try state.write() }
            return
        }
        let home = present[0].path.folder
        let staging = try Files.makeUniqueFolder(in: home, prefix: Self.stagingPrefix, mode: 0o755)
        defer { if !isHalfWritten { Files.remove(staging) } }
        for (index, state) in present.enumerated() {
            try FileState(staging.joining("old/\(index)"), bytes: try Files.read(state.path).bytes, like: state.path)
                .write()
            let new = staging.joining("new/\(index)")
            try Files.makeFolder(new.folder)
            switch state.content {
            case .link(let target): try Files.link(new, to: state.path.folder.joining(target))
            default: try Files.write(state.bytes ?? [], to: new, access: state.access)
            }
        }
        try Files.link(staging.joining("current"), to: "old")
        for (index, state) in present.enumerated() {
            try Files.link(state.path, to: staging.joining("current/\(index)"))
        }
        try Files.link(staging.joining("current"), to: "new")
        for state in self { try state.write() }
        for name in Files.names(in: home) where name.hasPrefix(Self.stagingPrefix) { Files.remove(home.joining(name)) }
    }

    /// A process died while it changed these files together.
    var isHalfWritten: Bool { contains { Files.linkTarget($0.path)?.contains(Self.stagingPrefix) == true } }
}
