import Checks
import Model
import Support

extension Finding {
    func words(for fact: OutlookFact) -> Words {
        switch fact {
        case .nextChain(let risk, let users, let command):
            let when = risk.due.map { ", due by about \($0.day)," } ?? ""
            return Words(
                "The next certificate for \(label)\(when) \(risk.isCertain ? "will" : "may") lock out \(users).",
                detail: risk.text, fix: risk.fix(command: command))
        case .stagingRefused(let users, let why, let addresses):
            return Words(
                "The certificate on staging for \(label) would lock out \(users).",
                detail: sentences("It is served at \(listed(addresses)).", why),
                fix:
                    "Do not approve it. Have the provider replace it before the present one runs out, since it may then go live by itself."
            )
        case .stagingUnknown(let failures):
            return Words(
                "Nothing tells whether the certificate on staging for \(label) is safe.",
                detail: failures.isEmpty
                    ? "Some release's verdict on it is unknown." : "It gave no chain at \(listed(failures)).",
                fix: failures.isEmpty
                    ? "Close the gap in that release's pins." : "Correct the endpoint's `staging`, or remove it.")
        case .lateRenewal(let lineage, let due, let end):
            return Words(
                "\(lineage.client) will renew \(lineage.name) on \(due), but it expires on \(end).",
                fix: "Shorten the client's fixed number of days, or upgrade it, and renew once now.")
        case .likelyProvider(let name):
            return Words(
                "\(label) seems to be served by \(name), which may replace its key and its CA.",
                fix:
                    "Write `managed_by: \(name.lowercased())` on the endpoint, or `managed_by: { provider: \(name.lowercased()), key: own }` if you upload the key."
            )
        case .oldTable(let day):
            return Words(
                "The table of public CAs dates from \(day), so it may lack newer chains and dates.",
                fix: "Upgrade pinwatch.")
        }
    }
}

extension NextChainRisk {
    /// What may happen, with a sentence for each cause.
    package var text: String {
        let events = reasons.grouped(by: \.cause).map { same in
            let authorities = listed(same.compactMap(\.authority).distinct, joiner: "or")
            return same[0].cause.text(
                authorities: authorities, roots: listed(same.compactMap(\.root).distinct, joiner: "or"))
        }
        return (events + (isByDevices ? ["These devices refuse such a chain, whatever is pinned."] : [])).joined(
            separator: " ")
    }

    fileprivate func fix(command: String) -> String {
        let ship =
            isByDevices
            ? "Keep to a chain that these devices trust, or stop supporting them."
            : "Ship the pins that `\(command)` prints."
        let others = reasons.map(\.cause).compactMap { cause -> String? in
            switch cause {
            case .staging(let client, _), .otherDirectory(let client, _): "Set \(client) back to the CA in use."
            case .preferredChain(let client, _): "Remove the preferred chain from \(client)'s settings."
            case .fallback(let client): ship + " Or name one issuer in \(client)'s config."
            case .provider(let name), .standby(let name):
                ship + " Or keep \(name) to one CA or to a key of your own, and say so in `managed_by`."
            case .anyAuthority(let name):
                (nearestSpelling(of: name.lowercased(), among: Provider.Kind.allCases.map { $0.rawValue.lowercased() })
                    .map { "Did you mean `\($0)`? " } ?? "")
                    + "In `managed_by`, name its CA as `product`, or upload a key and write `key: own`."
            case .renewal, .rootLeaves: nil
            }
        }
        return others.first ?? ship
    }
}

extension NextChain.Cause {
    /// `authorities` and `roots` name those of its chains, and are empty where they are not known.
    package func text(authorities: String, roots: String) -> String {
        switch self {
        case .renewal:
            "\(authorities.isEmpty ? "The CA" : authorities) may issue it under \(roots.isEmpty ? "another intermediate" : roots)."
        case .provider(let name): "\(name) may order it from \(authorities), under \(roots)."
        case .standby(let name):
            "\(name) keeps a standby certificate, which may be from \(authorities), and can serve it on any day."
        case .anyAuthority(let name): "Nothing is known of the CAs that \(name.quoted) uses, so it may use any."
        case .otherDirectory(let client, let host):
            "\(client) is set to order it from \(host), which is not the CA in use."
        case .staging(let client, let host):
            "\(client) is set to order it from \(host), a staging CA that no device trusts."
        case .fallback(let client):
            "If an order fails, \(client) turns to \(authorities.isEmpty ? "another CA" : "\(authorities), under \(roots)")."
        case .preferredChain(let client, let root): "\(client) is set to prefer the chain that ends at \(root)."
        case .rootLeaves(let pin): KnownAuthority.of(pin).map(\.endOfTrust) ?? ""
        }
    }
}

extension KnownAuthority {
    fileprivate var endOfTrust: String {
        guard let (day, source) = trustEnd else { return "" }
        let ended = "Trust in \(title) \(status == .retired ? "ended" : "ends") by \(day) (\(source))"
        return ended
            + (status == .retired ? ", and its CA's chains leave it." : ", so its CA will move to another chain.")
    }
}
