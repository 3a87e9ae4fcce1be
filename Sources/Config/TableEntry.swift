import Documents
import Model
import Support
import System

/// A table of users, as `adoption` or `devices` names it.
package struct TableEntry: Hashable, Sendable {
    package let path: String
    package private(set) var columns: AdoptionColumns

    /// `node` is a path, or a mapping with the path and the columns.
    init(_ node: Node, key: String, isBySystem: Bool, folder: String) throws(InputError) {
        columns = AdoptionColumns(isBySystem: isBySystem)
        guard node.entries != nil else {
            path = folder.joining(try node.scalar(key))
            return
        }
        let fields = try Fields(node, of: "`\(key)`", keys: ["file", "version_column", "users_column", "date_column"])
        path = folder.joining(try fields.requiredText("file"))
        columns.version = try fields.text("version_column")
        columns.users = try fields.text("users_column")
        columns.date = try fields.text("date_column")
    }
}
