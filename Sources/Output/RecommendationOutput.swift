import Checks
import Model
import Planning
import Support
import Verdicts
import Wording

extension PinRecommendation.Entry: JSONValue {
    package var json: JSON {
        JSON(["pin": pin, "role": rootName == nil ? "leaf" : "root", "name": rootName, "backup": isBackup, "why": why])
    }

    var why: String {
        let end = KnownAuthority.of(pin)?.trustEnd.map { " Trust in it lasts until about \($0.day)." } ?? ""
        return switch reason {
        case .keyInUse: "The key in use, which you hold."
        case .comingKey: "The key that the next renewal brings."
        case .spareKey(let path): "A backup: the key in \(path)."
        case .root(let causes, let authority):
            (causes.first?.text(authorities: authority, roots: "this root")
                ?? "The chain in use needs it.") + end
        case .youngRoot: "A backup: a device that comes to trust this root will look no higher."
        case .spareRoot(let authority): "A backup: a root of \(authority) to move to."
        }
    }
}

extension PinRecommendation {
    /// Why no set will do.
    package var failure: String? {
        switch obstacle {
        case nil: nil
        case .noChain: "No pins can be named for \(endpoint.label): no chain of it leads to a trusted root."
        case .next(let cause):
            "No set of pins will do for \(endpoint.label). \(cause.text(authorities: "", roots: "")) "
                + {
                    switch cause {
                    case .staging, .preferredChain: "No device would trust it, so correct that first."
                    default: "Pin keys of your own, or settle on a CA first."
                    }
                }()
        }
    }

    package var notes: [String] {
        let hasBackup = entries.count != 1
        return [
            isKeyUndescribed
                ? "If you hold the key and keep it, name its `renewal` and `backup_keys`, and two pins will do." : nil,
            endpoint.host.isStandIn
                ? "The certificate has only a wildcard, so name the host with --host." : nil,
            hasBackup
                ? nil
                : entries[0].rootName == nil
                    ? "Make a backup key, list it in `backup_keys`, and run this again."
                    : "Add a backup: the CA's next root.",
            refusing.isEmpty || obstacle != nil
                ? nil : "Some of these chains fail on \(refusing.title), whatever is pinned.",
        ].compactMap(\.self)
    }

    package var json: JSON {
        JSON(["schema": 1, "host": endpoint.host.name, "pins": entries, "failure": failure, "notes": notes])
    }

    package func text(_ style: Style) -> String {
        entries.flatMap { [style("# " + ($0.rootName.map { $0 + ". " } ?? "") + $0.why, .dim), $0.pin.base64] }.asLines
    }

    /// For a snippet, which has no room for them.
    package var reasons: [String] { entries.map { "\($0.pin): \($0.rootName.map { $0 + ". " } ?? "")\($0.why)" } }

    package var listing: KeyListing {
        let keys = entries.map {
            KeyListing.Entry(
                PublicKey(kind: .other(name: "any"), pin: $0.pin, sha1Pin: $0.pin),
                role: $0.rootName == nil ? .publicKey : .root)
        }
        return KeyListing(
            source: endpoint.label, entries: keys,
            hosts: [endpoint.host.nameOrWildcard])
    }
}
