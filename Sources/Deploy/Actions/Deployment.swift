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

/// Puts pairs in service for one endpoint. They go into the ACME client's files, and the client's own hooks take them
/// on from there. The install folders and the local servers' own copies get them directly.
struct Deployment {
    /// Seconds that a server gets to take up a pair, unless the endpoint's `wait` says more.
    private static let usualWait: Double = 10
    /// Seconds between two probes while it waits.
    private static let probePause: Double = 0.25

    let context: ActionContext
    let endpoint: Endpoint
    let journal: Journal
    let files: HostFiles

    private func actions(of served: ServedPair) throws(InputError) -> LineageActions? {
        try served.lineage.map { lineage throws(InputError) in try LineageActions(lineage, finder: files.survey.finder)
        }
    }

    /// `stored` is where the client had kept the pair. Returns what was done, and what is left to do by hand.
    func put(_ pair: PairBytes, stored: StoredPair?, inPlaceOf served: ServedPair)
        throws -> (done: [String], left: [String])
    {
        var (done, left): ([String], [String]) = ([], [])
        let actions = try actions(of: served)
        let copies = ServerCopy.all(of: served, besides: actions?.livePaths ?? [], on: files)
        context.announce(pair.leaf)
        try keepPresentPairs(of: served, besides: pair)
        if let actions { (done, left) = try adopt(pair, stored: stored, into: actions, of: served) }
        for target in served.targets {
            try journal.install(pair, to: target, password: context.options.password)
            done.append("It is in \(target.path).")
        }
        var states: [FileState] = []
        for copy in copies {
            do throws(InputError) {
                states += try copy.states(holding: pair)
                done.append("It is in \(copy.use.certificate.path).")
            } catch {
                left.append("\(copy.use.certificate.path) was left as it is: \(error).")
            }
        }
        try journal.write(states.distinct(by: \.path))
        return (done.distinct, left.distinct)
    }

    private func adopt(
        _ pair: PairBytes, stored: StoredPair?, into actions: LineageActions, of served: ServedPair
    ) throws -> (done: [String], left: [String]) {
        let (lineage, client) = (actions.lineage, actions.lineage.client)
        let adoption = try PairAdoption(of: pair, stored: stored, into: actions, after: actions.kept.holdIfReadable)
        if let displaced = actions.present, displaced.leaf != pair.leaf {
            try journal.willMake(folder: actions.kept.path)
            try actions.keep(displaced, as: .seen)
        }
        // acme.sh can be told to copy the issuers of several certificates to one file.
        let copies = actions.livePaths.filter { $0.folder != actions.livePaths[0].folder }.compactMap(Files.resolved)
        let shared = copies.isEmpty ? [] : files.files(besides: served, and: pair.leaf).intersection(copies)
        guard actions.canHold(pair) else {
            try journal.write(adoption.steps.joined().filter { copies.contains($0.path) && !shared.contains($0.path) })
            let folder = actions.livePaths[0].folder
            return (
                [],
                [
                    "\(client)'s copies have it. \(client) would put those of \(folder) there again, so remove that certificate."
                ]
            )
        }
        var left: [String] = []
        for state in adoption.settings { try journal.write([state]) }
        for step in adoption.steps {
            try journal.write(step.filter { !shared.contains($0.path) })
            left += step.filter { shared.contains($0.path) && Files.readIfPossible($0.path)?.bytes != $0.bytes }.map {
                "\($0.path) was left as it is, since another certificate uses it too."
            }
        }
        for state in adoption.laterSettings { try journal.write([state]) }
        let after = try actions.reread().lineage
        if let trouble = adoption.keyTrouble?.asSentence ?? after.failure?.fix ?? (after.keepsKey ? nil : after.fix) {
            return ([], left + ["\(client) has it, but may not renew with its key. \(trouble)"])
        }
        var done = ["\(client) has it, and is set to renew with its key."]
        let authorities = [pair.certificates.last, lineage.certificates.last].compactMap { $0?.names.issuer }
        if adoption.changesAuthority {
            done.append("It is set to that pair's CA too.")
        } else if lineage.leaf.map({ $0.notBefore > pair.leaf.notBefore }) == true, authorities.distinct.count > 1 {
            left.append("\(client) may still be set to the CA or the chain of the refused pair; see \(lineage.origin).")
        }
        return (done, left)
    }

    /// Notes that the client's present pair, which has `leaf`, is meant, which ends any hold, and whether the one that `served` had was
    /// refused. Returns what went wrong.
    func accept(_ leaf: Certificate, inPlaceOf served: ServedPair, wasRefused: Bool = false) -> [String] {
        do {
            guard let earlier = try actions(of: served), case let actions = try earlier.reread(),
                let present = actions.present, present.leaf == leaf
            else { return [] }
            if wasRefused, let refused = earlier.present, refused.leaf != present.leaf {
                try actions.keep(refused, as: .held, isPresent: false)
            }
            try actions.keep(present, as: .accepted)
            try actions.kept.save(nil)
            // No probe would end the alert about a host that is not watched, so the timer runs the hook for it.
            let isUnwatched = !context.catalog.watchedEndpoints.contains { present.leaf.covers($0.host) }
            try actions.kept.save(retry: isUnwatched && earlier.lineage.guardState.hold != nil ? Date() : nil)
            return []
        } catch {
            return ["The guard's record of it could not be written: \(error)."]
        }
    }

    /// Runs what the clients run after a renewal, and then reloads. Returns what failed. It is not interrupted, since one
    /// hook may stop a server that another starts.
    func deploy(_ pairs: [ServedPair]) async -> [String] {
        await Signals.deferringStop {
            var failures = [await context.reloadUnits(changedBy: journal)]
            for served in pairs { failures += await replay(served) }
            let servers = pairs.flatMap(\.servers).distinct(by: \.server).map {
                ("the reload of \($0.server)", $0.reload)
            }
            for (title, command) in endpoint.then.map({ [("the command given as `then`", $0)] }) ?? servers {
                failures.append(await context.run(command, as: title))
            }
            return failures.compactMap(\.self)
        }
    }

    private func replay(_ served: ServedPair) async -> [String] {
        var failures: [String] = []
        do {
            guard let actions = try actions(of: served)?.reread() else { return [] }
            var commands = try actions.deployment()
            if commands.contains(where: { $0.stage == .pre }),
                let failure = try await serverThatCouldNotStart(after: actions)
            {
                commands.removeAll { $0.stage != .deploy }
                failures.append(
                    "\(failure) So \(actions.lineage.client)'s hooks that may stop and start it were not run.")
            }
            for var command in commands {
                command.variables[HookScript.replayVariable] = "1"
                let failure = await command.run(
                    environment: context.options.environment, masking: context.loaded.secrets,
                    timeout: ActionContext.commandTimeout)
                if let failure {
                    failures.append("Other servers may not have it: \(command.title) \(failure)".asSentence)
                }
            }
        } catch {
            failures.append("The client's hooks were not run: \(error).")
        }
        return failures
    }

    /// Why a running server that the client's hooks name would not come back, if they stopped it.
    private func serverThatCouldNotStart(after actions: LineageActions) async throws -> String? {
        for server in files.servers where try actions.deploymentMentions(server.names) {
            if let failure = await context.run(server.test, as: "the test of \(server.server)'s config") {
                return failure
            }
        }
        return nil
    }

    /// Probes until every address serves these certificates and none of those in `served`, or the wait is over.
    func verify(_ leaves: [Certificate], inPlaceOf served: [ServedPair], waits: Bool = true) async throws -> (
        seen: EndpointEvidence, behind: [String]
    ) {
        let observer = try Observer(context.loaded)
        let replaced = served.compactMap(\.chain?.leaf).filter { !leaves.contains($0) }
        let deadline = steadySeconds() + (waits ? max(endpoint.wait ?? 0, Deployment.usualWait) : 0)
        while true {
            let seen = await observer.observe([endpoint.sampledAfterChange])[0]
            let failed = seen.observations.filter { $0.chain.map { replaced.contains($0.leaf) } ?? true }.map(\.address)
            let behind = (leaves.flatMap(seen.addresses(notServing:)) + failed).map { $0 ?? endpoint.name.label }
                .distinct
            guard !behind.isEmpty, steadySeconds() < deadline, !Signals.wantsStop else { return (seen, behind) }
            await rest(seconds: Deployment.probePause)
        }
    }

    /// False also if no probe can be made.
    func isServing(_ leaves: [Certificate], inPlaceOf served: [ServedPair]) async -> Bool {
        do { return try await verify(leaves, inPlaceOf: served, waits: false).behind.isEmpty } catch { return false }
    }

    /// What to try if an address is behind, in sentences.
    func advice(for pairs: [ServedPair]) -> [String] {
        let scripts = pairs.compactMap(\.lineage).flatMap {
            LineageActions(ifChangeable: $0, finder: files.survey.finder)?.scripts ?? []
        }
        return files.serverErrors.map { "A server's config could not be read: \($0)." }
            + scripts.map { "What \($0) does on other lines than the client's was not repeated." } + [
                "Start a server that is stopped. Reload one that no hook of the ACME client and no `then` reloads."
            ]
    }

    /// The refusals of what the addresses serve now.
    func refusals(in seen: EndpointEvidence) -> [Finding] {
        let time = max(
            Date(), seen.chains.map(\.leaf.notBefore).filter { $0 < Date() + Certificate.clockSkew }.max() ?? Date())
        return evaluate(Survey(.namedHosts, endpoints: [seen]), catalog: context.catalog, at: time).findings
            .filter {
                $0.isRefusal && $0.severity == .critical
            }
    }

    /// A server's own copy may be the last, and the guard's folder goes with `guard --undo`.
    private func keepPresentPairs(of served: ServedPair, besides new: PairBytes) throws {
        let lineagePair = served.lineage.flatMap { lineage in lineage.keyPath.map { (lineage.certificates, $0) } }
        let read = served.readers.map { (served.chain?.served ?? [], $0.use.keyPath) }
        for (certificates, path) in [lineagePair].compactMap(\.self) + read
        where certificates.first ?? new.leaf != new.leaf {
            guard let key = Files.readIfPossible(path).flatMap({ try? PrivateKey($0) }),
                key.publicKey == certificates[0].key
            else {
                continue
            }
            try journal.keep(PairBytes(certificates, key: key.pem))
        }
    }
}

extension Endpoint {
    /// One address may stand for several servers, and each must have been reloaded.
    var sampledAfterChange: Endpoint {
        var sampled = self
        sampled.samples = max(samples, Endpoint.samplesAfterChange)
        return sampled
    }
}
