import Config
import FoundationEssentials
import Loading
import Model
import PKI
import Rules
import Servers
import Support
import System
import Verdicts

/// Plans, makes or takes back guarded renewals.
package struct Guard {
    private static let action: String = "guard"

    private let context: ActionContext
    private let endpoints: [Endpoint]
    private let isEveryHost: Bool
    private let renewals: [String]

    package init(_ hosts: [TypedHost], renewals: [String], with loaded: LoadedConfig) async throws {
        context = try await ActionContext(loaded)
        endpoints = loaded.endpoints(for: hosts, in: context.fleet)
        isEveryHost = hosts.isEmpty
        self.renewals = renewals
    }

    package func plan() throws -> ActionReport {
        let plan = try GuardPlan(endpoints, isEveryHost: isEveryHost, renewals: renewals, context: context)
        let report = try describe(plan)
        guard report.result != .refused else { return report }
        let isEmpty = plan.changes.isEmpty && plan.fillings.isEmpty
        return report.ending(
            as: !plan.skipped.isEmpty ? .incomplete : isEmpty ? .unchanged : .planned,
            isEmpty
                ? "Nothing is left to change for \(names(in: plan)). --apply rehearses a renewal."
                : "This would guard \(names(in: plan)). Nothing was changed; --apply does it.")
    }

    package func apply() async throws -> ActionReport {
        let journal = try context.journal(Guard.action, for: endpoints)
        let plan = try GuardPlan(endpoints, isEveryHost: isEveryHost, renewals: renewals, context: context)
        var report = try describe(plan)
        guard report.result != .refused else { return report }
        return try await context.changing(journal, of: plan.items.map(\.endpoint).distinct(by: \.name)) {
            let servers = plan.items.flatMap(\.served.servers).distinct(by: \.server)
            for server in servers {
                try await context.run(server.test, as: "before any change, the test of \(server.server)'s config")
            }
            journal.record.hosts = plan.items.map(\.endpoint.name.label).distinct
            journal.record.reloads = plan.reloads
            for (target, pair, model) in plan.fillings {
                try journal.install(pair, to: target, password: context.options.password, like: model)
            }
            for change in plan.changes { try journal.write([change]) }
            try await context.reloadUnits(changedBy: journal)
            for server in servers { try await context.run(server.test, as: "the test of \(server.server)'s config") }
            report.steps += try await Rehearsal(plan, renewals: renewals, context: context).run()
            let result: ActionReport.Result =
                !plan.skipped.isEmpty ? .incomplete : journal.hasChangedFiles ? .done : .unchanged
            return report.ending(
                as: result,
                "The renewals of \(names(in: plan)) \(journal.hasChangedFiles ? "are guarded" : "were guarded already")."
            )
        }
    }

    /// Later guards may rest on an earlier one's hook, so they are taken back from the newest on.
    package func undo() async throws -> ActionReport {
        let journal = try context.journal("guard undo", for: endpoints)
        let applied = try Journal.records(in: context.journalFolder).filter {
            $0.record.action == Guard.action && !$0.record.isUndone
        }
        let labels = Set(endpoints.map(\.name.label))
        let last = applied.lastIndex { isEveryHost || !labels.isDisjoint(with: $0.record.hosts) }
        var report = ActionReport(journal.record.action)
        guard let last else { return report.ending(as: .unchanged, "There is no guard to take back.") }
        let guards = applied[...last]
        let others = guards.flatMap(\.record.hosts).filter { !labels.contains($0) }.distinct
        guard isEveryHost || others.isEmpty else {
            throw Failure.usage("\(listed(others)) was guarded with it or after it; name that too, or give no HOST")
        }
        var files = try HostFiles(context.loaded, renewals: renewals)
        report.steps = try endpoints.flatMap {
            try objections(toUnguarding: $0, by: guards.map(\.record), files: &files)
        }
        guard report.steps.isEmpty else {
            return report.ending(
                as: .refused, "The files that the server read before are not safe now. Nothing was changed.")
        }
        report = try await context.changing(journal, of: endpoints) {
            journal.record.reloads = guards.flatMap(\.record.reloads).distinct
            for (_, record) in guards {
                for state in try Journal.reversal(of: record) {
                    guard try FileState(at: state.path).content != state.content else { continue }
                    try journal.write([state])
                    report.steps.append("\(state.path) is \(state.content == .absent ? "removed" : "restored").")
                }
            }
            try Guard.requireUnused(
                journal.record.steps.flatMap(\.after).filter { $0.content == .absent }.map(\.path),
                by: guards.map(\.record))
            let made = guards.flatMap(\.record.madeFolders)
            if let use = try context.machine.servers().flatMap(\.certificates).first(where: {
                made.contains($0.certificate.path.folder)
            }) {
                throw InputError(use.certificate.place, "this line was written later, and needs the hook's folder")
            }
            try await context.reloadUnits(changedBy: journal)
            for reload in journal.record.reloads { try await context.run(reload, as: "the reload") }
            report.steps.append(
                "The next renewal may make a new key again, and nothing would stop it. `pinwatch renewal` tells.")
            return report.ending(as: .done, "The guard is taken back, and the server reads its earlier files.")
        }
        // A folder that the config named before the guard may be read by a server that pinwatch does not know.
        let named = try LoadedConfig(context.options).fleet.settings.endpoints.flatMap(\.installTargets).map {
            Files.absolute($0.folder)
        }
        for (folder, record) in guards { try Journal.markUndone(record, in: folder, keeping: named) }
        report.steps += guards.flatMap(\.record.madeFolders).filter(named.contains).map {
            "\($0) stays, since the config names it. Nothing renews it any more."
        }
        return report
    }

    /// A client fails if its hook is gone.
    private static func requireUnused(_ removed: [String], by records: [Journal.Record]) throws(InputError) {
        for path in records.flatMap(\.steps).flatMap(\.after).map(\.path) {
            guard let file = try? Files.read(path), let script = removed.first(where: file.mentions) else { continue }
            throw InputError(file: path, "has been changed since, and still runs \(script); take that out first")
        }
    }

    /// While it was guarded, the client may have got a certificate that was held back, and a copy may have run out.
    private func objections(toUnguarding endpoint: Endpoint, by records: [Journal.Record], files: inout HostFiles)
        throws -> [String]
    {
        var reasons: [String] = []
        let earlier = records.flatMap(\.steps).flatMap(\.before).compactMap(\.bytes).map {
            String(decoding: $0, as: UTF8.self)
        }
        let named = earlier.flatMap { $0.matches(of: /\/[^\s"';]+/).map { String($0.output) } }.distinct
        for served in try files.pairs(of: endpoint) {
            guard let installed = served.chain, let lineage = served.lineage else { continue }
            let copies = named.compactMap { path in
                (try? KeyMaterial(try Files.read(context.machine.reach(path))).leafFirst).map { (path, $0) }
            }
            for (source, certificates) in ([("\(lineage.client)'s files", lineage.certificates)] + copies).distinct(
                by: \.1.first)
            {
                guard let leaf = certificates.first, leaf != installed.leaf, lineage.claims(leaf),
                    let chain = files.chain(
                        certificates.count > 1 ? certificates : [leaf] + installed.served.dropFirst())
                else { continue }
                let result = context.judge(chain, inPlaceOf: installed, at: endpoint)
                if !result.faultsOfKeyOrChain.isEmpty || (result.isUndecided && leaf.key != installed.leaf.key) {
                    reasons +=
                        result.objections + [
                            "That certificate is in \(source). Put an accepted pair there first; for the client's own files, `pinwatch rollback` does."
                        ]
                }
            }
        }
        return reasons.distinct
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
        for change in plan.changes {
            // Its diff would be the whole file, with any tokens in it.
            if plan.isConfigRewritten, change.path == Files.resolved(plan.configPath) {
                report.steps.append(
                    "\(change.path) gets the endpoints' `renewal`, `install_to` and `then`, and is written afresh as JSON."
                )
            } else {
                report.differences.append(try FileDifference(from: try FileState(at: change.path), to: change))
            }
        }
        return report
    }

    private func names(in plan: GuardPlan) -> String { listed(plan.items.map(\.endpoint.name.label).distinct) }
}
