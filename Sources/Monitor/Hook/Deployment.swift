import OSSupport
import PinCore

/// Puts a renewed pair in service, and sees whether the servers took it.
struct Deployment {
    /// Short of the two minutes after which lego kills its hook.
    private static let reloadTimeout: Double = 90

    let renewed: RenewedPair
    let endpoints: [Endpoint]
    let setup: LoadedConfig

    /// Nil if all went well. If the reload fails, the earlier pair is put back.
    func install(to folder: InstallFolder?, then: String?) async throws -> Finding? {
        let earlier = try folder?.install(chain: renewed.chainBytes, key: renewed.keyBytes)
        guard let then, let failure = await reload(then) else { return nil }
        var outcome = "The command given as `then` \(failure)."
        if let folder {
            try folder.restore(earlier)
            let again = earlier == nil ? nil : await reload(then)
            outcome += " The earlier files are back\(again == nil ? "" : ", and the command failed on them too")."
        }
        var finding = notDeployed(
            endpoints[0].name, addresses: [], renewed.chain.leaf, outcome,
            fix: "Mend the server or the command, and run the hook again.")
        finding.severity = .critical
        return finding
    }

    private func reload(_ command: String) async -> String? {
        let environment = setup.options.environment
        return await offPool {
            Child.run(["/bin/sh", "-c", command], environment: environment, timeout: Deployment.reloadTimeout)
        }
    }

    /// Polls every address until it serves the new certificate. After a hold, one look shows whether it was bypassed.
    /// `live` is nil if there was nothing to wait for.
    func confirm(_ decisions: [HookDecision], within wait: Double) async throws -> (
        live: [JudgedEndpoint]?, findings: [Finding]
    ) {
        let real = endpoints.filter { $0.isWatched && !$0.host.name.hasPrefix(Fleet.standInLabel + ".") }
            .map(setup.connected)
        guard !real.isEmpty, setup.options.at == nil else { return (nil, []) }
        let (observer, leaf) = (try Observer(setup), renewed.chain.leaf)
        var findings: [Finding] = []
        if let held = decisions.first(where: { $0.action == .heldBack }), let folder = held.folder {
            findings += await observer.assess(real).compactMap { $0.bypass(serving: leaf, folder: folder) }
        }
        guard decisions.contains(where: { $0.action == .installed || $0.action == .passed }) else {
            return (nil, findings)
        }
        let deadline = steadySeconds() + wait
        var live = await observer.assess(real)
        while live.contains(where: { $0.lag(behind: leaf) != nil }), steadySeconds() < deadline {
            await rest(seconds: min(0.5, max(0, deadline - steadySeconds())))
            live = await observer.assess(real)
        }
        findings += live.flatMap {
            [$0.lag(behind: leaf)].compactMap(\.self) + $0.findings.filter { $0.code == .unreachable }
        }
        return (live, findings)
    }
}
