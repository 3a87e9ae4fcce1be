import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Rules
import Servers
import Support
import System
import Verdicts

/// Gets a certificate for a given key through the host's ACME client, and puts it in service. Nothing that a server or
/// the client reads is touched before that certificate has passed the gate.
package enum KeySwitch {
    private static let action: String = "rotate switch"
    /// Seconds for an order, which may wait for DNS.
    private static let orderPatience: Double = 900
    /// How much of the client's output an error quotes.
    private static let quotedOutput: Int = 1500

    package static func run(_ host: TypedHost, keyPath: String, renewals: [String], with loaded: LoadedConfig)
        async throws -> ActionReport
    {
        let context = try await ActionContext(loaded)
        let endpoint = context.endpoint(host)
        let key = try PrivateKey(try Files.read(keyPath), password: loaded.options.password)
        let journal = try context.journal(action, for: [endpoint])
        var files = try HostFiles(loaded, renewals: renewals)
        let all = try files.pairs(of: endpoint)
        guard let served = all.first(where: { $0.family == key.publicKey.kind.family }) ?? all.first,
            let lineage = served.lineage, let present = served.chain
        else {
            throw Failure.usage(
                "no ACME client on this machine renews \(endpoint.name.label); run this on its server, or give --renewal"
            )
        }
        var report = ActionReport(action)
        report.keys = [key.publicKey.pin]
        func objections(to chain: Chain) -> [String]? {
            let result = context.judge(
                chain, inPlaceOf: present, at: endpoint,
                key: KeyFile(path: keyPath, key: key.publicKey, isPrivate: true))
            // Devices that are out whatever the key must not keep the others from a way out.
            let out = Set(
                context.judge(present, inPlaceOf: nil, at: endpoint).findings.filter(\.isLockoutByDevices).map(
                    \.release))
            let isNoWorse =
                !result.isUndecided && result.faultsOfKeyOrChain.isEmpty
                && result.findings.filter(\.isLockoutByDevices).allSatisfy { out.contains($0.release) }
            return result.decision?.isSafe == true || isNoWorse ? nil : result.objections
        }
        if let reasons = objections(to: HypotheticalChain(present, leaf: .key(key.publicKey)).chain(at: Date())) {
            report.steps = reasons
            return report.ending(
                as: .refused, "\(endpoint.name.label) cannot move to that key yet. Nothing was ordered or changed.")
        }
        let pair = try await order(for: key, like: lineage, files: files, journal: journal, context: context)
        report.steps = ["\(lineage.client) got a certificate that lasts until \(pair.leaf.notAfter.day)."]
        guard let chain = files.chain(pair.certificates) else { throw Failure.system("the CA's chain is too long") }
        if let reasons = objections(to: chain) {
            report.steps += reasons
            report = report.ending(
                as: .refused, "The new certificate for \(endpoint.name.label) was held back. Nothing was changed.")
            report.steps += context.record(report, of: [endpoint])
            return report
        }
        let deployment = Deployment(context: context, endpoint: endpoint, journal: journal, finder: files.survey.finder)
        return try await context.changing(journal, of: [endpoint]) {
            try await deploy(pair, inPlaceOf: served, by: deployment, report: report)
        }
    }

    private static func order(
        for key: PrivateKey, like lineage: Lineage, files: HostFiles, journal: Journal, context: ActionContext
    ) async throws -> PairBytes {
        let work = try Files.makeUniqueFolder(in: try journal.workFolder(), prefix: "order-")
        defer { Files.remove(work) }
        let order = try LineageActions(lineage, finder: files.survey.finder).order(for: key, in: work)
        let environment = context.options.environment.merging(order.variables) { $1 }
        if let failure = await offPool({
            Child.run(order.command, environment: environment, timeout: orderPatience, quoting: quotedOutput)
        }) {
            throw Failure.system(
                "\(lineage.client) \(failure.hasSuffix(".") ? failure : failure + ".") Nothing was changed")
        }
        let certificates = try KeyMaterial(try Files.read(order.chain)).leafFirst
        guard let leaf = certificates.first, leaf.key == key.publicKey, leaf != lineage.leaf else {
            throw Failure.system("\(lineage.client) got no new certificate for that key. Nothing was changed")
        }
        return PairBytes(certificates, key: key.pem)
    }

    private static func deploy(
        _ pair: PairBytes, inPlaceOf served: ServedPair, by deployment: Deployment, report begun: ActionReport
    ) async throws -> ActionReport {
        var report = begun
        let label = deployment.endpoint.name.label
        let (done, left) = try deployment.put(pair, inPlaceOf: served)
        guard try await deployment.reload([served]) else {
            throw Failure.system(
                "nothing tells how to reload the server of \(label); set the endpoint's `then`")
        }
        let (seen, behind) = try await deployment.verify([pair.leaf])
        let switched = Set(seen.observations.filter { $0.chain?.leaf == pair.leaf }.compactMap(\.address))
        guard !switched.isEmpty else {
            throw Failure.system("no address of \(label) was seen to serve the new certificate")
        }
        if let refusal = deployment.refusals(in: seen).first(where: {
            !$0.isLockoutByDevices && !switched.isDisjoint(with: $0.addresses)
                && $0.subject.contains(pair.leaf.pin.base64)
        }) {
            throw Failure.system(
                "as it is served, the new certificate is refused: \(refusal.detail ?? refusal.headline)")
        }
        report.steps += done + left + ["The old key is kept in \(try deployment.journal.workFolder())."]
        guard behind.isEmpty else {
            return report.ending(
                as: .incomplete,
                "This machine serves \(label) with the key \(pair.leaf.pin), but \(listed(behind)) does not yet.")
        }
        return report.ending(
            as: left.isEmpty ? .done : .incomplete, "Every address of \(label) serves the key \(pair.leaf.pin).")
    }
}
