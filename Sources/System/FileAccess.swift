import Glibc

/// Who may use a file: its owner, its mode and its ACL.
package struct FileAccess: Codable, Equatable, Sendable {
    private var mode: mode_t
    private var user: uid_t?
    private var group: gid_t?
    private var list: [UInt8] = []

    package init(mode: mode_t) { self.mode = mode }

    /// Whether nobody but root and this process's user may change the file.
    package var isOnlyOurs: Bool { [0, geteuid()].contains(user) && !isWrittenByOthers }

    /// Many systems give each user a group of their own, and let it write.
    private var isWrittenByOthers: Bool {
        mode & S_IWOTH != 0 || mode & S_IWGRP != 0 && !(list.isEmpty && group.map(Account.current.isAlone(in:)) == true)
    }

    /// Whether all who may change the file may change the one at `path` too.
    package func isWritten(onlyByWritersOf path: String) -> Bool {
        guard let other = FileAccess(of: path) else { return false }
        let isGroupAlike = other.mode & S_IWGRP != 0 && (group, list) == (other.group, other.list)
        return [0, geteuid(), other.user].contains(user) && (!isWrittenByOthers || mode & S_IWOTH == 0 && isGroupAlike)
    }

    /// That of the file which `path` leads to. Nil if there is none.
    package init?(of path: String) {
        var status = stat()
        guard stat(path, &status) == 0 else { return nil }
        mode = status.st_mode & 0o777
        user = status.st_uid
        group = status.st_gid
        list = accessList(of: path)
    }

    /// For a copy in `folder` of the file that `path` leads to. Those who may read the file, but cannot get through
    /// the folders above it, may not read the copy.
    package init?(of path: String, forCopyIn folder: String) {
        self.init(of: path)
        let home = (Files.resolved(folder) ?? folder).joining("")
        let above = sequence(first: (Files.resolved(path) ?? path).folder) { $0.count > 1 ? $0.folder : nil }
        for gate in above.filter({ !home.hasPrefix($0.joining("")) }).compactMap(FileAccess.init(of:))
        where gate.mode & S_IXOTH == 0 {
            let isGroupLetIn = gate.mode & S_IXGRP != 0 && gate.group == group && gate.list.isEmpty && list.isEmpty
            mode &= isGroupLetIn ? ~S_IRWXO : ~(S_IRWXG | S_IRWXO)
            list = []
            if gate.user != user, !isGroupLetIn { user = gate.user }
        }
    }

    /// False, with `errno` set, if the ACL or the mode could not be given. A user who is not root cannot give a file
    /// away, and then keeps it. If the group cannot be given either, it gets no rights.
    func give(to descriptor: Int32) -> Bool {
        var narrowed = mode
        if let user, let group, fchown(descriptor, user, group) != 0, fchown(descriptor, .max, group) != 0 {
            narrowed &= ~0o070
        }
        return setAccessList(list, of: descriptor)
            && fchmod(descriptor, narrowed) == 0
    }
}

extension Files {
    /// Whether nobody but root and this process's user may change the file, or put another in its place.
    package static func isOnlyOurs(_ path: String) -> Bool {
        guard let real = resolved(path), FileAccess(of: real)?.isOnlyOurs == true else { return false }
        return [path, real].allSatisfy { name in
            var (entry, folder) = (stat(), stat())
            let above = name.folder.joining(".")
            guard lstat(name, &entry) == 0, stat(above, &folder) == 0 else { return false }
            // In a sticky folder, only its owner and a file's may replace the file.
            return [entry.st_uid, folder.st_uid].allSatisfy([0, geteuid()].contains)
                && (folder.st_mode & S_ISVTX != 0 || FileAccess(of: above)?.isOnlyOurs == true)
        }
    }
}
