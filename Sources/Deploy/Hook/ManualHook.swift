import Checks
import Config
import FoundationEssentials
import Loading
import Model
import Renewals
import Support
import Surveying
import System
import Wording

/// The hook, when no ACME client runs it: for a host that a person names, or for what earlier runs have left undone.
package enum ManualHook {
    /// Seconds between two tries of a renewal that could not be installed.
    private static let retryPeriod: Double = .hour
    private static let retryTimeout: Double = 120

    /// Runs it for each lineage of the host. With no host, for the one lineage that has a renewal held back.
    package static func run(
        _ host: TypedHost?, settings: HookSettings, options: Options, say: @escaping @Sendable (String) -> Void
    ) async throws -> HookResult {
        let loaded = try LoadedConfig(unattended: options)
        var files = try HostFiles(loaded, renewals: settings.renewals)
        let lineages: [Lineage]
        if let host {
            lineages = try files.pairs(of: loaded.endpoints(for: [host], in: loaded.catalog)[0]).compactMap(\.lineage)
            guard !lineages.isEmpty else {
                throw Failure.usage(
                    "no ACME client on this machine renews \(host.host); give --renewal, or --chain and --key")
            }
        } else {
            lineages = all(in: loaded.config, environment: options.environment).filter {
                $0.lineage.guardState.hold?.deadline != nil
            }
            .map(\.lineage)
            guard lineages.count == 1 else {
                throw Failure.usage("\(counted(lineages.count, "renewal is", "renewals are")) held back; give a HOST")
            }
        }
        var results: [HookResult] = []
        for lineage in lineages {
            let actions = try LineageActions(lineage, finder: files.survey.finder)
            results.append(try await run(on: actions, settings: settings, loaded: loaded, say: say))
        }
        var worst = results.max { $0.evaluation.worst < $1.evaluation.worst } ?? results[0]
        (worst.decisions, worst.notes) = (results.flatMap(\.decisions), results.flatMap(\.notes))
        return worst
    }

    private static func run(
        on actions: LineageActions, settings: HookSettings, loaded: LoadedConfig, say: @Sendable (String) -> Void
    ) async throws -> HookResult {
        let locks = try await ClientLocks(waitingFor: loaded.options.at == nil ? [actions] : [], say: say)
        defer { withExtendedLifetime(locks) {} }
        guard let call = try actions.hookCall() else { throw Failure.system("\(actions.lineage.client) calls no hook") }
        var adjusted = settings
        adjusted.isByHand = true
        adjusted.installTo = adjusted.installTo ?? actions.lineage.installTo
        var hook = Hook(call, settings: adjusted, loaded: loaded)
        hook.locks = locks
        var result = try await hook.run()
        result.mustSucceed = false
        return result
    }

    /// Lets a held renewal go ahead at its deadline, tries a failed installation again, and keeps the pairs that a
    /// client would overwrite. It passes over the files that this process may not change. Returns what it did.
    package static func followUp(options: Options, say: @escaping @Sendable (String) -> Void) async -> (
        done: [String], errors: [String]
    ) {
        var report: (done: [String], errors: [String]) = ([], [])
        // With no config, the lineages in the usual places are still followed up.
        var config = Config()
        do { config = try LoadedConfig.lastingConfig(for: options).config } catch {
            report.errors.append(error.description)
        }
        for actions in all(in: config, environment: options.environment)
        where actions.kept.exists && Files.canWrite(actions.kept.holdPath) {
            do { report.done += try await followUp(on: actions, options: options, say: say) } catch {
                report.errors.append("\(actions.lineage.name): \(error)")
            }
        }
        return report
    }

    private static func followUp(on actions: LineageActions, options: Options, say: @Sendable (String) -> Void)
        async throws -> [String]
    {
        let lineage = actions.lineage
        if let hold = lineage.guardState.hold, let leaf = actions.present?.leaf, hold.isLatest(with: leaf) {
            // The hook that began it may still be at work.
            let isAbandoned = !hold.isFinished && Files.modified(actions.kept.path).map { $0 < Date() - .hour } == true
            guard isAbandoned || hold.goesAhead.map({ $0 <= Date() }) == true else { return [] }
            let loaded = try LoadedConfig(unattended: options)
            let result = try await run(on: actions, settings: HookSettings(), loaded: loaded, say: say)
            let actions = Set(result.decisions.map(\.action))
            guard !actions.isEmpty, actions.isDisjoint(with: [.failed, .rolledBack, .unrelated]) else {
                let causes = FindingGroup.groups(of: result.evaluation.findings.filter { $0.severity == .critical })
                throw Failure.system(
                    (["its held renewal is due, and was not put in service."] + causes.map(\.headlineAndDetail))
                        .joined(separator: " "))
            }
            let outcome = actions.contains(.heldBack) ? "is still held back" : "has gone ahead"
            return ["The held renewal of \(lineage.name) \(outcome)."] + result.notes
        }
        if let present = actions.present, present.isWhole { try actions.keep(present, as: .seen) }
        guard let due = try actions.kept.retry(), due <= Date() else { return [] }
        let locks = try await ClientLocks(waitingFor: [actions], say: say)
        defer { withExtendedLifetime(locks) {} }
        try actions.kept.save(retry: Date() + retryPeriod)
        for hook in lineage.hooks {
            // The hook tells of its own failure.
            _ = await actions.calling(hook).run(
                environment: options.environment, masking: options.secrets, timeout: retryTimeout)
        }
        let isInstalled = try actions.kept.retry() == nil
        return ["The renewal of \(lineage.name) was tried again, and \(isInstalled ? "is" : "is still not") installed."]
    }

    /// The lineages that the config names, and those in the usual places.
    private static func all(in config: Config, environment: [String: String]) -> [LineageActions] {
        let named = config.endpoints.flatMap(\.endpoint.renewals).distinct
        let finder = LineageFinder(environment: environment, paths: named)
        return (finder.lineages(at: named).lineages + finder.usual().lineages).distinct(by: \.identity).compactMap {
            LineageActions(ifChangeable: $0, finder: finder)
        }
    }
}
