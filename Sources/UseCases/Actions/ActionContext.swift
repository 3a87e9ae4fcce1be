import Config
import FoundationEssentials
import Loading
import Model
import PKI
import Rules
import Servers
import State
import Support
import System
import Verdicts

/// What the commands that change a server share: the releases, the lock and the record.
struct ActionContext: Sendable {
    /// Seconds for a server's test or its reload.
    private static let commandPatience: Double = 90

    let loaded: LoadedConfig
    let fleet: Fleet

    /// Needs no network but for remote pin sets.
    init(_ loaded: LoadedConfig) async throws(Failure) {
        guard !loaded.fleet.releases.isEmpty else {
            throw .usage("there is no app to judge by: give a config or --app")
        }
        self.loaded = loaded
        fleet = await loaded.fleetWithRemoteSets()
    }

    /// Where actions are recorded if nothing names a state file.
    static func usualStatePath(environment: [String: String]) -> String {
        ServerMachine(environment: environment).path("/var/lib/pinwatch/state.db")
    }

    var options: Options { loaded.options }
    var machine: ServerMachine { ServerMachine(environment: options.environment) }
    var statePath: String { loaded.state.path ?? ActionContext.usualStatePath(environment: options.environment) }
    /// Where actions save what they replace.
    var journalFolder: String { Files.absolute(statePath).folder.joining("actions") }
    /// The flags with which a suggested command judges by the same releases.
    var fleetFlags: String { fleet.settings.flags.map(\.shellWord).joined(separator: " ") }
    private var person: String { ThisProcess.operatorName(environment: options.environment) }

    func endpoint(_ host: TypedHost) -> Endpoint { loaded.endpoints(for: [host], in: fleet)[0] }

    func journal(_ action: String, for endpoints: [Endpoint]) throws(InputError) -> Journal {
        try Journal(action, hosts: endpoints.map(\.name.label), by: person, in: journalFolder)
    }

    /// Judges `chain` at every pinned host that it or `present` covers. Nothing is excused as an old fault.
    func judge(_ chain: Chain, inPlaceOf present: Chain?, at endpoint: Endpoint, key: KeyFile? = nil) -> Evaluation {
        var candidate = Candidate(chain, for: fleet.endpoints(serving: chain.leaf, beside: [endpoint]))
        candidate.namesInUse = present?.leaf.hostNames ?? []
        candidate.key = key
        let time = max(Date(), min(chain.leaf.notBefore, Date() + Certificate.clockSkew))
        let evidence = Evidence(candidates: [loaded.keySearcher.searched(candidate)])
        let result = evaluate(evidence, fleet: fleet, purpose: .gate, at: time)
        guard result.findings.contains(where: \.isLockoutByDevices), result.faultsOfKeyOrChain.isEmpty else {
            return result
        }
        // A device that refuses the chain never tries its pins.
        let anywhere = Fleet(releases: fleet.releases.map { $0.on([]) }, settings: fleet.settings)
        let byPins = evaluate(evidence, fleet: anywhere, purpose: .gate, at: time)
        return byPins.faultsOfKeyOrChain.contains { $0.code == .lockout } ? byPins : result
    }

    /// Throws unless the shell command exits 0.
    func run(_ command: String, as what: String, variables: [String: String] = [:], arguments: [String] = [])
        async throws(Failure)
    {
        let environment = options.environment.merging(variables) { $1 }
        let line = ([command] + arguments.map(\.shellWord)).joined(separator: " ")
        let failure = await offPool {
            Child.run(["/bin/sh", "-c", line], environment: environment, timeout: ActionContext.commandPatience)
        }
        if let failure { throw .system("\(what) \(failure)") }
    }

    /// Runs `body`. If that fails, the files are put back, and the servers reload them.
    func changing(_ journal: Journal, of endpoints: [Endpoint], _ body: () async throws -> ActionReport) async throws
        -> ActionReport
    {
        do {
            var report = try await body()
            if journal.hasChangedFiles { report.steps += record(report, of: endpoints) }
            return report
        } catch {
            guard journal.hasChangedFiles || !journal.record.madeFolders.isEmpty else { throw error }
            var message = "\(error). The files are as they were"
            do throws(InputError) { try journal.undo() } catch let cause {
                throw Failure.system("\(error). Not all files could be put back, so run the command again: \(cause)")
            }
            for reload in journal.record.reloads {
                do { try await run(reload, as: "the reload on them") } catch { message += ", but \(error)" }
            }
            _ = record(
                ActionReport(journal.record.action).ending(as: .refused, "It failed, and was undone."), of: endpoints)
            throw Failure.system(message)
        }
    }

    /// Adds the report to the history. Returns a sentence if that could not be done.
    func record(_ report: ActionReport, of endpoints: [Endpoint]) -> [String] {
        let entries = endpoints.map { endpoint in
            var entry = HistoryEntry(
                time: Date(), kind: .action, code: report.action.replacing(" ", with: "-"), host: endpoint.host.name,
                port: endpoint.name.port, message: "\(report.summary) By \(person) on \(ThisProcess.machineName).")
            entry.person = "\(person) on \(ThisProcess.machineName)"
            entry.severity = report.result.exitCode == 0 ? .info : .warning
            return entry
        }
        var gaps: [Gap] = []
        StateAccess(path: statePath, isDryRun: false).withStateFile(gaps: &gaps) { state throws(InputError) in
            try state.record(entries)
            for key in report.keys { try state.record([], key: key) }
        }
        return gaps.compactMap(\.error).map { "It is not in the history: \($0)." }
    }
}

extension Evaluation {
    /// What holds a candidate back, other than devices that no key would satisfy.
    var faultsOfKeyOrChain: [Finding] {
        guard case .hold(let faults) = decision else { return [] }
        return faults.filter { $0.port != nil || $0.release == nil }.filter { !$0.isLockoutByDevices }
    }

    /// Why a candidate is not safe, in sentences.
    var objections: [String] {
        FindingGroup.groups(of: findings.filter { $0.severity == .critical || $0.gap?.kind == .unknownVerdict }).prefix(
            3
        ).map {
            ([$0.headline] + $0.details.prefix(1)).joined(separator: " ")
        }
    }
}
