import CLinux
import Glibc
import Support

/// The lock of another program, held for as long as this object lives.
package final class ForeignLock {
    package enum Kind: Hashable, Sendable {
        /// A record lock on a file that its holder deletes, as certbot has.
        case record(path: String)
        /// A file whose mere presence is the lock, as dehydrated has.
        case presence(path: String)

        package var path: String {
            switch self {
            case .record(let path), .presence(let path): path
            }
        }
    }

    private let path: String
    private let descriptor: Int32

    /// Nil if somebody holds it.
    package init?(_ kind: Kind, as user: Account) throws(InputError) {
        switch kind {
        case .record(let path):
            let file = user.acting { open(path, O_CREAT | O_WRONLY | O_CLOEXEC | O_NOFOLLOW, 0o600) }
            guard file >= 0 else { throw InputError(file: path, "cannot be written: \(systemError())") }
            // The holder before may have deleted the file since it was opened.
            var status = stat()
            guard lockf(file, F_TLOCK, 0) == 0, fstat(file, &status) == 0, status.st_nlink > 0 else {
                close(file)
                return nil
            }
            (self.path, descriptor) = (path, file)
        case .presence(let path):
            // A file that outlived a killed pinwatch would stop every renewal, so a shell waits to remove it.
            let token = "pinwatch-\(getpid())-\(UInt64.random(in: 0...(.max)))"
            let removal = #"read -r _; [ "$(cat "$1")" != "$2" ] || rm -f "$1"; rm -f "$1.$2""#
            guard let pipe = Child.startWaiting(user.running(["/bin/sh", "-c", removal, "sh", path, token])) else {
                throw InputError(file: path, "cannot be locked: \(systemError())")
            }
            let failure = user.acting { () -> Int32 in
                let draft = "\(path).\(token)"
                let file = open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0o644)
                let code = file >= 0 && writeAll(Array(token.utf8), to: file) && link(draft, path) == 0 ? 0 : errno
                close(file)
                unlink(draft)
                return code
            }
            guard failure == 0 else {
                close(pipe)
                if failure == EEXIST { return nil }
                throw InputError(file: path, "cannot be written: \(systemError(failure))")
            }
            (self.path, descriptor) = (path, pipe)
        }
    }

    deinit {
        unlink(path)
        close(descriptor)
    }
}
