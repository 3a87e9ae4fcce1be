import Documents
import Model
import Support
import System
import Verdicts

/// One release of an app, with the files that it names still unread.
package struct ReleaseEntry: Sendable {
    /// Nil leaves it to the package.
    package let version: String?
    package var flavor: String?
    package var remote: RemoteEntry?
    package var share: Double?
    package var status: ReleaseInfo.Status = .live
    package var files: [String] = []
    /// Pins written in the config itself.
    package var inline: [PinSource] = []
    package var describedPins: [DescribedPins] = []
    /// Paths to leave out, each as it is written and, if that exists, as seen from the config's folder.
    package var ignored: [String] = []
    package var caFiles: [String] = []
    /// Where it is written, if it has roots of its own and no pins.
    package var rootsOnly: Place?
    package var isDebuggable: Bool = false
    package var devices: DevicesEntry?
    package var negotiates: [KeyTypeName] = []

    static let keys: [String] = [
        "version", "pins", "share", "status", "ca_files", "debuggable", "flavor", "remote", "ignore", "devices",
        "negotiates",
    ]

    package init(version: String) { self.version = version }

    init(_ fields: Fields, version: String?, appRoots: [String] = [], folder: String) throws(InputError) {
        flavor = try fields.text("flavor")
        remote = try fields["remote"].map { node throws(InputError) in try RemoteEntry(node, folder: folder) }
        self.version = version
        share = try fields.percent("share")
        status = try fields.choice("status") ?? .live
        caFiles = try fields.texts("ca_files").map(folder.joining)
        if caFiles.isEmpty { caFiles = appRoots }
        isDebuggable = try fields.flag("debuggable") ?? false
        devices = try DevicesEntry(fields, folder: folder)
        negotiates = try fields.keyTypes()
        let pins = fields.items("pins")
        guard !pins.isEmpty || (!caFiles.isEmpty && fields["pins"] == nil) else {
            throw fields.node.error("a release needs `pins`: a file, or pins written out")
        }
        if pins.isEmpty { rootsOnly = fields.node.place }
        for item in pins where item.entries == nil { files.append(folder.joining(try item.scalar("pins"))) }
        (inline, describedPins) = try InlinePins.read(pins.filter { $0.entries != nil }, folder: folder)
        for item in fields.items("ignore") {
            let itemFields = try Fields(item, of: "a path to ignore", keys: ["path", "reason"])
            let path = try itemFields.requiredText("path")
            _ = try itemFields.requiredText("reason")
            // Seen from the config, it must lie inside a source: a source's own folder would leave out everything.
            let resolved = Files.resolved(folder.joining(path)).flatMap { inner in
                files.compactMap(Files.resolved).contains { $0.liesAt(inner) } ? nil : inner
            }
            ignored += [path] + [resolved].compactMap(\.self)
        }
    }
}

extension Fields {
    /// The types of key under `negotiates`.
    func keyTypes() throws(InputError) -> [KeyTypeName] {
        if let list = self["negotiates"], list.list?.isEmpty == true {
            throw list.error("`negotiates` names no type of key")
        }
        return try items("negotiates").map { item throws(InputError) in
            try item.value("negotiates", KeyTypeName.forms, KeyTypeName.init)
        }
    }
}
