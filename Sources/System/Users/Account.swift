import CLinux
import Glibc
import Support

/// A user of this machine.
package struct Account: Codable, Equatable, Sendable {
    private static let entryBytes: Int = 16_384
    private static let mostGroups: Int32 = 1024

    package let name: String
    package let home: String
    private let id: uid_t
    private let group: gid_t

    /// Takes a name or a number.
    package init?(named name: String) {
        guard let found = uid_t(name).map(Account.init(id:)) ?? Account.lookUp({ getpwnam_r(name, $0, $1, $2, $3) })
        else { return nil }
        self = found
    }

    package init?(ownerOf path: String) {
        var status = stat()
        guard stat(path, &status) == 0 else { return nil }
        self.init(id: status.st_uid)
    }

    private init(id: uid_t) {
        self = Account.lookUp { getpwuid_r(id, $0, $1, $2, $3) } ?? Account(name: "\(id)", home: "/", id: id, group: id)
    }

    private init(name: String, home: String, id: uid_t, group: gid_t) {
        self.name = name
        self.home = home
        self.id = id
        self.group = group
    }

    package static var current: Account { Account(id: geteuid()) }
    package var isRoot: Bool { id == 0 }
    /// Whether `id` is this user's own group: it has the user's name, and no other member.
    func isAlone(in id: gid_t) -> Bool {
        var buffer = [CChar](repeating: 0, count: Account.entryBytes)
        return id == group
            && buffer.withUnsafeMutableBufferPointer { room in
                var entry = Glibc.group()
                var found: UnsafeMutablePointer<Glibc.group>?
                guard let start = room.baseAddress, getgrgid_r(id, &entry, start, room.count, &found) == 0, found != nil
                else { return false }
                return String(cString: entry.gr_name) == name && entry.gr_mem.pointee == nil
            }
    }

    /// This process is root's, and this account is another's.
    private var needsSwitch: Bool { geteuid() == 0 && !isRoot }

    /// Runs `body` with only this user's rights on files, if this process is root's. A link that the user has laid then
    /// leads nowhere that the user could not go, and new files are the user's.
    package func acting<Value, Problem>(_ body: () throws(Problem) -> Value) throws(Problem) -> Value {
        guard needsSwitch, Account.threadUser == 0 else { return try body() }
        var earlier = [gid_t](repeating: 0, count: Int(max(0, getgroups(0, nil))))
        getgroups(Int32(earlier.count), &earlier)
        let memberships = groups
        _ = (pw_set_thread_groups(memberships, memberships.count), pw_set_file_identity(id, group))
        defer { _ = (pw_set_file_identity(0, getegid()), pw_set_thread_groups(earlier, earlier.count)) }
        return try body()
    }

    /// The command, as this user would run it from a timer.
    package func running(_ command: [String]) -> [String] {
        guard needsSwitch else { return command }
        let groups = self.groups.map(String.init).joined(separator: ",")
        return [Files.program("setpriv", environment: [:]), "--reuid=\(id)", "--regid=\(group)", "--groups=\(groups)"]
            + command
    }

    /// What a login would set, for a command of `running`.
    package var variables: [String: String] { needsSwitch ? ["HOME": home, "USER": name, "LOGNAME": name] : [:] }

    /// An invalid id changes nothing.
    private static var threadUser: Int { pw_set_file_identity(.max, .max) }

    private var groups: [gid_t] {
        var count = Account.mostGroups
        var list = [gid_t](repeating: 0, count: Int(count))
        return getgrouplist(name, group, &list, &count) < 0 ? [group] : Array(list.prefix(Int(count)))
    }

    private static func lookUp(
        _ query: (
            UnsafeMutablePointer<passwd>, UnsafeMutablePointer<CChar>, Int,
            UnsafeMutablePointer<UnsafeMutablePointer<passwd>?>
        ) -> Int32
    ) -> Account? {
        let buffer = UnsafeMutablePointer<CChar>.allocate(capacity: entryBytes)
        defer { buffer.deallocate() }
        var entry = passwd()
        var found: UnsafeMutablePointer<passwd>?
        guard query(&entry, buffer, entryBytes, &found) == 0, found != nil else { return nil }
        return Account(
            name: String(cString: entry.pw_name), home: String(cString: entry.pw_dir), id: entry.pw_uid,
            group: entry.pw_gid)
    }
}
