import Documents
import Support
import System

/// `fleet`: where the centre reads what other machines have written to their `metrics_file`.
package struct MachineSettings: Sendable {
    package enum Source: Sendable {
        case prometheus(ServiceAddress)
        case folder(String)
    }

    package let source: Source
    /// The machines and regions that are gone for good.
    package let retired: [String]
    package let silentAfter: Double?

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(
            node, of: "`fleet`", keys: ["prometheus", "folder", "retired", "silent_after"] + ServiceAddress.keys)
        guard (fields["prometheus"] == nil) != (fields["folder"] == nil) else {
            throw node.error("`fleet` needs one of `prometheus` and `folder`")
        }
        source =
            if let path = try fields.text("folder") { .folder(folder.joining(path)) } else {
                .prometheus(try ServiceAddress("prometheus", in: fields, folder: folder))
            }
        retired = try fields.texts("retired")
        silentAfter = try fields.span("silent_after")
    }
}
