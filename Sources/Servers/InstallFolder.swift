import CLinux
import FoundationEssentials
import Glibc
import Support
import System

/// The folder that a server reads `fullchain.pem` and `privkey.pem` from.
///
/// Both are links through `current`, which points into `pairs/`. Renaming that one link changes chain and key
/// together, whenever the process dies. The folder is locked for as long as this object lives.
package final class InstallFolder {
    package static let chainName: String = "fullchain.pem"
    package static let keyName: String = "privkey.pem"

    /// The link to the pair that is in service.
    package static let currentName: String = "current"

    package let path: String
    private let descriptor: Int32

    /// Waits for any other hook that is using the folder.
    package init(locking path: String) throws(InputError) {
        try Files.makeFolder(path)
        self.path = path
        descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
        guard descriptor >= 0, flock(descriptor, LOCK_EX) == 0 else {
            throw InputError(file: path, "cannot be locked: \(systemError())")
        }
    }

    deinit { close(descriptor) }

    /// The folders of the pairs that were installed, newest first.
    package static func pairs(in path: String) -> [String] {
        Files.names(in: path.joining("pairs")).reversed().map(path.joining("pairs").joining)
    }

    /// Puts a pair in service, and returns what `restore` needs to undo that.
    package func install(chain: [UInt8], key: [UInt8]) throws(InputError) -> String? {
        let earlier = try adoptPresentFiles()
        try point(InstallFolder.currentName, at: try writePair(chain: chain, key: key))
        try linkFiles()
        return earlier
    }

    package func restore(_ earlier: String?) throws(InputError) {
        if let earlier { return try point(InstallFolder.currentName, at: earlier) }
        for name in [InstallFolder.chainName, InstallFolder.keyName, InstallFolder.currentName] {
            unlink(path.joining(name))
        }
    }

    /// Files that somebody copied here become the first pair, so that they are kept and can be swapped back.
    private func adoptPresentFiles() throws(InputError) -> String? {
        let names = [InstallFolder.chainName, InstallFolder.keyName]
        if names.allSatisfy({ target(of: $0) == InstallFolder.currentName + "/" + $0 }) {
            return target(of: InstallFolder.currentName)
        }
        guard names.contains(where: { Files.exists(path.joining($0)) }) else { return nil }
        let contents = try names.map { name throws(InputError) in
            Files.exists(path.joining(name)) ? try Files.read(path.joining(name), mayBeEmpty: true).bytes : []
        }
        let pair = try writePair(chain: contents[0], key: contents[1])
        try point(InstallFolder.currentName, at: pair)
        try linkFiles()
        return pair
    }

    /// The new key gets the owner and mode of the one before, so that a server which could read that still can.
    private func writePair(chain: [UInt8], key: [UInt8]) throws(InputError) -> String {
        let pairs = path.joining("pairs")
        try Files.makeFolder(pairs)
        let number = (Files.names(in: pairs).compactMap { Int($0.prefix { $0 != "-" }) }.max() ?? 0) + 1
        let name = "pairs/\(String(number).zeroPadded(to: 6))-\(Date().day)"
        let folder = path.joining(name)
        do throws(InputError) {
            try Files.makeFolder(folder)
            try Files.write(chain, to: folder.joining(InstallFolder.chainName))
            try Files.write(key, to: folder.joining(InstallFolder.keyName), mode: 0o600)
        } catch {
            Files.remove(folder)
            throw error
        }
        var old = stat()
        if stat(path.joining(InstallFolder.keyName), &old) == 0,
            chown(folder.joining(InstallFolder.keyName), old.st_uid, old.st_gid) == 0
        {
            chmod(folder.joining(InstallFolder.keyName), old.st_mode & 0o660)
        }
        for (item, mode) in [(pairs, mode_t(0o755)), (folder, 0o755), (folder.joining(InstallFolder.chainName), 0o644)]
        { chmod(item, mode) }
        for item in [folder, pairs] {
            let opened = open(item, O_RDONLY | O_CLOEXEC)
            fsync(opened)
            close(opened)
        }
        return name
    }

    private func linkFiles() throws(InputError) {
        for name in [InstallFolder.keyName, InstallFolder.chainName]
        where target(of: name) != InstallFolder.currentName + "/" + name {
            try point(name, at: InstallFolder.currentName + "/" + name)
        }
    }

    private func target(of name: String) -> String? {
        try? FileManager.default.destinationOfSymbolicLink(atPath: path.joining(name))
    }

    private func point(_ name: String, at target: String) throws(InputError) {
        let temporary = path.joining(".new-link")
        unlink(temporary)
        guard symlink(target, temporary) == 0, rename(temporary, path.joining(name)) == 0 else {
            throw InputError(file: path.joining(name), "cannot be replaced: \(systemError())")
        }
        fsync(descriptor)
    }
}
