import Config
import FoundationEssentials
import Loading
import Model
import Renewals
import Servers
import Support
import Surveying
import System

/// Plans, makes or takes back guarded renewals.
package struct Guard {
    static let action: String = "guard"
    static let silence: String =
        "Nobody would be told of a hold. Add a channel under `alerts` in the config, or a `metrics_file`."

    let context: ActionContext
    let endpoints: [Endpoint]
    let isEveryHost: Bool
    let renewals: [String]
    let say: @Sendable (String) -> Void

    package init(
        _ hosts: [TypedHost], renewals: [String], with loaded: LoadedConfig, say: @escaping @Sendable (String) -> Void
    ) async throws {
        context = try await ActionContext(loaded)
        endpoints = loaded.endpoints(for: hosts, in: context.catalog)
        isEveryHost = hosts.isEmpty
        self.renewals = renewals
        self.say = say
    }

    package func plan() async throws -> ActionReport {
        let plan = try await makePlan()
        var report = try describe(plan)
        guard report.result != .refused else { return report }
        if context.loaded.config.channels.isEmpty, context.loaded.config.metricsFile == nil {
            report.steps.append(Guard.silence)
        }
        let isEmpty = plan.changes.isEmpty && plan.fillings.isEmpty
        return report.ending(
            as: !plan.skipped.isEmpty ? .incomplete : isEmpty ? .unchanged : .planned,
            isEmpty
                ? "Nothing is left to change for \(names(in: plan)). --apply rehearses a refused renewal."
                : "This would guard \(names(in: plan)). Nothing was changed; --apply does it.")
    }

    package func apply() async throws -> ActionReport {
        // A client that is running would go on with the settings that it has read, and save those.
        let locks = try await ClientLocks(waitingFor: try clients(), say: say)
        defer { withExtendedLifetime(locks) {} }
        let journal = try context.journal(Guard.action, for: endpoints)
        let plan = try await makePlan()
        var report = try describe(plan)
        guard report.result != .refused else { return report }
        return try await context.changing(journal, of: plan.items.map(\.endpoint).distinct(by: \.name)) {
            journal.record.hosts = plan.items.map(\.endpoint.name.label).distinct
            for (item, _) in plan.guards {
                try journal.willMake(folder: item.actions.kept.path)
                try item.actions.keep(item.pair, as: .accepted)
            }
            for (target, pair) in plan.fillings {
                try journal.install(try pair.bytes(), to: target, password: context.options.password)
            }
            for change in plan.changes { try journal.write([change]) }
            journal.unlock()
            if let failure = await context.reloadUnits(changedBy: journal) {
                throw Failure.system(failure.withoutFullStop)
            }
            for (item, script) in plan.guards {
                report.steps += try await Rehearsal(item, script: script, context: context).run()
            }
            report.steps = report.steps.distinct
            let result: ActionReport.Result =
                !plan.skipped.isEmpty ? .incomplete : journal.hasChangedFiles ? .done : .unchanged
            return report.ending(
                as: result,
                "The renewals of \(names(in: plan)) \(journal.hasChangedFiles ? "are guarded" : "were guarded already")."
            )
        }
    }

    /// The lineages of the hosts, as far as they can be changed.
    func clients() throws -> [LineageActions] {
        var files = try HostFiles(context.loaded, renewals: renewals)
        return endpoints.flatMap { files.lineages(of: $0) }.distinct(by: \.identity).compactMap {
            LineageActions(ifChangeable: $0, finder: files.survey.finder)
        }
    }

    private func makePlan() async throws -> GuardPlan {
        try await GuardPlan(endpoints, isEveryHost: isEveryHost, renewals: renewals, context: context)
    }

    private func describe(_ plan: GuardPlan) throws -> ActionReport {
        var report = ActionReport(Guard.action)
        guard plan.refusals.isEmpty else {
            report.steps = plan.refusals
            return report.ending(as: .refused, "That cannot be guarded as it is. Nothing was changed.")
        }
        report.keys = plan.items.map(\.pair.leaf.pin).distinct
        report.steps =
            plan.skipped + plan.fillings.map { "\($0.target.path) gets the pair with the key \($0.pair.leaf.pin)." }
            + plan.notes
        report.secrets = context.loaded.secrets
        report.differences = try plan.changes.map { try FileDifference(from: try FileState(at: $0.path), to: $0) }
        return report
    }

    private func names(in plan: GuardPlan) -> String { listed(plan.items.map(\.endpoint.name.label).distinct) }
}
