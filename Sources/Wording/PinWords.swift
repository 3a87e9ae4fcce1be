import Checks
import Model
import Support

extension Finding {
    func words(for fact: PinFact) -> Words {
        func addBackup(_ pinsAuthority: Bool) -> String {
            pinsAuthority
                ? "Add the pin of a second CA's root to the next release, and keep an account with that CA."
                : "Make a key, keep it offline, and add its pin to the next release."
        }
        return switch fact {
        case .hashOfNothing:
            Words(
                "A pin for \(hostName) is the hash of nothing, so it matches no key.",
                fix: "The command that made it failed. Use `pinwatch pin FILE`.")
        case .placeholder(let pin, let pinsAuthority):
            Words("The pin \(pin) is a placeholder, and no backup.", fix: addBackup(pinsAuthority))
        case .singlePin(let pinsAuthority, let command):
            Words(
                "\(hostName) has one usable pin, so losing that key locks everyone out.",
                fix: addBackup(pinsAuthority) + " `\(command)` prints a set.")
        case .allOnPath(let command):
            Words(
                "Every pin for \(hostName) is on the chain in use, so none is a backup.",
                fix: "Add the pin of a key that is kept offline, or of a second CA's root. `\(command)` prints a set.")
        case .leafAndCALists:
            Words(
                "\(hostName) has a leaf list and a CA list. Both must match, so neither backs the other up.",
                fix: "Keep one list, with a backup in it.")
        case .wholeCertificate:
            Words(
                "\(hostName) is pinned to a whole certificate, which a renewal replaces even with the same key.",
                fix: "Pin the public key instead.")
        case .keyTypes(let types):
            Words(
                "The pinning code for \(hostName) hashes only \(listed(types)) keys, so no other type can match.",
                fix: "Hash the whole SubjectPublicKeyInfo, whatever its type.")
        case .intermediates(let known, let command):
            Words(
                "The pins for \(hostName) rest on \(known.allSatisfy { $0.status == .retired } ? "retired CAs" : known.allSatisfy(\.isRoot) ? "roots whose trust ends within a year" : known.contains(where: \.isRoot) ? "intermediates, and roots whose trust ends within a year" : "intermediates, which a CA changes without notice"): \(listed(known.map(\.title), limit: 3)).",
                fix: "Ship the pins that `\(command)` prints.")
        case .thirdParty:
            Words(
                "\(hostName) is a third party's domain, whose keys change without notice.",
                fix: "Leave it unpinned, or pin the roots that its owner names.")
        case .managedKey(let provider, let command):
            Words(
                "The pins for \(hostName) rest on a key that changes without notice: it is managed by \(provider).",
                fix:
                    "Ship the pins that `\(command)` prints. Or upload a key of your own, and write `key: own` in `managed_by`."
            )
        case .wrongHash(let pin, let certificate):
            Words(
                "The pin \(pin) is \(certificate.fingerprint == pin ? "the fingerprint of the whole certificate" : "the hash of the bare key, without its SubjectPublicKeyInfo header, of") \(certificate.label.quoted), so it matches nothing.",
                fix: "The right pin is \(certificate.pin).")
        case .breakable(let pin):
            Words(
                "The key \(pin) can be broken, so anybody can pass this pin.",
                fix: "Ship a release without it, and make a sound key.")
        case .leaked(let pin):
            Words("The pinned key \(pin) is listed as leaked.", fix: "Ship a release without this pin.")
        case .expiry(let day):
            Words(
                code == .pinSetExpired
                    ? "The pin set expired on \(day), and its pins are no longer enforced."
                    : "The pin set expires on \(day), and its pins will no longer be enforced.",
                fix: "Ship a release with a later expiry date.")
        case .stacksDisagree(let other):
            Words(
                "\(other) and \(file) share no pin for \(hostName), and a chain must satisfy both.",
                fix: "Keep the pins in one place.")
        case .appsDisagree(let other):
            Words(
                "\(other.name) and \(build) share no pin for \(hostName), so a change may suit only one.",
                fix: "Give both apps one list.")
        case .lifeline(let role):
            Words(
                "The \(role.rawValue) endpoint \(hostName) is pinned, so a lockout cuts it off too.",
                fix: "Move it to a domain that is not pinned.")
        case .lacksPinsOfSource(let pins):
            Words(
                "\(build) lacks \(listed(pins.map(\.base64))), which the source pins for \(hostName).",
                fix: "Build the package from this source, and check that its manifest or Info.plist names the pins.")
        case .unwatched:
            Words(
                "No watched host matches \(hostName), so its pins were not checked.",
                fix: "List the hosts that the app uses under `endpoints` in the config.")
        case .subdomainsUnwatched:
            Words(
                "The pins of \(hostName) hold for its subdomains too, and none of those is watched.",
                fix: "If the app uses any, list them under `endpoints` in the config.")
        case .backupNotPinned(let backup):
            Words(
                "No release pins the backup key in \(backup.path), so it is no way out.",
                fix: "Add \(backup.key.pin) to the next release.")
        case .notPinned(let misspelling):
            Words(
                "\(build) has no pin for \(hostName).",
                detail: misspelling.map { "It pins \($0), which looks like a misspelling." },
                fix: misspelling == nil
                    ? "Nothing, unless the host is meant to be pinned." : "Correct the name in the app.")
        case .noOwner:
            Words("Nobody is named as the owner of a pinned host.", fix: "Give its endpoint an `owner` and a `why`.")
        case .flawsOfOldRelease(let codes):
            Words(
                "\(build) can no longer be changed, and has flaws in its pins: \(listed(codes.map(\.rawValue))).",
                fix: "Nothing, until its users have moved on.")
        }
    }
}
