import Lab
import Model

/// A root, an issuing CA and a certificate for `api.test`, in a folder with `roots.pem`, `site.pem` and `site.key`.
struct Site {
    let scratch: Scratch
    let root: LabCertificate
    let issuer: LabCertificate
    let leaf: LabCertificate
    let backup: LabKey

    init(names: [String] = ["api.test"]) throws {
        scratch = try Scratch()
        root = try LabCertificate(.authority("Test Root"))
        issuer = try root.issue(.authority("Test Issuing 1"))
        leaf = try issuer.issue(.server(names))
        backup = try LabKey()
        try scratch.write("roots.pem", root.pem)
        try scratch.write("site", chain: [leaf, issuer])
    }

    var chain: [LabCertificate] { [leaf, issuer] }
    /// The key in use and its backup.
    var pins: [Pin] { [leaf.pin, backup.pin] }

    func renewed(key: LabKey? = nil, names: [String] = ["api.test"]) throws -> [LabCertificate] {
        [try issuer.issue(.server(names), key: key), issuer]
    }

}
