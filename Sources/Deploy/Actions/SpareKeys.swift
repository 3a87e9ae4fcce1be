import Checks
import FoundationEssentials
import Loading
import Model
import Output
import PKI
import Support
import Surveying
import System
import Verdicts

/// Makes the next key of a host, and proves a backup.
package enum SpareKeys {
    /// `snippets` are, for each app that pins the host, the pins that its next release should have.
    package static func start(_ host: TypedHost, keyPath: String, with loaded: LoadedConfig) async throws -> (
        report: ActionReport, snippets: [(app: String, text: String)]
    ) {
        let context = try await ActionContext(loaded)
        let endpoint = context.endpoint(host)
        guard !Files.exists(keyPath), Files.linkTarget(keyPath) == nil else {
            throw InputError(file: keyPath, "exists already, and a key is never overwritten; give another --key-out")
        }
        let (served, revocations) = try await chains(of: endpoint, with: loaded)
        let leaves = served.map(\.leaf)
        let present = leaves.first { !$0.key.isBreakable }
        let key = try PrivateKey(present?.key.kind ?? .ec(curve: "P-256"))
        // The switch changes the key of every host on the certificate.
        let pinned = context.catalog.pinnedHosts(named: (present ?? leaves.first)?.hostNames ?? [])
        let hosts = ([endpoint.host] + pinned.filter { !$0.isStandIn }).distinct
        try Files.makeFolder(keyPath.folder, mode: 0o700)
        try Files.write(key.pem, to: keyPath, mode: 0o600)
        var report = ActionReport("rotate start").ending(
            as: .done, "The next key of \(endpoint.name.label) is \(key.publicKey.pin).")
        let flags = context.appFlags
        report.keys = [key.publicKey.pin]
        report.steps = [
            "It is in \(keyPath). Keep a copy away from this machine.",
            "Set `next_key: \(Files.absolute(keyPath))` on the endpoint, and ship the pins below.",
            "`pinwatch rotate \(endpoint.name.label) --to \(keyPath.shellWord) \(flags)` then tells when to switch.",
        ]
        if hosts.count > 1 {
            report.steps.append(
                "The certificate also serves \(listed(hosts.dropFirst().map(\.name))), whose pins are below too.")
        }
        report.steps += pinned.filter(\.isStandIn).map {
            "The apps pin further names under \($0.name.drop { $0 != "." }.dropFirst()). Add the key to those pins too."
        }
        report.steps += context.record(report, of: [endpoint])
        let all = hosts.flatMap { snippets(adding: key.publicKey, at: $0, in: context.catalog.knowing(revocations)) }
        return (report, all.distinct { [$0.app, $0.text] }.grouped(by: \.app).flatMap(\.self))
    }

    /// The key signs a request, which only a whole private key can, and every release is asked about it.
    package static func drill(_ host: TypedHost, keyPath: String, with loaded: LoadedConfig) async throws
        -> ActionReport
    {
        let context = try await ActionContext(loaded)
        let endpoint = context.endpoint(host)
        let key = try PrivateKey(try Files.read(keyPath), password: loaded.options.password)
        _ = try key.request(for: [endpoint.host.name])
        let present = try await chains(of: endpoint, with: loaded).chains
        guard let base = present.first(where: { $0.leaf.key.kind.family == key.publicKey.kind.family }) ?? present.first
        else {
            throw Failure.system(
                "\(endpoint.name.label) could not be probed, and this machine has no certificate of it")
        }
        let result = context.judge(
            HypotheticalChain(base, leaf: .key(key.publicKey)).chain(at: Date()), inPlaceOf: base, at: endpoint)
        var report = ActionReport("drill")
        report.keys = [key.publicKey.pin]
        let subject = "The private key \(key.publicKey.pin) in \(keyPath)"
        if present.contains(where: { $0.leaf.key == key.publicKey }) {
            report = report.ending(as: .refused, "\(subject) is the one in use, and no backup.")
        } else if result.decision.isSafe {
            report = report.ending(as: .done, "\(subject) works, and would be accepted for \(endpoint.name.label).")
        } else {
            let isRefused = result.evaluation.worst == .critical
            report.steps = result.reasons
            report = report.ending(
                as: isRefused ? .refused : .incomplete,
                "\(subject) \(isRefused ? "would" : "may") be refused at \(endpoint.name.label).")
        }
        let trouble = context.record(report, of: [endpoint])
        report.steps += trouble
        return trouble.isEmpty || report.result != .done ? report : report.ending(as: .incomplete, report.summary)
    }

    /// What is served; if nothing answers, what is on disk.
    private static func chains(of endpoint: Endpoint, with loaded: LoadedConfig) async throws -> (
        chains: [Chain], revocations: [Revocation]
    ) {
        let seen = try await Observer.survey([endpoint], with: loaded)[0]
        let onDisk = seen.files.installed.map(\.chain) + seen.files.lineages.compactMap(seen.files.newestChain)
        return (seen.chains.isEmpty ? onDisk : seen.chains, seen.revocations)
    }

    /// From each app's newest release, for each of its clients that pins the host.
    private static func snippets(adding key: PublicKey, at host: Host, in catalog: ReleaseCatalog) -> [(
        app: String, text: String
    )] {
        catalog.releases.filter { $0.canStillChange && $0.constrains(host) }.grouped(by: \.info.app).flatMap {
            releases in
            releases[releases.count - 1].sources.compactMap { source -> (app: String, text: String)? in
                let pins = source.policies(for: host).flatMap(\.pins).filter {
                    $0.isWholeCertificate != true && !catalog.hasLeaked($0.pin)
                }
                guard !pins.isEmpty else { return nil }
                let entries = pins.map {
                    KeyListing.Entry(
                        PublicKey(kind: key.kind, pin: $0.pin, sha1Pin: $0.pin),
                        role: $0.level == .ca ? .root : .publicKey)
                }
                let listing = KeyListing(
                    source: source.file, entries: entries + [KeyListing.Entry(key, role: .publicKey)],
                    hosts: [host.name])
                let app = releases[0].info.app
                // An app that pins only CAs needs no change, and Apple would ask for a match in each list.
                guard pins.contains(where: { $0.level != .ca }) else {
                    return (app, "It pins only CAs, and needs no change.\n")
                }
                return (app, Snippet(source.client).render([listing], host: host).text)
            }
        }
    }
}
