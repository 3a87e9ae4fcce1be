import Glibc

/// Who may use a file: its owner, its mode and its ACL.
package struct FileAccess: Codable, Equatable, Sendable {
    private let mode: mode_t
    private var user: uid_t?
    private var group: gid_t?
    private var list: [UInt8] = []

    package init(mode: mode_t) { self.mode = mode }

    /// That of the file which `path` leads to. Nil if there is none.
    package init?(of path: String) {
        var status = stat()
        guard stat(path, &status) == 0 else { return nil }
        mode = status.st_mode & 0o777
        user = status.st_uid
        group = status.st_gid
        list = accessList(of: path)
    }

    /// False, with `errno` set, if the ACL or the mode could not be given. A user who is not root cannot give a file
    /// away, and then keeps it. If the group cannot be given either, it gets no rights.
    func give(to descriptor: Int32) -> Bool {
        var own = mode
        if let user, let group, fchown(descriptor, user, group) != 0, fchown(descriptor, .max, group) != 0 {
            own &= ~0o070
        }
        return setAccessList(list, of: descriptor)
            && fchmod(descriptor, own) == 0
    }
}
