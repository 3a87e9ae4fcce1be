import Checks
import Config
import FoundationEssentials
import Loading
import Model
import Servers
import State
import Support
import System
import Verdicts
import Wording

/// What the commands that change a server share: the releases, the lock and the record.
struct ActionContext: Sendable {
    /// Seconds for a reload, or for one of a client's hooks.
    static let commandTimeout: Double = 90

    let loaded: LoadedConfig
    let catalog: ReleaseCatalog

    /// Needs no network but for remote pin sets.
    init(_ loaded: LoadedConfig, needsReleases: Bool = true) async throws(Failure) {
        guard !loaded.catalog.releases.isEmpty || !needsReleases else {
            throw .usage("there is no app to judge by: give a config or --app")
        }
        self.loaded = loaded
        catalog = await loaded.catalogWithRemoteSets()
    }

    var options: Options { loaded.options }
    var machine: ServerMachine { ServerMachine(environment: options.environment) }
    private var systemFolder: String { StatePlace.systemFolder(environment: options.environment) }
    var state: StateAccess { StateAccess(path: loaded.state.path ?? systemFolder.joining("state.db"), isDryRun: false) }
    /// Where actions save what they replace.
    var journalFolder: String { Files.absolute(state.path ?? "").folder.joining("actions") }
    /// That folder, and then the one that actions have where neither a config nor a flag names a state file.
    var journalFolders: [String] {
        let isNamed = options.state ?? loaded.config.state != nil
        return ([journalFolder] + (isNamed ? [] : [systemFolder.joining("actions")])).distinct
    }
    /// The flags with which a suggested command judges by the same releases.
    var appFlags: String { catalog.settings.flags.map(\.shellWord).joined(separator: " ") }
    private var person: String { ThisProcess.operatorName(environment: options.environment) }

    /// A sentence, if the config does not load and the last good one is used.
    var configTrouble: [String] {
        catalog.settings.gaps.compactMap { gap in
            guard case .unreadable(.config, let error) = gap.cause else { return nil }
            return "It went by the last config that loaded: \(error)."
        }
    }

    func endpoint(_ host: TypedHost) -> Endpoint { loaded.endpoints(for: [host], in: catalog)[0] }

    func journal(_ action: String, for endpoints: [Endpoint]) throws(InputError) -> Journal {
        try Journal(action, hosts: endpoints.map(\.name.label), by: person, in: journalFolder)
    }

    /// Judges `chain` at every pinned host that it or `present` covers. Nothing is excused as an old fault. An app that
    /// holds the key of `present` or of `others` may pin it.
    func judge(
        _ chain: Chain, inPlaceOf present: Chain?, at endpoint: Endpoint, key: KeyFile? = nil,
        among others: [Chain] = [], keepsDevices: Bool = false
    ) -> ChangeReview {
        var candidate = Candidate(chain, for: catalog.endpoints(serving: chain.leaf, beside: [endpoint]))
        candidate.namesInUse = present?.leaf.hostNames ?? []
        candidate.key = key
        var sought = Candidate(chain, for: candidate.endpoints, replacing: present)
        for other in others { sought.files.issued[other.leaf] = other }
        candidate.files.keyHits = loaded.keySearcher.searched(sought).files.keyHits
        let time = max(Date(), min(chain.leaf.notBefore, Date() + Certificate.clockSkew))
        return review(.pair(candidate, keepingDevicesOf: keepsDevices ? present : nil), catalog: catalog, at: time)
    }

    /// Nil if the shell command exits 0, and otherwise what went wrong, as a sentence.
    func run(_ command: String, as what: String) async -> String? {
        let failure = await loaded.run(shell: command, timeout: ActionContext.commandTimeout)
        return failure.map { "\(what) \($0)".asSentence }
    }

    /// systemd goes on with a unit's old command until it is told. Returns what went wrong.
    func reloadUnits(changedBy journal: Journal) async -> String? {
        let paths = journal.record.steps.flatMap(\.after).map(\.path)
        guard machine.hasSystemd, paths.contains(where: { $0.contains("/systemd/") }) else { return nil }
        return await run("systemctl daemon-reload", as: "`systemctl daemon-reload`")
    }

    /// Runs `body`. If that fails, the files are put back, and `afterUndo` tells what is then still amiss. The history
    /// has the action from its start, since it may be killed.
    func changing(
        _ journal: Journal, of endpoints: [Endpoint], afterUndo: () async -> [String] = { [] },
        _ body: () async throws -> ActionReport
    ) async throws -> ActionReport {
        let action = ActionReport(journal.record.action)
        let id = UUID().uuidString
        _ = record(action.ending(as: .incomplete, "It was begun, and has not ended."), of: endpoints, id: id)
        do {
            var report = try await body()
            report.steps += record(report, of: journal.hasChangedFiles ? endpoints : [], replacing: id)
            return report
        } catch {
            guard journal.hasChangedFiles || !journal.record.madeFolders.isEmpty else {
                _ = record(action, of: [], replacing: id)
                throw error
            }
            do throws(InputError) { try journal.undo() } catch let cause {
                throw Failure.system("\(error). Not all files could be put back, so run the command again: \(cause)")
            }
            let left = [await reloadUnits(changedBy: journal)].compactMap(\.self) + (await afterUndo())
            _ = record(action.ending(as: .refused, "It failed, and was undone."), of: endpoints, replacing: id)
            throw Failure.system((["\(error). The files are as they were."] + left).joined(separator: " "))
        }
    }

    /// Adds the report to the history. Returns a sentence if that could not be done.
    func record(_ report: ActionReport, of endpoints: [Endpoint], id: String? = nil, replacing begun: String? = nil)
        -> [String]
    {
        let entries = endpoints.map { endpoint in
            var entry = HistoryEntry(
                time: Date(), kind: .action, code: report.action.replacing(" ", with: "-"), host: endpoint.host.name,
                port: endpoint.name.port, message: "\(report.summary) By \(person) on \(ThisProcess.machineName).")
            entry.id = id
            entry.key = report.keys.first?.base64
            entry.person = "\(person) on \(ThisProcess.machineName)"
            entry.severity = report.result.exitCode == 0 ? .info : .warning
            return entry
        }
        var gaps: [Gap] = []
        state.withStateFile(gaps: &gaps) { state throws(InputError) in
            if let begun { try state.forget(action: begun) }
            try state.record(entries)
            for key in report.keys { try state.record([], key: key) }
        }
        return entries.isEmpty ? [] : gaps.compactMap(\.error).map { "It is not in the history: \($0)." }
    }

    /// A probe that sees this certificate then raises no warning. A state file that fails is reported by `record`.
    func announce(_ leaf: Certificate) {
        var gaps: [Gap] = []
        state.withStateFile(gaps: &gaps) { state throws(InputError) in try state.noteOwn(leaf) }
    }
}

extension String {
    var asSentence: String { prefix(1).uppercased() + dropFirst() + (hasSuffix(".") ? "" : ".") }
    /// An error's message has none at its end.
    var withoutFullStop: String { hasSuffix(".") ? String(dropLast()) : self }
}

extension ChangeReview {
    private static let mostReasons: Int = 3

    /// Why a pair is not safe, in sentences.
    var reasons: [String] {
        let grave = evaluation.findings.filter { $0.severity == .critical || $0.gap?.kind == .unknownVerdict }
        return FindingGroup.groups(of: grave).prefix(ChangeReview.mostReasons).map(\.headlineAndDetail)
    }
}
