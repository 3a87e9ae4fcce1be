import Checks
import Config
import Loading
import Model
import Renewals
import Servers
import Support
import Surveying
import System

/// What must change in the ACME clients' files and schedules, so that some hosts' renewals are guarded.
struct GuardPlan {
    /// One lineage, as one endpoint has it.
    struct Item {
        let endpoint: Endpoint
        let served: ServedPair
        let actions: LineageActions
        let pair: StoredPair
    }

    private(set) var items: [Item] = []
    /// One for each lineage, with the path of its hook's script.
    private(set) var guards: [(item: Item, script: String)] = []
    private(set) var changes: [FileState] = []
    /// The hosts that were left out, or that cannot be guarded as they are, each with why.
    private(set) var skipped: [String] = []
    private(set) var refusals: [String] = []
    /// What it does or leaves about reloads, in sentences.
    private(set) var notes: [String] = []

    private let configPath: String
    private let context: ActionContext

    /// With `isEveryHost`, those of which the machine has nothing are passed over.
    init(_ endpoints: [Endpoint], isEveryHost: Bool, renewals: [String], context: ActionContext) async throws {
        guard let path = context.loaded.configPath else {
            throw Failure.usage("guard needs a config; `pinwatch init` writes one")
        }
        configPath = Files.absolute(path)
        self.context = context
        var files = try HostFiles(context.loaded, renewals: renewals)
        for endpoint in endpoints {
            let pairs = try files.pairs(of: endpoint).filter { $0.lineage != nil }
            if pairs.isEmpty, !isEveryHost {
                throw Failure.usage("no ACME client on this machine renews \(endpoint.name.label); give --renewal")
            }
            for served in pairs {
                do { try await add(served, of: endpoint, files: &files) } catch {
                    guard isEveryHost else { throw error }
                    skipped.append("\(endpoint.name.label) is left out: \(error).")
                }
            }
        }
        guard !items.isEmpty || !refusals.isEmpty else {
            throw Failure.usage(
                skipped.first?.withoutFullStop
                    ?? "no ACME client on this machine renews a host that the config watches; give --renewal")
        }
        changes = try edits(on: files).states()
    }

    /// The install folders that are still empty.
    var fillings: [(target: InstallTarget, pair: StoredPair)] {
        items.flatMap { item in
            item.served.targets.filter { ![$0.chainPath, $0.keyPath].allSatisfy(Files.exists) }.map { ($0, item.pair) }
        }.distinct(by: \.target)
    }

    private mutating func add(_ served: ServedPair, of endpoint: Endpoint, files: inout HostFiles) async throws {
        guard let lineage = served.lineage else { return }
        let actions = try LineageActions(lineage, finder: files.survey.finder)
        let label = endpoint.name.label
        if let place = actions.container {
            let hook = ["pinwatch", "hook", label, "--config", configPath, "--renewal", Files.absolute(lineage.origin)]
            throw InputError(
                place,
                "\(lineage.client) seems to run in a container, where pinwatch's hook cannot. Renew there with key reuse on. Run `\(hook.map(\.shellWord).joined(separator: " "))` on this machine now, and after each renewal. Reload the server only after that, and not if it exits 2"
            )
        }
        guard let pair = actions.present, let chain = files.chain(pair.certificates) else {
            throw InputError(file: lineage.keyPath ?? lineage.origin, "cannot be read as a key")
        }
        let result = context.judge(chain, inPlaceOf: served.chain, at: endpoint, key: pair.key)
        var isSound = !result.decision.isHold
        if isSound, !result.decision.isSafe {
            // With no verdict, only the key that users get now is one to keep.
            let seen = await (try Observer(context.loaded)).observe([endpoint])[0].chains
            isSound = (seen.isEmpty ? [served.chain ?? chain] : seen).contains { $0.leaf.key == pair.leaf.key }
        }
        guard isSound else {
            let first = "Run `pinwatch rollback \(label) \(context.appFlags)` first."
            refusals +=
                ["The pair that \(lineage.client) has for \(label) must not be kept. \(first)"] + result.reasons
            return
        }
        items.append(Item(endpoint: endpoint, served: served, actions: actions, pair: pair))
    }

    private mutating func edits(on files: HostFiles) throws -> TextEdits {
        var edits = TextEdits()
        let script = HookScript(
            program: ThisProcess.program, config: configPath,
            environmentFile: context.machine.path("/etc/pinwatch/environment"))
        for same in items.grouped(by: \.actions.lineage.identity) {
            let actions = same[0].actions
            try actions.keepKey(kind: same[0].pair.leaf.key.kind, in: &edits)
            guards.append((same[0], try actions.addHook(script, in: &edits)))
            guard same.allSatisfy({ $0.endpoint.then == nil }) else { continue }
            let lines = try reloadLines(for: same[0], on: files)
            if !lines.isEmpty { try actions.addReload(lines, in: &edits) }
        }
        return edits
    }

    /// For the local servers that read the lineage, and that nothing reloads after a renewal.
    private mutating func reloadLines(for item: Item, on files: HostFiles) throws -> [String] {
        let (actions, name) = (item.actions, item.actions.lineage.name)
        let forgotten = try item.served.servers.filter { try !actions.deploymentMentions($0.names) }
        guard !forgotten.isEmpty else { return [] }
        let servers = listed(forgotten.map(\.server))
        guard actions.user.isRoot || actions.user == .current else {
            notes.append(
                "Nothing was found that reloads \(servers) after a renewal of \(name), and \(actions.user.name) may not."
            )
            return []
        }
        var lines: [String] = []
        let paths = actions.livePaths
        for copy in ServerCopy.all(of: item.served, besides: paths, on: files)
        where forgotten.contains(where: { $0.certificates.contains { $0.certificate == copy.use.certificate } }) {
            do throws(InputError) {
                lines += try copy.refresh(chain: paths[0], key: paths[1])
                notes.append("Nothing was found that renews \(copy.use.certificate.path), so the guard does.")
            } catch {
                notes.append(
                    "Nothing was found that renews \(copy.use.certificate.path), and the guard cannot: \(error).")
            }
        }
        notes.append("Nothing was found that reloads \(servers) after a renewal of \(name), so the guard does.")
        return lines.distinct + forgotten.map(\.reload)
    }
}
