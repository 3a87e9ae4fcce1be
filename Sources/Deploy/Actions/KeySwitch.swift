import Checks
import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import Surveying
import System
import Verdicts
import Wording

/// Gets a certificate for a given key through the host's ACME client, and puts it in service. Nothing that a server or
/// the client reads is touched before that certificate has passed the gate.
package enum KeySwitch {
    private static let action: String = "rotate switch"
    /// Seconds for an order, which may wait for DNS.
    private static let orderTimeout: Double = 900
    /// How much of the client's output an error quotes.
    private static let quotedOutput: Int = 1500

    package static func run(
        _ host: TypedHost, keyPath: String, renewals: [String], with loaded: LoadedConfig, say: (String) -> Void
    )
        async throws -> ActionReport
    {
        let context = try await ActionContext(loaded)
        let endpoint = context.endpoint(host)
        let key = try PrivateKey(try Files.read(keyPath), password: loaded.options.password)
        var files = try HostFiles(loaded, renewals: renewals)
        var (served, actions, present) = try pair(for: key, of: endpoint, in: &files)
        var report = ActionReport(action)
        report.keys = [key.publicKey.pin]
        func objections(to chain: Chain) -> [String]? {
            let result = context.judge(
                chain, inPlaceOf: present, at: endpoint,
                key: KeyFile(path: keyPath, key: key.publicKey, isPrivate: true), keepsDevices: true)
            return result.decision.goesAhead ? nil : result.reasons
        }
        if let reasons = objections(to: HypotheticalChain(present, leaf: .key(key.publicKey)).chain(at: Date())) {
            report.steps = reasons
            return report.ending(
                as: .refused, "\(endpoint.name.label) cannot move to that key yet. Nothing was ordered or changed.")
        }
        let pair = try await Signals.deferringStop {
            try await order(for: key, like: actions, at: endpoint, context: context)
        }
        report.steps =
            context.configTrouble + [
                "\(actions.lineage.client) got a certificate that lasts until \(pair.leaf.notAfter.day)."
            ]
        guard let chain = files.chain(pair.certificates) else { throw Failure.system("the CA's chain is too long") }
        if let reasons = objections(to: chain) {
            report.steps += reasons
            report = report.ending(
                as: .refused, "The new certificate for \(endpoint.name.label) was held back. Nothing was changed.")
            report.steps += context.record(report, of: [endpoint])
            return report
        }
        // An order can take minutes, so the locks come only now, and the files are read again.
        let locks = try await ClientLocks(waitingFor: [actions], say: say)
        let journal = try context.journal(action, for: [endpoint])
        files = try HostFiles(loaded, renewals: renewals)
        (served, actions, present) = try KeySwitch.pair(for: key, of: endpoint, in: &files)
        let deployment = Deployment(context: context, endpoint: endpoint, journal: journal, files: files)
        return try await context.changing(journal, of: [endpoint], afterUndo: { await deployment.deploy([served]) }) {
            let (done, left) = try deployment.put(pair, stored: nil, inPlaceOf: served)
            report.steps += done
            journal.unlock()
            locks.release()
            return try await verified(
                pair, inPlaceOf: served, by: deployment, report: report,
                left: left + (await deployment.deploy([served])))
        }
    }

    private static func pair(for key: PrivateKey, of endpoint: Endpoint, in files: inout HostFiles) throws -> (
        served: ServedPair, actions: LineageActions, present: Chain
    ) {
        let all = try files.pairs(of: endpoint).filter { $0.lineage != nil }
        guard let served = all.first(where: { $0.family == key.publicKey.kind.family }) ?? all.first,
            let lineage = served.lineage, let present = served.chain
        else {
            throw Failure.usage(
                "no ACME client on this machine renews \(endpoint.name.label); run this on its server, or give --renewal"
            )
        }
        let actions = try LineageActions(lineage, finder: files.survey.finder)
        if let place = actions.container {
            throw InputError(place, "\(lineage.client) runs in a container, so pinwatch cannot order with it")
        }
        return (served, actions, present)
    }

    /// The client works on a copy of the lineage, as its own user.
    private static func order(
        for key: PrivateKey, like actions: LineageActions, at endpoint: Endpoint, context: ActionContext
    )
        async throws -> PairBytes
    {
        let lineage = actions.lineage
        let work = try actions.kept.makeWorkFolder("order")
        defer { actions.kept.remove(work) }
        let order = try actions.order(for: key, in: work)
        let failure = await order.command.run(
            environment: context.options.environment, masking: context.loaded.secrets, timeout: orderTimeout,
            quoting: quotedOutput
        ) { Signals.wantsStop }
        if Signals.wantsStop {
            _ = context.record(
                ActionReport(action).ending(as: .incomplete, "Its order was interrupted, and nothing was changed."),
                of: [endpoint])
            throw Failure.system("the order was interrupted. Nothing was changed")
        }
        if let failure {
            let unknown = actions.undecidedVariables.filter { context.options.environment[$0] == nil }
            let hint = unknown.isEmpty ? "" : " Its schedule sets \(listed(unknown)) by a command; set that by hand."
            throw Failure.system(
                "\(lineage.client) \(failure.hasSuffix(".") ? failure : failure + ".")\(hint) Nothing was changed")
        }
        let certificates = try actions.user.acting { try KeyMaterial(try Files.read(order.chain)).leafFirst }
        guard let leaf = certificates.first, leaf.key == key.publicKey, leaf != lineage.leaf else {
            throw Failure.system("\(lineage.client) got no new certificate for that key. Nothing was changed")
        }
        return PairBytes(certificates, key: key.pem)
    }

    /// Throws if the switch must be undone.
    private static func verified(
        _ pair: PairBytes, inPlaceOf served: ServedPair, by deployment: Deployment, report begun: ActionReport,
        left failures: [String]
    ) async throws -> ActionReport {
        var report = begun
        let label = deployment.endpoint.name.label
        let (seen, behind) = try await deployment.verify([pair.leaf], inPlaceOf: [served])
        let switched = Set(seen.observations.filter { $0.chain?.leaf == pair.leaf }.compactMap(\.address))
        guard !switched.isEmpty else {
            let causes = (failures + deployment.advice(for: [served])).joined(separator: " ").dropLast()
            throw Failure.system("no address of \(label) was seen to serve the new certificate. \(causes)")
        }
        if let refusal = deployment.refusals(in: seen).first(where: {
            !$0.isLockoutByDevices && !switched.isDisjoint(with: $0.addresses)
                && $0.subject.contains(pair.leaf.pin.base64)
        }) {
            throw Failure.system(
                "as it is served, the new certificate is refused: \(refusal.detail ?? refusal.headline)")
        }
        let left = failures + deployment.accept(pair.leaf, inPlaceOf: served)
        report.steps += left + ["The old key is kept in \(try deployment.journal.workFolder())."]
        guard behind.isEmpty else {
            return report.ending(
                as: .incomplete,
                "This machine serves \(label) with the key \(pair.leaf.pin), but \(listed(behind)) does not yet.")
        }
        return report.ending(
            as: left.isEmpty ? .done : .incomplete, "Every address of \(label) serves the key \(pair.leaf.pin).")
    }
}
