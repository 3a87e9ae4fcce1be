import Checks
import FoundationEssentials
import Model
import Support

extension Finding {
    func words(for fact: ChainFact) -> Words {
        switch fact {
        case .notProbed: return Words("The daemon has not finished its first probes.", fix: "Wait for them.")
        case .unreachable(let failures, let isTotal, let seenType, let likely):
            let causes = failures.map { ($0.addresses.isEmpty ? "" : listed($0.addresses) + ": ") + $0.error }
            return Words(
                isTotal
                    ? "\(label) did not complete a TLS handshake, so nobody can say who connects."
                    : "\(label) was seen only in part, so some clients may be refused unseen.",
                detail: causes.joined(separator: "; ") + ".",
                fix: seenType.map {
                    "If the server has no other type of certificate, say so on its endpoint: `serves: [\($0.rawValue)]`."
                }
                    ?? "Check that the server is up and has TLS turned on there, and that this machine can reach it."
                    + (likely.map {
                        " For \($0.title), check \($0.rawValue)://\(label), or give the endpoint `starttls: \($0.rawValue)`."
                    } ?? ""))
        case .noRoute:
            return Words(
                "This machine has no route to \(listed(addresses)), so what is served there was not judged.",
                fix: "Run pinwatch also from a machine that has both IPv4 and IPv6.")
        case .massFailure(let count, let total, let issuer):
            let how = issuer.map { "serve a chain from the unknown issuer \($0.quoted)" }
            return Words(
                "\(count) of \(total) addresses \(how ?? "did not complete a TLS handshake").",
                detail: "Either there is an outage, or the monitor's own network is down or intercepted.",
                fix: "Try one of the hosts from another network, to tell which.")
        case .ageing(let end, let left, let client):
            let when = left < 0 ? "expired on \(end.day)" : "expires in \(left.spanInWords), on \(end.day)"
            return Words(
                "The certificate for \(label) \(code == .expiring ? "" : "should have been renewed by now, and ")\(when).",
                fix: client.map {
                    "Read \($0)'s log for why it has not renewed, then renew with a key that the releases pin."
                }
                    ?? "Renew it with a key that the releases pin, and reload the server.")
        case .authorityEndsFirst(let authority):
            return Words(
                "The chain for \(label) needs \(authority.label.quoted), which expires on \(authority.notAfter.day), before the leaf.",
                fix:
                    "Before that day, serve a chain that these releases accept without it. Try it first with `pinwatch gate --at`."
            )
        case .incomplete(let issuer, let isAboveLeaf, let isCertain):
            return Words(
                "The chain for \(label) lacks the certificate of \(issuer.quoted).",
                detail: "Apple's systems may fetch it; Android, OkHttp and curl do not.",
                fix: isAboveLeaf
                    ? "Add that certificate to the end of the chain file\(isCertain ? "" : ", unless it is a root; then it must be trusted")."
                    : "Serve the leaf with its intermediates: fullchain.pem, not cert.pem.")
        case .nodesDisagree(let type, let keys, let pools):
            let what = keys.count > 1 ? "\(keys.count) different \(type) keys" : "different chains for one \(type) key"
            return Words(
                "The \(pools.isEmpty ? "addresses" : "servers behind " + listed(pools, limit: 2)) of \(label) serve \(what).",
                detail: keys.map { "\($0.pin) at \(listed($0.addresses))" }.joined(separator: "; ") + ".",
                fix: "Deploy one certificate to every node.")
        case .typeOnSomeNodes(let type):
            return Words(
                "Only some of the servers behind \(listed(addresses, limit: 2)) of \(label) have an \(type) certificate.",
                fix: "Deploy the same certificates to every node.")
        case .revoked(let revocation, let refused, let fix):
            return Words(
                "The certificate for \(label) was revoked on \(revocation.time.day).",
                detail: sentences(
                    revocation.reason == .keyCompromise ? "The CA says that its key has leaked." : nil,
                    refused.isEmpty ? nil : "That refuses \(ReleaseInfo.title(of: refused)).",
                    "Clients that check revocation refuse it, as iOS does for a public CA. Android does so only if the server staples the news."
                ),
                fix: fix.advice)
        case .revocationUnknown(let cause):
            return Words(
                "Whether the certificate for \(label) is revoked is not known.",
                detail: "Its CA's list could not be had from \(cause).",
                fix: "Nothing. If this machine cannot reach that address, `http_proxy` may help.")
        case .leakedKey(let pin):
            return Words(
                "The chain for \(label) rests on the key \(pin), which has leaked.",
                fix: "Move to a backup key that the releases pin, and see that the certificate is revoked.")
        case .weakKey(let key):
            return Words(
                "The \(key.kind) key \(key.pin) of \(label) can be broken.",
                fix: "Move to a new P-256 or RSA 2048 key, and drop this pin.")
        case .keyChanged(let isEarlier, let isPlanned, let notice):
            return Words(
                "\(label) \(isEarlier ? "is back on an earlier" : "has a new") key\(isPlanned ? ", as planned" : "").",
                detail: "It was \(change?.old ?? ""), and is \(change?.new ?? "").", fix: fix(for: notice))
        case .rootChanged(let old, let new, let notice):
            return Words(
                "\(label) has moved to another CA.", detail: "The root was \(old), and is \(new).",
                fix: fix(for: notice))
        case .intermediateChanged(let old, let new, let notice):
            return Words(
                "\(label) has another intermediate under the same root.", detail: "It was \(old), and is \(new).",
                fix: fix(for: notice))
        case .renewed:
            return Words(
                "\(label) has a new certificate for the same key.", detail: "It lasts until \(change?.new ?? "").",
                fix: "Nothing.")
        }
    }

    private func fix(for notice: ChainFact.Notice) -> String {
        switch notice {
        case .quietly: "Nothing."
        case .byHook: "If it was not meant, run `pinwatch renewal`."
        case .byProbe: "If it was meant, accept it with `pinwatch ack \(id)`."
        }
    }
}
