import Checks
import Config
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import System

/// Takes guards back by their journals. One that has `reloads` pointed web servers at an install folder.
extension Guard {
    private typealias Applied = (folder: String, record: Journal.Record)

    package func undo() async throws -> ActionReport {
        let locks = try await ClientLocks(waitingFor: try clients(), say: say)
        defer { withExtendedLifetime(locks) {} }
        let journal = try context.journal("guard undo", for: endpoints)
        let guards = try applied()
        let records = guards.map(\.record)
        var report = ActionReport(journal.record.action)
        guard !guards.isEmpty else { return report.ending(as: .unchanged, "There is no guard to take back.") }
        var files = try HostFiles(context.loaded, renewals: renewals)
        let moved = records.filter { !$0.reloads.isEmpty }
        let hosts = endpoints.filter { endpoint in moved.contains { $0.hosts.contains(endpoint.name.label) } }
        report.steps = try hosts.flatMap { try objections(toUnguarding: $0, by: moved, files: &files) }
        guard report.steps.isEmpty else {
            return report.ending(
                as: .refused, "The files that the server read before are not safe now. Nothing was changed.")
        }
        func reload() async -> [String] {
            var failures: [String?] = []
            for command in records.flatMap(\.reloads).distinct {
                failures.append(await context.run(command, as: "the reload"))
            }
            return failures.compactMap(\.self)
        }
        var staying: [String] = []
        report = try await context.changing(journal, of: endpoints, afterUndo: reload) {
            report.steps = try restoreFiles(of: records, by: journal)
            staying = foldersInConfig(among: records.flatMap(\.madeFolders))
            let removed = journal.record.steps.flatMap(\.after).filter { $0.content == .absent }.map(\.path)
            try requireUnused(removed + records.flatMap(\.madeFolders).filter { !staying.contains($0) }, by: records)
            let failures = [await context.reloadUnits(changedBy: journal)].compactMap(\.self) + (await reload())
            if let failure = failures.first { throw Failure.system(failure.withoutFullStop) }
            report.steps += staying.map { "\($0) stays, since the config names it. Nothing renews it any more." }
            report.steps.append(
                "The next renewal may make a new key again, and nothing would stop it. `pinwatch renewal` tells.")
            return report.ending(as: .done, "The guard is taken back.")
        }
        for (folder, record) in guards { try Journal.markUndone(record, in: folder, keeping: staying) }
        return report
    }

    /// Newest first. Later guards may rest on an earlier one's hook, so they go with it.
    private func applied() throws -> [Applied] {
        let labels = Set(endpoints.map(\.name.label))
        let all = try context.journalFolders.flatMap { home in
            try Journal.records(in: home).filter {
                home == context.journalFolder || !labels.isDisjoint(with: $0.record.hosts)
            }
        }.filter { $0.record.action == Guard.action && !$0.record.isUndone }
        guard let last = all.lastIndex(where: { isEveryHost || !labels.isDisjoint(with: $0.record.hosts) }) else {
            return []
        }
        let others = all[...last].flatMap(\.record.hosts).filter { !labels.contains($0) }.distinct
        guard isEveryHost || others.isEmpty else {
            throw Failure.usage("\(listed(others)) was guarded with it or after it; name that too, or give no HOST")
        }
        return Array(all[...last])
    }

    /// A client may have rewritten its settings since, and a hold may have paused it. Returns what changed.
    private func restoreFiles(of records: [Journal.Record], by journal: Journal) throws -> [String] {
        var edits = TextEdits()
        let guarded = try clients().filter(\.lineage.guardState.isSetUp)
        for actions in guarded { try actions.lift(actions.kept.holdIfReadable?.pause, in: &edits) }
        for state in try edits.states() { try journal.write([state]) }
        for record in records {
            for state in try Journal.reversal(of: record) where try FileState(at: state.path).content != state.content {
                try journal.write([state])
            }
        }
        edits = TextEdits()
        for actions in guarded where try !actions.reread().lineage.guardState.isSetUp {
            try actions.removeHook(in: &edits)
        }
        for state in try edits.states() { try journal.write([state]) }
        return journal.record.steps.flatMap(\.after).map {
            "\($0.path) is \($0.content == .absent ? "removed" : "restored")."
        }.distinct
    }

    /// A server that pinwatch does not know may read a folder that the config named before the guard.
    private func foldersInConfig(among folders: [String]) -> [String] {
        // The files have been put back, so a config that no longer loads must not fail the action now.
        let config: Config
        do { config = try LoadedConfig.config(for: context.options).config } catch { config = context.loaded.config }
        let named = config.endpoints.flatMap(\.endpoint.installTargets).map { Files.absolute($0.folder) }
        return folders.filter(named.contains)
    }

    /// A client fails if its hook is gone, and a server if its files are.
    private func requireUnused(_ removed: [String], by records: [Journal.Record]) throws(InputError) {
        let changed = records.flatMap(\.steps).flatMap(\.after).map(\.path).filter { path in
            !removed.contains { path.hasPrefix($0 + "/") }
        }
        for path in (changed + context.machine.servers().configs.flatMap(\.files)).distinct {
            guard !Files.isFolder(path), let text = try Files.readIfPresent(path)?.decoded else { continue }
            for (index, line) in text.lines.enumerated() where !line.trimmed.hasPrefix("#") {
                let words = line.split { " \t\"';=,".contains($0) }
                guard
                    let gone = removed.first(where: { gone in words.contains { $0 == gone || $0.hasPrefix(gone + "/") }
                    })
                else { continue }
                throw InputError(
                    Place(path, line: index + 1), "this line has been changed since, and needs \(gone); mend that first"
                )
            }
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
        let named = earlier.flatMap { $0.matches(of: compiledOnce(/\/[^\s"';]+/)).map { String($0.output) } }.distinct
        for served in try files.pairs(of: endpoint) {
            guard let installed = served.chain, let lineage = served.lineage else { continue }
            let copies = named.compactMap { path in
                KeyMaterial.ifUsable(at: context.machine.reach(path)).map { (path, $0.leafFirst) }
            }
            for (source, certificates) in ([("\(lineage.client)'s files", lineage.certificates)] + copies).distinct(
                by: \.1.first)
            {
                guard let leaf = certificates.first, leaf != installed.leaf, lineage.claims(leaf),
                    let chain = files.chain(
                        certificates.count > 1 ? certificates : [leaf] + installed.served.dropFirst())
                else { continue }
                let result = context.judge(chain, inPlaceOf: installed, at: endpoint)
                if result.decision.isHold || (!result.decision.goesAhead && leaf.key != installed.leaf.key) {
                    reasons +=
                        result.reasons + [
                            "That certificate is in \(source). Put an accepted pair there first; for the client's own files, `pinwatch rollback` does."
                        ]
                }
            }
        }
        return reasons.distinct
    }
}
