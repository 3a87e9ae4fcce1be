import Documents
import Support
import System

/// An item of `releases_from` that names another pinwatch's `/api/pins`.
package struct CentreEntry: Sendable {
    package let address: ServiceAddress
    /// Where the last good copy is kept, if the config says.
    package let copy: String?

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(node, of: "an item of `releases_from`", keys: ["url", "copy"] + ServiceAddress.keys)
        address = try ServiceAddress("url", in: fields, folder: folder)
        copy = try fields.text("copy").map(folder.joining)
        guard address.isProtected else {
            throw InputError(
                address.place, "`url` must start with https://, or anybody on the way could change the pins")
        }
    }
}
