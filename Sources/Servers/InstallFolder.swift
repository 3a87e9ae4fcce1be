import CLinux
import FoundationEssentials
import Glibc
import Model
import PKI
import Support
import System

/// The folder that a server reads its pair from.
///
/// The server's files are links through `current`, which points into `pairs/`. Renaming that one link changes chain and
/// key together, whenever the process dies. The folder is locked for as long as this object lives.
package final class InstallFolder {
    /// The link to the pair that is in service.
    static let currentName: String = "current"

    private let target: InstallTarget
    private let path: String
    private let descriptor: Int32

    /// Waits for any other hook that is using the folder.
    package init(locking target: InstallTarget) throws(InputError) {
        self.target = target
        path = target.folder
        try Files.makeFolder(path)
        descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
        guard descriptor >= 0, flock(descriptor, LOCK_EX) == 0 else {
            throw InputError(file: path, "cannot be locked: \(systemError())")
        }
    }

    deinit { close(descriptor) }

    /// Puts a pair in service, and returns what `restore` needs to undo that.
    package func install(_ pair: PairBytes, password: String?) throws(InputError) -> String? {
        let source = Files.size(target.keyPath) > 0 ? target.keyPath : nil
        let old = source.flatMap(Files.readIfPossible)
        let contents = try pair.files(as: target.format, password: password, inPlaceOf: old)
        // Anybody may read a file that held only certificates.
        let isPublic = target.format == .combined && old?.mentions("PRIVATE KEY") != true
        let earlier = try adoptPresentFiles()
        try point(path.joining(InstallFolder.currentName), at: try writePair(contents, like: isPublic ? nil : source))
        try linkFiles()
        return earlier
    }

    package func restore(_ earlier: String?) throws(InputError) {
        if let earlier { return try point(path.joining(InstallFolder.currentName), at: earlier) }
        for link in target.servedPaths + [path.joining(InstallFolder.currentName)] { unlink(link) }
    }

    /// Each file that the server reads, with what it should be a link to.
    private var links: [(path: String, target: String)] {
        zip(target.servedPaths, target.format.fileNames).map { served, name in
            (served, (target.isFile ? path.fileName + "/" : "") + InstallFolder.currentName + "/" + name)
        }
    }

    /// Files that somebody copied here become the first pair, so that they are kept and can be swapped back.
    private func adoptPresentFiles() throws(InputError) -> String? {
        if links.allSatisfy({ Files.linkTarget($0.path) == $0.target }) {
            return Files.linkTarget(path.joining(InstallFolder.currentName))
        }
        guard target.servedPaths.contains(where: Files.exists) else { return nil }
        let contents = try target.servedPaths.map { served throws(InputError) in
            Files.exists(served) ? try Files.read(served, mayBeEmpty: true).bytes : []
        }
        let pair = try writePair(contents, like: target.keyPath)
        try point(path.joining(InstallFolder.currentName), at: pair)
        try linkFiles()
        return pair
    }

    /// The new key gets the owner, mode and ACL of the one before, so that a server which could read that still can.
    private func writePair(_ contents: [[UInt8]], like model: String?) throws(InputError) -> String {
        let pairs = path.joining("pairs")
        try Files.makeFolder(pairs)
        let name = "pairs/\(Files.nextSerialNumber(in: pairs))-\(Date().day)"
        let folder = path.joining(name)
        let files = target.format.fileNames.map(folder.joining)
        do throws(InputError) {
            try Files.makeFolder(folder)
            for (file, bytes) in zip(files, contents) {
                let open = FileAccess(mode: file == files.last ? 0o600 : 0o644)
                let earlier = file == files.last ? model.flatMap { FileAccess(of: $0, forCopyIn: path) } : nil
                try Files.write(bytes, to: file, access: earlier ?? open)
            }
        } catch {
            Files.remove(folder)
            throw error
        }
        for item in [folder, pairs] { Files.sync(folder: item, access: FileAccess(mode: 0o755)) }
        return name
    }

    private func linkFiles() throws(InputError) {
        for link in links.reversed() where Files.linkTarget(link.path) != link.target {
            try point(link.path, at: link.target)
        }
    }

    private func point(_ link: String, at target: String) throws(InputError) { try Files.link(link, to: target) }
}

extension Files {
    /// For a new `NUMBER-…` entry of `folder`. It is padded, so that the entries sort by age.
    package static func nextSerialNumber(in folder: String) -> String {
        let number = (Files.namesIfListable(in: folder).compactMap { Int($0.prefix { $0 != "-" }) }.max() ?? 0) + 1
        return String(number).zeroPadded(to: 6)
    }
}

extension InstallTarget.Format {
    /// The chain's first, and the key's last.
    var fileNames: [String] {
        switch self {
        case .pair: ["fullchain.pem", "privkey.pem"]
        case .combined: ["combined.pem"]
        case .pkcs12: ["keystore.p12"]
        }
    }
}

extension InstallTarget {
    /// Where its pairs are kept.
    package var folder: String { isFile ? path.folder.joining(".\(path.fileName).pinwatch") : path }
    var servedPaths: [String] { isFile ? [path] : format.fileNames.map(path.joining) }
    package var chainPath: String { servedPaths[0] }
    package var keyPath: String { servedPaths[servedPaths.count - 1] }

    /// The files of the pair that the server reads, and then of each one that the hook has put there, newest first.
    package var pairs: [(chain: String, key: String)] {
        let kept = Files.namesIfListable(in: folder.joining("pairs")).reversed().map(folder.joining("pairs").joining)
        return [(chainPath, keyPath)]
            + ([folder.joining(InstallFolder.currentName)] + kept).map { place in
                (place.joining(format.fileNames[0]), place.joining(format.fileNames[format.fileNames.count - 1]))
            }
    }

    package var wasFilled: Bool {
        servedPaths.contains(where: Files.exists) || Files.isDenied(folder.joining("pairs"))
            || !Files.namesIfListable(in: folder.joining("pairs")).isEmpty
    }

    /// Whether the server's files are exactly this pair.
    package func holds(_ pair: PairBytes, password: String?) -> Bool {
        let present = servedPaths.compactMap(Files.readIfPossible)
        guard format == .pkcs12 else {
            return present.map(\.bytes) == (try? pair.files(as: format, password: nil, inPlaceOf: present.last))
        }
        // Such a file is salted, so only what it holds can be compared.
        let material = present.first.flatMap { try? KeyMaterial($0, password: password) }
        return material?.leafFirst == pair.certificates && material?.privateKey == pair.certificates.first?.key
    }
}
