import Config
import FoundationEssentials
import History
import PinCore

extension LoadedConfig {
    /// Does a daemon's round once: stores it, and sends the alerts that are due. Returns the endpoints' findings.
    /// If the state file cannot be used, the alerts still go out, as if they were new.
    func notify(
        _ assessments: [JudgedEndpoint], beside looks: [ScopeFindings], isWhole: Bool, errors: inout [InputError]
    )
        async throws -> [Finding]
    {
        let notifier = try Notifier(config, environment: options.environment)
        let isMass = looks.contains { $0.findings.contains { $0.code == .massFailure } }
        func settle(in path: String?) throws(InputError) -> (FailoverStore, Round) {
            let store = try FailoverStore(path: path)
            let round = try store.settle { state throws(InputError) in
                let round = try state.settle(
                    assessments, beside: looks, watched: isWhole ? assessments.map(\.endpoint.name) : nil,
                    isMassFailure: isMass, routes: notifier.routes, at: Date())
                try state.remind(notifier.routes, at: Date())
                return round
            }
            return (store, round)
        }
        let (store, round): (FailoverStore, Round)
        do { (store, round) = try settle(in: statePath) } catch {
            errors.append(error)
            (store, round) = try settle(in: nil)
        }
        let problems = await notifier.deliver(store) + (isWhole ? await notifier.beat() : [])
        errors += [store.trouble].compactMap(\.self) + problems.map { InputError(file: configPath ?? "alerts", $0) }
        return assessments.flatMap { round.findings[$0.endpoint.name] ?? [] }
    }

    /// Waived, and marked with the owner and runbook of the host that each is about.
    package func look(_ scope: String, _ findings: [Finding], at time: Date) -> ScopeFindings {
        let byHost = findings.isEmpty ? [:] : Dictionary(listed.map { ($0.host.name, $0) }) { first, _ in first }
        return ScopeFindings(
            scope: scope,
            findings: findings.map { fleet.waiving($0, at: time).owned(by: $0.host.flatMap { byHost[$0] }) })
    }
}

/// Tries every channel of the config.
package func testAlerts(_ options: Options) async throws -> [(channel: String, cause: String?)] {
    let config = try LoadedConfig.config(for: options).config
    guard !config.channels.isEmpty else { throw Failure.usage("the config lists no channel under `alerts`") }
    return await (try Notifier(config, environment: options.environment)).test()
}
