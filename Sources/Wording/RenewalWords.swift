import Checks
import FoundationEssentials
import Model
import Support

extension Finding {
    func words(for fact: RenewalFact) -> Words {
        func next(_ lineage: LineageSummary, _ kind: String = "") -> String {
            "The next renewal of \(kind)\(lineage.name) by \(lineage.client)"
        }
        // A build that has not shipped is changed, and not the server.
        func text(of fix: RenewalFix) -> String {
            release?.status == .upcoming
                ? "Before this build ships, pin the key that the server will have, or its CA." : fix.text
        }
        let describeRenewal =
            "Name the ACME client's file as the endpoint's `renewal`, or its CDN as `managed_by`, or write `renewal: manual`."
        switch fact {
        case .nextKeyRefused(let lineage, let due, let users, let isOneRelease, let fix):
            return Words(
                "\(next(lineage))\(due.clause) brings a key that \(users) \(isOneRelease ? "refuses" : "refuse").",
                detail: lineage.reason, fix: text(of: fix))
        case .nextKeyUnknown(let lineage, let isChainUnjudged, let fix):
            return Words(
                "\(next(lineage)) may lock out users, and the files do not tell.",
                detail: sentences(
                    lineage.reason,
                    isChainUnjudged ? "Its chain could not be judged for this release." : lineage.evidence),
                fix: text(of: fix))
        case .nextKeyWithoutApps(let lineage):
            let isOpen = code == .renewalUnknown
            return Words(
                "\(next(lineage)) \(isOpen ? "may bring" : "brings") another key, and no app was given to judge it by.",
                detail: sentences(lineage.reason, isOpen ? lineage.evidence : nil), fix: lineage.fix)
        case .authorityKeyRefused(let authority, let due, let users):
            return Words(
                "\(next(authority, "the CA "))\(due.clause) brings a key that would lock out \(users).",
                detail: authority.reason, fix: authority.fix)
        case .authorityKeyUnknown(let authority, let isChainSeen):
            return Words(
                "\(next(authority, "the CA ")) may lock out users, and the files do not tell.",
                detail: sentences(
                    authority.reason,
                    isChainSeen ? nil : "Its chain was not seen, so nothing tells whether it is pinned."),
                fix: authority.fix)
        case .otherIssuer(let lineage, let why):
            return Words(
                "\(next(lineage)) comes from another CA, which may lock out users.", detail: why,
                fix: "Go back to the pinned CA, or gate a certificate of the new one first.")
        case .needsSameIntermediate(let issuer, let command):
            return Words(
                "\(users) survives the next renewal of \(label) only if the CA picks \(issuer.label.quoted) again.",
                detail:
                    "A public CA changes its intermediates without notice, and nothing shows that a pinned leaf key stays.",
                fix: "Keep a pinned key across renewals, and ship the pins that `\(command)` prints.")
        case .unnamed:
            return Words(
                "A new key would lock users out of \(label), and nothing tells whether its renewal keeps the key.",
                fix: describeRenewal)
        case .unnamedBy(let due, let users):
            return Words(
                "Nothing tells whether the renewal of \(label)\(due.clause) keeps its key, and a new key would lock out \(users).",
                fix: describeRenewal)
        case .noLineage:
            return Words(
                "No certificate for a pinned host is among those that were read, so its renewal was not judged.",
                fix:
                    "Run `pinwatch renewal` on the machine that renews it, or name its file as the endpoint's `renewal`."
            )
        case .noLineageInFile:
            return Words(
                "\(file) holds no readable certificate for \(hostName), so nothing tells which key its next renewal brings.",
                fix: "Correct the endpoint's `renewal`.")
        case .filesSkipped(let paths):
            return Words(
                "\(listed(paths)) could not be read, so nothing there was counted for the next renewal.",
                fix: "Run pinwatch as root.")
        case .windowMoved(let window):
            return Words(
                "The CA has moved the renewal of \(label) forward, to between \(window.start.day) and \(window.end.day).",
                detail: sentences(
                    "It may be about to revoke the certificate.",
                    window.explanation.map { "It explains that at \($0)." }),
                fix: "Renew it in that time, with a key that the releases pin.")
        case .windowUnknown(let cause):
            return Words(
                "The CA could not be asked when it wants \(label) renewed, so that date is the client's own or an earlier answer.",
                detail: "The query failed: \(cause).",
                fix: "Nothing. `acme_directory: none` on the endpoint turns the query off.")
        case .lifetimeCut(let cut, let harm):
            let (detail, fix) = harm.texts
            return Words(
                "From \(cut.day), new certificates for \(label) last \(cut.maxDays) days at most.", detail: detail,
                fix: fix)
        case .authorityChange(let cause, let day, let command):
            return Words(
                "By \(day), a change at the CA would lock \(users) out of \(label).", detail: cause.text,
                fix: "Ship a release that pins the CA's coming roots, or keys of your own. `\(command)` prints them.")
        }
    }
}

extension Due {
    fileprivate var clause: String {
        switch self {
        case .now: ", which is due now,"
        case .by(let day): ", due by about \(day),"
        case .unknown: ""
        }
    }
}

extension RenewalFact.CutHarm {
    fileprivate var texts: (detail: String, fix: String) {
        let adapt = "Renew at a part of the lifetime, not after a fixed number of days; newer ACME clients do."
        return switch self {
        case .byHand:
            ("It is renewed by hand, which will be needed more often.", "Automate the renewal, reusing the key.")
        case .afterIssue(let age): ("It is renewed \(age.spanInWords) after issue, so it will expire first.", adapt)
        case .timeLeft(let left):
            ("It is renewed with \(left.spanInWords) left, so every run will order a new one.", adapt)
        case .notAutomatic:
            (
                "Nothing shows that it is renewed automatically.",
                "Automate the renewal, and name its file as the endpoint's `renewal`."
            )
        case .newKeys(let users, let fix):
            (
                "Each renewal makes a new key, which \(users) would refuse, and renewals will come sooner.",
                fix?.text ?? "Upload a certificate for a key of your own."
            )
        }
    }
}

extension AuthorityEvent.Cause {
    package var text: String {
        switch self {
        case .announced(let note): "The CA changes: \(note)."
        case .rootLeaves(let pin): NextChain.Cause.rootLeaves(pin).text(authorities: "", roots: "")
        case .pinnedExpires(let name):
            "The pinned CA certificate \(name.quoted) expires. Its CA stops issuing under it sooner."
        case .expiresBeforeLeaf(let name): "The CA certificate \(name.quoted) expires before the leaf."
        }
    }
}

extension RenewalFix {
    var text: String {
        switch self {
        case .setting(let fix): fix
        case .wholeCertificatePinned:
            "No key helps, since a whole certificate is pinned. Ship a release that pins the key, before this certificate ends."
        case .restore(let path, let setting):
            "Restore \(path.map { "the key in " + $0 } ?? "a pinned key") first. \(setting)"
        case .order(let path, let command): "Get a certificate for the key in \(path): `\(command)`."
        case .rollback(let command, let path, let target):
            "Run `\(command)`. It needs no CA, and puts the key from \(path) back\(target.map { " as " + $0 } ?? "")."
        case .otherIssuer:
            "The key is the same, so the issuer is at fault: renew again under a CA and intermediate that the releases pin."
        case .findKey(let command):
            "Reusing the present key does not help. Find a key that the releases pin, and run `\(command)`."
        }
    }
}
