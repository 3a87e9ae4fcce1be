import Model
import Support
import Verdicts

extension Policy {
    fileprivate func problem(_ code: FindingCode, at own: Place? = nil, _ message: String, fix: String) -> SourceProblem
    {
        SourceProblem(code, at: own ?? place, host: pattern.written, message, fix: fix)
    }

    /// Mistakes in the pins for this pattern. `pooled` has those that its client adds from other entries.
    func advice(pooled: [DeclaredPin], client: Client, findsDummies: Bool, in fleet: Fleet) -> [SourceProblem] {
        let host = pattern.written
        let pinsAuthority = pooled.contains { $0.level == .ca || fleet.authorityName(of: $0.pin) != nil }
        let make =
            pinsAuthority
            ? "Add the pin of a second CA's root to the next release, and keep an account with that CA."
            : "Make a key, keep it offline, and add its pin to the next release."
        var problems: [SourceProblem] = []
        for pin in pins where pin.pin.base64 == Pin.ofNothing {
            problems.append(
                problem(
                    .wrongHash, at: pin.place, "A pin for \(host) is the hash of nothing, so it matches no key.",
                    fix: "The command that made it failed. Use `pinwatch pin FILE`."))
        }
        for pin in pins where findsDummies && pin.pin.isDummy {
            problems.append(
                problem(.dummyPin, at: pin.place, "The pin \(pin.pin) is a placeholder, and no backup.", fix: make))
        }
        let real = Set(pooled.map(\.pin).filter { $0.base64 != Pin.ofNothing && !(findsDummies && $0.isDummy) })
        if real.count == 1, !hasUndecidedPins {
            problems.append(
                problem(.noBackupPin, "\(host) has one usable pin, so losing that key locks everyone out.", fix: make))
        }
        if client == .apple, lists.count == 2 {
            problems.append(
                problem(
                    .leafAndCAPins,
                    "\(host) has a leaf list and a CA list. Both must match, so neither backs the other up.",
                    fix: "Keep one list, with a backup in it."))
        }
        if let whole = pins.first(where: { $0.isWholeCertificate == true }) {
            problems.append(
                problem(
                    .certificatePin, at: whole.place,
                    "\(host) is pinned to a whole certificate, which a renewal replaces even with the same key.",
                    fix: "Pin the public key instead."))
        }
        if let keyTypes {
            problems.append(
                problem(
                    .keyTypeLimit,
                    "The pinning code for \(host) hashes only \(listed(keyTypes)) keys, so no other type can match.",
                    fix: "Hash the whole SubjectPublicKeyInfo, whatever its type."))
        }
        let known = real.compactMap(KnownAuthority.of).sorted { $0.name < $1.name }
        if !real.isEmpty, known.count == real.count, !known.contains(where: { $0.isRoot && $0.status != .retired }) {
            let isDead = known.allSatisfy { $0.status == .retired }
            problems.append(
                problem(
                    .intermediatePin,
                    "The pins for \(host) rest on \(isDead ? "retired CAs" : "intermediates, which a CA changes without notice"): \(listed(known.map(\.title), limit: 3)).",
                    fix: "Pin the CA's roots and those of a second CA, or keys of your own."))
        }
        let providers = [
            "cloudfront.net", "amazonaws.com", "azurewebsites.net", "azureedge.net", "herokuapp.com", "googleapis.com",
            "appspot.com", "github.com", "github.io", "apple.com", "google.com",
        ]
        if providers.contains(where: { ("." + pattern.name).hasSuffix("." + $0) }), !known.contains(where: \.isRoot) {
            problems.append(
                problem(
                    .managedKey, "\(host) is a third party's domain, whose keys change without notice.",
                    fix: "Leave it unpinned, or pin the roots that its owner names."))
        }
        return problems
    }
}
