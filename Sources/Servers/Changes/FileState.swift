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
    var access: FileAccess?
    /// The file itself is kept, and a link to it is followed. The journal stores this, so it must be optional.
    private var isInPlace: Bool?
    /// The user with whose rights it is read and written.
    package var writer: Account?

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

    /// New content for a file that something may hold open or have mounted. If it is absent, it gets `mode`.
    package init(overwriting path: String, with bytes: [UInt8], mode: UInt32) {
        self.init(Files.resolved(path) ?? path, bytes: bytes, mode: mode)
        isInPlace = true
    }

    /// What is at its path now, to be written back in the same way.
    func present() throws(InputError) -> FileState {
        var state = try acting { () throws(InputError) in try FileState(at: path) }
        state.isInPlace = isInPlace
        state.writer = writer
        return state
    }

    fileprivate func acting<Value>(_ body: () throws(InputError) -> Value) throws(InputError) -> Value {
        guard let writer else { return try body() }
        return try writer.acting(body)
    }

    fileprivate var canBeSwapped: Bool { isInPlace != true && content != .absent && Files.size(path) > 0 }
    package var bytes: [UInt8]? { if case .bytes(let data) = content { Array(data) } else { nil } }

    /// In one step.
    func write() throws(InputError) {
        try acting { () throws(InputError) in
            switch content {
            case .absent: Files.remove(path)
            case .link(let target): try Files.link(path, to: target)
            case .bytes(let data) where isInPlace == true && Files.exists(path):
                try Files.overwrite(path, with: Array(data))
            case .bytes(let data):
                try Files.makeFolder(path.folder)
                try Files.write(Array(data), to: path, access: access)
            }
        }
    }
}

private let stagingPrefix: String = ".pinwatch-swap-"

extension String {
    /// This folder, or the one that holds the staging folder which it lies in.
    fileprivate var outsideStaging: String {
        firstRange(of: "/" + stagingPrefix).map { String(self[..<$0.lowerBound]) } ?? self
    }
}

extension [FileState] {
    /// Changes all the files at one moment, wherever they are, so that a key never stands beside the wrong chain. Each
    /// first becomes a link through one link to its old content. That link is moved, and then each gets its last form.
    /// Files that are changed in place are written one after the other.
    package func writeTogether() throws(InputError) {
        let present = filter(\.canBeSwapped)
        guard present.count > 1 else {
            for state in self { try state.write() }
            return
        }
        try present[0].acting { () throws(InputError) in try swap(present) }
    }

    private func swap(_ present: [FileState]) throws(InputError) {
        // A key may be private only by its folder, so its copies stay in there.
        let key = present.first { Files.holdsPrivateKey($0.path) } ?? present[0]
        let home = (Files.resolved(key.path) ?? key.path).folder.outsideStaging
        let staging = try Files.makeUniqueFolder(in: home, prefix: stagingPrefix, mode: 0o755)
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
        for name in Files.namesIfListable(in: home) where name.hasPrefix(stagingPrefix) {
            Files.remove(home.joining(name))
        }
    }

    /// A process died while it changed these files together.
    var isHalfWritten: Bool { contains { Files.linkTarget($0.path)?.contains(stagingPrefix) == true } }
}
