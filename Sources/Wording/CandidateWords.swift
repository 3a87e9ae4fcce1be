import Checks
import FoundationEssentials
import Model
import Support

extension Finding {
    func words(for fact: CandidateFact) -> Words {
        switch fact {
        case .nameDropped(let successor, let users, let isCertain):
            let order = "Order the certificate again with that name."
            let (what, fix) =
                switch successor {
                case .certificate: ("The new certificate", order)
                case .request: ("The request", order)
                case .nextRenewal(let lineage):
                    ("The next renewal of \(lineage)", "Put that name back, unless another certificate serves it now.")
                }
            return Words(
                "\(what) no longer covers \(hostName).",
                detail: "It \(isCertain ? "is" : "may be") pinned by \(users).", fix: fix)
        case .nameOfFolderDropped:
            return Words(
                "The new certificate no longer covers \(hostName).",
                detail: "That host is served from the folder that it would go into.",
                fix: "Order the certificate again with that name, or take `install_to` off that endpoint.")
        case .keyMismatch(let key, let leaf, let repair):
            let fix =
                switch repair {
                case .deployOwnKey: "Deploy the key that the certificate was issued for."
                case .restoreSecret(let secret): "Put the certificate's own key back in \(secret)."
                case .rollback(let command): "Do not reload the server. Run `\(command)`, which puts a whole pair back."
                }
            return Words(
                "The key in \(key.path) does not belong to the certificate for \(leaf.label).",
                detail: "The key's pin is \(key.key.pin), and the certificate's is \(leaf.pin).", fix: fix)
        case .outOfDate(let leaf):
            return Words(
                "The new certificate for \(label) is not valid now, and the one in use is.",
                detail: "It lasts from \(leaf.notBefore.iso) to \(leaf.notAfter.iso).",
                fix: "Keep the certificate in use, and check the ACME client and this machine's clock.")
        case .unloadable(let error):
            return Words(
                "A server that uses OpenSSL, such as nginx, would not load \(file) as it is meant.",
                detail: error.cause.first?.isLowercase == true ? "\(error)." : error.cause,
                fix: "Save it as plain ASCII, with each BEGIN and END line alone and at the start of its line.")
        case .weakExtra(let extra, let leaf):
            return Words(
                "A server that uses OpenSSL, such as nginx, would not load the chain for \(leaf.label).",
                detail: "It holds \(extra.label.quoted), whose key or signature is too weak.",
                fix: "Take that certificate out of the file. The chain is valid without it.")
        case .keyAloneUndecided(let why):
            return Words(
                "The key alone does not tell whether all users would connect to \(label).", detail: why,
                fix: "Run `pinwatch gate` on the chain, once it is issued.")
        case .changeUndecided(let why, let hasEarlier):
            let change = hasEarlier ? "The key or the root changed" : "There is no earlier chain to compare with"
            return Words(
                "\(change), and nothing tells whether \(users) would connect.", detail: why,
                fix: "Make the release's pins readable, or pass --force if you know them.")
        case .rotationUndecided(let why, let isServed):
            return Words(
                "Nothing tells whether \(users) takes the new key.", detail: why,
                fix: isServed ? "Close this gap, and keep the old key until then." : "Do not switch yet.")
        }
    }
}

extension Decision {
    /// Why it is not safe.
    package var reasons: [String] {
        switch self {
        case .safe, .noWorse: []
        case .hold(let faults): FindingGroup.groups(of: faults).map(\.headline)
        case .unknown: ["The key or the root changed, and nothing tells whether all users would connect."]
        }
    }
}
