import Config
import Loading
import Model
import PKI
import Renewals
import Rules
import Servers
import Support
import System
import Verdicts

/// What must change so that some hosts' renewals are guarded.
struct GuardPlan {
    /// One lineage, with the pair that it has.
    struct Item {
        let endpoint: Endpoint
        let served: ServedPair
        let lineage: Lineage
        let pair: PairBytes
        var targets: [InstallTarget]
    }

    private(set) var items: [Item] = []
    /// In an order that leaves a working server after each.
    private(set) var changes: [FileState] = []
    /// The hosts that were left out, or that cannot be guarded as they are, each with why.
    private(set) var skipped: [String] = []
    private(set) var refusals: [String] = []
    private(set) var isConfigRewritten: Bool = false
    let configPath: String

    private let context: ActionContext

    /// With `isEveryHost`, those of which the machine has nothing are passed over.
    init(_ endpoints: [Endpoint], isEveryHost: Bool, renewals: [String], context: ActionContext) throws {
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
                do { try add(served, of: endpoint, isAlone: pairs.count == 1, files: &files) } catch {
                    guard isEveryHost else { throw error }
                    skipped.append("\(endpoint.name.label) is left out: \(error).")
                }
            }
        }
        guard !items.isEmpty || !refusals.isEmpty else {
            throw Failure.usage(
                skipped.first ?? "no ACME client on this machine renews a host that the config watches; give --renewal")
        }
        changes = try edits(finder: files.survey.finder).states()
    }

    /// The folders that are still empty, each with its pair and a file whose readers may read the key.
    var fillings: [(target: InstallTarget, pair: PairBytes, model: String?)] {
        items.flatMap { item in
            item.targets.filter { ![$0.chainPath, $0.keyPath].allSatisfy(Files.exists) }.map { target in
                (
                    target, item.pair,
                    item.served.readers.first { $0.use.format == target.format }?.use.keyPath ?? item.lineage.keyPath
                )
            }
        }.distinct(by: \.target)
    }

    var reloads: [String] { items.map(then).distinct }

    private func then(of item: Item) -> String {
        item.endpoint.then
            ?? items.filter { $0.endpoint.name == item.endpoint.name }.flatMap(\.served.servers).compactMap(
                \.testAndReload
            )
            .distinct.joined(separator: " && ")
    }

    private mutating func add(_ served: ServedPair, of endpoint: Endpoint, isAlone: Bool, files: inout HostFiles) throws
    {
        guard let lineage = served.lineage, let chain = files.chain(lineage.certificates) else { return }
        let actions = try LineageActions(lineage, finder: files.survey.finder)
        guard !served.readers.isEmpty || (!served.targets.isEmpty && endpoint.then != nil) else {
            throw InputError(
                file: lineage.origin,
                "no line of nginx, Apache or HAProxy serves its certificate; for another server, set the endpoint's `install_to` and `then`"
            )
        }
        if endpoint.then == nil, let server = served.servers.first(where: { $0.reload == nil }) {
            throw InputError(
                file: configPath,
                "\(server.server)'s process was not found; set the endpoint's `then` to the command that reloads it")
        }
        let file = try Files.read(lineage.keyPath ?? "")
        let key = try PrivateKey(file)
        let result = context.judge(
            chain, inPlaceOf: served.chain, at: endpoint,
            key: KeyFile(path: file.name, key: key.publicKey, isPrivate: true))
        guard result.faultsOfKeyOrChain.isEmpty,
            result.decision?.isSafe == true || served.chain?.leaf.key == chain.leaf.key
        else {
            refusals +=
                [
                    "The pair that \(lineage.client) has for \(endpoint.name.label) must not be kept. Run `pinwatch rollback \(endpoint.name.label)` first."
                ] + result.objections
            return
        }
        // As the hook will read it, so that the hook finds it in place.
        let input = actions.hookInput
        guard let call = try HookCall.detect(event: input.arguments, environment: input.variables) else { return }
        let pair = try RenewedPair(call, builder: try context.loaded.chainBuilder()).bytes
        var item = Item(endpoint: endpoint, served: served, lineage: lineage, pair: pair, targets: served.targets)
        item.targets += items.filter { $0.lineage.identity == lineage.identity }.flatMap(\.targets).filter {
            !item.targets.contains($0)
        }
        for use in served.readers.map(\.use) where GuardPlan.target(for: use, among: item.targets) == nil {
            item.targets.append(try newTarget(for: use, of: item, isAlone: isAlone))
        }
        items.append(item)
    }

    private static func target(for use: CertificateUse, among targets: [InstallTarget]) -> InstallTarget? {
        targets.first { use.reads(oneOf: [$0.chainPath]) }
            ?? targets.first { $0.format == use.format && !$0.isFile && !use.isInFolder }
    }

    private func newTarget(for use: CertificateUse, of item: Item, isAlone: Bool) throws -> InstallTarget {
        let type: Endpoint.KeyType =
            item.pair.leaf.key.kind.family == Endpoint.KeyType.rsa.usualKind.family ? .rsa : .ecdsa
        guard use.key != nil || (try? PrivateKey(try Files.read(use.keyPath))) != nil else {
            throw InputError(
                use.certificate.place, "the key of this certificate is not named in the same block; move it there")
        }
        guard !use.isInFolder else {
            throw InputError(
                use.certificate.place,
                "this names a folder of certificates; name \(use.certificate.path) in a `crt` of its own, and move it out of that folder"
            )
        }
        let parts = [
            item.lineage.name.replacing("*", with: "_"), isAlone ? nil : type.rawValue,
            use.format == .pair ? nil : use.format.rawValue,
        ]
        var target = InstallTarget(
            context.machine.path("/etc/pinwatch/tls/") + parts.compactMap(\.self).joined(separator: "-"),
            format: use.format)
        target.keyType = isAlone ? nil : type
        return target
    }

    /// The config comes first, so that the hook finds its folders, and the servers last, once those are kept up to date.
    private mutating func edits(finder: LineageFinder) throws -> TextEdits {
        var edits = TextEdits()
        try edits.edit(configPath) { lines in
            var editor = ConfigEditor(lines: lines, file: configPath)
            for item in items { try configure(item, in: &editor) }
            if context.loaded.config.state == nil, !items.isEmpty {
                try editor.set("state", to: Files.absolute(context.statePath).json)
            }
            lines = editor.lines
            isConfigRewritten = editor.isRewritten
        }
        let lineages = items.distinct(by: \.lineage.identity)
        let words = [
            ThisProcess.program, "hook", "--config", configPath, "--environment-file",
            context.machine.path("/etc/pinwatch/environment"),
        ]
        for item in lineages {
            let actions = try LineageActions(item.lineage, finder: finder)
            try actions.keepKey(kind: item.pair.leaf.key.kind, in: &edits)
            try actions.addHook(words.map(\.shellWord).joined(separator: " "), in: &edits)
        }
        for item in lineages {
            for use in item.served.readers.map(\.use) {
                guard let target = GuardPlan.target(for: use, among: item.targets),
                    !use.reads(oneOf: [target.chainPath])
                else { continue }
                try use.point(at: target, in: &edits)
            }
        }
        return edits
    }

    private func configure(_ item: Item, in editor: inout ConfigEditor) throws(InputError) {
        let endpoint = item.endpoint
        func add(_ values: [JSON], to key: String, in editor: inout ConfigEditor) throws(InputError) {
            let present =
                try editor.value(key, of: endpoint.name).map { value -> [JSON] in
                    if case .array(let items) = value { items } else { [value] }
                }
                ?? []
            let all = (present.filter { $0.compact != "manual".json.compact } + values).distinct(by: \.compact)
            if !values.isEmpty { try editor.set(key, to: all.count == 1 ? all[0] : all.json, of: endpoint.name) }
        }
        let origin = Files.resolved(item.lineage.origin) ?? item.lineage.origin
        let isListed = endpoint.renewals.compactMap(Files.resolved).contains {
            origin == $0 || origin.hasPrefix($0 + "/")
        }
        try add(isListed ? [] : [origin.json], to: "renewal", in: &editor)
        let new = item.targets.filter { !endpoint.installTargets.contains($0) }.map { target in
            let settings = [
                "format": target.format == .pair ? nil : target.format.rawValue, "key_type": target.keyType?.rawValue,
            ].compactMapValues { $0?.json }
            return settings.isEmpty ? target.path.json : JSON.object(settings).adding(["path": target.path])
        }
        try add(new, to: "install_to", in: &editor)
        if endpoint.then == nil { try editor.set("then", to: then(of: item).json, of: endpoint.name) }
    }
}
