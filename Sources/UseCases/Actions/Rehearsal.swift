import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import System
import Verdicts

/// Proves a guard with no CA and no alert. It reads the files afresh, and runs each hook as its client would.
struct Rehearsal {
    /// What the hook tells of one folder.
    struct Result: Codable {
        enum NewKey: String, Codable {
            case heldBack
            /// No release would refuse one.
            case accepted
            /// A release would refuse it, and the hook would install it all the same.
            case forced
        }

        let folder: String?
        let action: String
        let newKey: NewKey
    }

    private let plan: GuardPlan
    private let renewals: [String]
    private let context: ActionContext

    init(_ plan: GuardPlan, renewals: [String], context: ActionContext) {
        self.plan = plan
        self.renewals = renewals
        self.context = context
    }

    /// Returns what was shown, in sentences. Throws at the first thing that does not hold.
    func run() async throws -> [String] {
        let loaded = try LoadedConfig(context.options)
        var files = try HostFiles(loaded, renewals: renewals)
        var shown: [String] = []
        for item in plan.items.distinct(by: \.lineage.identity) {
            let endpoint = loaded.connected(
                loaded.fleet.listedEndpoints(of: item.endpoint.host).first { $0.name == item.endpoint.name }
                    ?? item.endpoint)
            guard
                let served = try files.pairs(of: endpoint).first(where: {
                    $0.lineage?.identity == item.lineage.identity
                }), let lineage = served.lineage
            else { throw Failure.system("the lineage \(item.lineage.name) can no longer be read") }
            try requireSound(lineage, served: served)
            let newKey = try await runHook(of: lineage, for: item, finder: files.survey.finder)
            let address = try await requireServed(item.pair.leaf, at: endpoint, by: served, loaded: loaded)
            shown += [
                "\(lineage.client) will keep the key of \(lineage.name).",
                "Its hook ran, and \(address) serves the installed pair.",
                newKey == .heldBack
                    ? "A key that the releases refuse was held back." : "No release would refuse a new key.",
            ]
        }
        return shown
    }

    private func requireSound(_ lineage: Lineage, served: ServedPair) throws(Failure) {
        if let failure = lineage.failure {
            throw .system("\(failure.place): \(failure.message) \(failure.fix.dropLast())")
        }
        guard case .kept = lineage.nextKey else {
            throw .system("\(lineage.client) may still make a new key. \(lineage.reason) \(lineage.fix.dropLast())")
        }
        if let reader = served.readers.first(where: { !$0.use.reads(oneOf: served.targets.map(\.chainPath)) }) {
            throw .system("\(reader.use.certificate.place) still reads the client's certificate")
        }
        if let bypass = lineage.bypasses.first {
            throw .system("\(bypass.place): \(bypass.message) \(bypass.fix.dropLast())")
        }
    }

    private func runHook(of lineage: Lineage, for item: GuardPlan.Item, finder: LineageFinder) async throws
        -> Result.NewKey
    {
        guard let hook = lineage.hook else {
            throw Failure.system(
                "\(lineage.client) would not run the hook for \(lineage.name); see whether a flag or a setting turns its hooks off"
            )
        }
        let work = try Files.makeUniqueFolder(
            in: context.options.environment["TMPDIR"] ?? "/tmp", prefix: "pinwatch-rehearsal.")
        defer { Files.remove(work) }
        var (arguments, variables) = try LineageActions(lineage, finder: finder).hookInput
        variables[LineageActions.rehearsalVariable] = work.joining("result.json")
        // The exit code also covers faults that the guard did not cause, so the hook's result file decides.
        var failure: Failure?
        do { try await context.run(hook, as: "the hook", variables: variables, arguments: arguments) } catch {
            failure = error
        }
        let results =
            (try? JSONDecoder().decode([Result].self, from: Data(try Files.read(work.joining("result.json")).bytes)))
            ?? []
        for target in item.targets {
            let own = results.first { $0.folder.flatMap(Files.resolved) == Files.resolved(target.path) }
            guard let own, own.action == HookDecision.Action.installed.rawValue,
                target.holds(item.pair, password: context.options.password)
            else {
                throw Failure.system(
                    "in the rehearsal, the pair was not installed to \(target.path)\(failure.map { ": \($0)" } ?? "")")
            }
            guard own.newKey != .forced else {
                throw Failure.system("\(hook) would install a key that the releases refuse; take --force out of it")
            }
        }
        return results.first?.newKey ?? .accepted
    }

    /// At this machine's own addresses if the servers' configs name any, since DNS may lead to another machine.
    private func requireServed(_ leaf: Certificate, at endpoint: Endpoint, by served: ServedPair, loaded: LoadedConfig)
        async throws -> String
    {
        var local = endpoint
        if local.connect.isEmpty { local.connect = served.servers.flatMap(\.addresses).distinct }
        var options = loaded.options
        options.environment["NO_PROXY"] = local.connect == endpoint.connect ? options.environment["NO_PROXY"] : "*"
        let observer = try Observer(try LoadedConfig(options))
        let deadline = steadySeconds() + Deployment.usualWait
        repeat {
            for place in [local, endpoint].distinct(by: \.connect) {
                let seen = await observer.observe([place], timeout: min(3, options.timeout))[0]
                if let address = seen.observations.first(where: { $0.chain?.leaf == leaf })?.address { return address }
            }
            await rest(seconds: Deployment.probePause)
        } while steadySeconds() < deadline
        throw Failure.system("after the reload, no address of \(endpoint.name.label) serves the installed pair")
    }
}
