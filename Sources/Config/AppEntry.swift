import Documents
import Model
import Support
import System

/// One entry under `apps`.
package struct AppEntry: Sendable {
    /// Analytics consoles round, so their shares may add up to a little over 100.
    static let largestShareTotal: Double = 101

    package let name: String
    package var tolerate: Double = 0
    package var releases: [ReleaseEntry]
    /// Patterns for files that `inspect --save` wrote.
    package var savedFiles: [String] = []
    package var adoption: TableEntry?
    /// For the releases that do not have their own.
    package var devices: DevicesEntry?
    package var negotiates: [KeyTypeName] = []

    package init(name: String, releases: [ReleaseEntry]) {
        self.name = name
        self.releases = releases
    }

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(
            node, of: "an app", keys: ["name", "tolerate", "releases", "releases_from", "adoption"] + ReleaseEntry.keys)
        name = try fields.requiredText("name")
        tolerate = try fields.percent("tolerate") ?? 0
        savedFiles = try fields.texts("releases_from").map(folder.joining)
        adoption = try fields["adoption"].map { node throws(InputError) in
            try TableEntry(node, key: "adoption", isBySystem: false, folder: folder)
        }
        devices = try DevicesEntry(fields, folder: folder)
        negotiates = try fields.keyTypes()
        guard fields["releases"] != nil || !savedFiles.isEmpty else {
            guard fields["pins"] != nil || fields["ca_files"] != nil else {
                throw node.error("the app \(name.quoted) needs `pins` or `releases`")
            }
            releases = [
                try ReleaseEntry(fields, version: try fields.text("version"), folder: folder)
            ]
            return
        }
        for key in ReleaseEntry.keys where !["ca_files", "devices", "negotiates"].contains(key) {
            if let stray = fields[key] { throw stray.error("beside `releases`, `\(key)` belongs in each release") }
        }
        releases = []
        var versions: Set<String> = []
        for item in fields.items("releases") {
            let releaseFields = try Fields(item, of: "a release", keys: ReleaseEntry.keys)
            let roots = try fields.texts("ca_files").map(folder.joining)
            let release = try ReleaseEntry(
                releaseFields, version: try releaseFields.text("version"), appRoots: roots, folder: folder)
            if let version = release.version, !versions.insert(version).inserted {
                throw item.error("the release \(version.quoted) is listed twice")
            }
            releases.append(release)
        }
        guard !releases.isEmpty || !savedFiles.isEmpty else {
            throw node.error("the app \(name.quoted) has no release")
        }
        if case let total = releases.compactMap(\.share).reduce(0, +), total > AppEntry.largestShareTotal {
            throw node.error("the shares of \(name.quoted) add up to \(plainNumber(total))%, which is over 100")
        }
    }
}
