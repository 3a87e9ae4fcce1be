import Checks
import FoundationEssentials
import Model
import PKI
import Renewals
import Servers
import Support
import Surveying
import System
import Verdicts

/// The pairs of one endpoint that are still on this machine: in its install folders, among its clients' files, in its
/// servers' own files, and among those that earlier actions have replaced.
struct PairArchive {
    /// A pair that no release is known to refuse for its key or its CA.
    struct Choice {
        let chain: Chain
        let key: KeyFile
        /// Set if the lineage that is to get it has had it.
        let stored: StoredPair?
        let result: ChangeReview
        /// The names of the present certificate that it lacks. Nobody is known to pin them.
        let lacks: [String]

        var leaf: Certificate { chain.leaf }

        func bytes(password: String?) throws(InputError) -> PairBytes {
            try StoredPair(chain.served, key: key).bytes(password: password)
        }
    }

    private let endpoint: Endpoint
    private let context: ActionContext
    private let served: [ServedPair]
    private let clients: [(actions: LineageActions, pairs: [StoredPair])]
    /// Valid now, and the newest first.
    private var chains: [Chain] = []
    private var keys: [KeyFile] = []
    private var revocations: RevocationLists.Result = RevocationLists.Result()

    init(
        of served: [ServedPair], at endpoint: Endpoint, files: inout HostFiles, lists: RevocationLists,
        context: ActionContext
    ) {
        self.endpoint = endpoint
        self.context = context
        self.served = served
        clients = files.lineages(of: endpoint).compactMap {
            LineageActions(ifChangeable: $0, finder: files.survey.finder)
        }
        .map { ($0, $0.pairs(evenIfDeleted: true)) }
        let stored = clients.flatMap(\.pairs)
        let onDisk = files.files(of: endpoint, pairs: served)
        let kept = context.journalFolders.flatMap(Journal.folders).flatMap {
            Files.namesIfListable(in: $0).filter { $0.hasSuffix(".pem") }.map($0.joining)
        }
        let paths = served.flatMap(\.readers).flatMap { [$0.use.certificate.path, $0.use.keyPath] } + kept
        let more = paths.distinct.compactMap { KeyMaterial.ifUsable(at: $0) }
        keys = (onDisk.archivedKeys + stored.map(\.key) + more.map(\.keyFile) + endpoint.spareKeys).filter(\.isPrivate)
        let lineages = clients.map(\.actions.lineage)
        let versions = lineages.flatMap { [$0.certificates] + $0.earlier.reversed().map(\.certificates) }
        let all = versions + stored.map(\.certificates) + onDisk.archivedChains + more.map(\.leafFirst)
        chains = all.distinct.filter { certificates in
            guard let leaf = certificates.first, leaf.isCurrent(at: Date() + Certificate.clockSkew) else {
                return false
            }
            return served.contains { $0.chain?.leaf.sharesName(with: leaf) != false }
                && !lineages.contains { $0.revoked.contains(leaf) }
        }.compactMap { files.chain($0) }.sorted { $0.leaf.notBefore > $1.leaf.notBefore }
        revocations = lists.look(up: chains)
    }

    /// What the CAs' lists have had to do with `choice`, in sentences.
    func remarks(on choice: Choice?) -> [String] {
        let passedOver = chains.map(\.leaf).distinct.filter {
            !revocations.allows($0) && $0.notBefore >= choice?.leaf.notBefore ?? .distantPast
        }
        return passedOver.map {
            "It passed over the certificate of \($0.notBefore.day), \(revocations.revoked[$0] == nil ? "whose key has leaked" : "which is revoked")."
        }
            + [choice.flatMap { revocations.failures[$0.leaf] }].compactMap(\.self).map {
                "Whether the pair is revoked is not known: \($0)."
            }
    }

    /// The newest that is safe, and if that can be, has all the names and was never held back. Where the pins do not tell, one that has been served.
    func best(for pair: ServedPair) async throws -> Choice? {
        let all = choices(for: pair)
        if let known = all.first(where: { $0.result.decision.isSafe })
            ?? all.first(where: { $0.result.decision.goesAhead })
        {
            return known
        }
        guard !all.isEmpty else { return nil }
        return try await KeyEvidence(of: pair, stored: client(of: pair)?.pairs ?? [], at: endpoint, context: context)
            .choose(among: all)
    }

    private func client(of pair: ServedPair) -> (actions: LineageActions, pairs: [StoredPair])? {
        clients.first { $0.actions.lineage.identity == pair.lineage?.identity }
    }

    private func choices(for pair: ServedPair) -> [Choice] {
        let taken = Set(served.compactMap(\.family)).subtracting([pair.family].compactMap(\.self))
        let names = ((pair.chain?.leaf.hostNames ?? []) + (pair.lineage?.hostNames ?? [])).distinct
        let all = chains.compactMap { chain -> Choice? in
            let leaf = chain.leaf
            guard !taken.contains(leaf.key.kind.family), !context.catalog.hasLeaked(leaf.pin), revocations.allows(leaf),
                let key = keys.first(where: { $0.key == leaf.key })
            else { return nil }
            let result = context.judge(chain, inPlaceOf: pair.chain, at: endpoint, among: chains)
            guard !result.decision.isHold else { return nil }
            let stored = client(of: pair)?.pairs.first { $0.isWhole && $0.leaf == leaf }
            return Choice(
                chain: chain, key: stored?.key ?? key, stored: stored, result: result, lacks: leaf.missing(names))
        }
        func rank(_ choice: Choice) -> Int { (choice.lacks.isEmpty ? 0 : 2) + (choice.stored?.status == .held ? 1 : 0) }
        return all.sorted { rank($0) < rank($1) }
    }

    /// Whether the client's present pair is not known to be safe.
    func isRefused(_ pair: ServedPair) -> Bool {
        chains.first { $0.leaf == pair.lineage?.leaf }.map {
            !context.judge($0, inPlaceOf: nil, at: endpoint).decision.isSafe
        } ?? true
    }

    /// What is amiss with it all the same, in sentences.
    func doubts(about choice: Choice, for pair: ServedPair) -> [String] {
        let doubts = choice.result.decision.isSafe ? [] : choice.result.reasons
        guard !choice.lacks.isEmpty else { return doubts }
        let names = (choice.leaf.hostNames + choice.lacks).distinct
        let command = client(of: pair)?.actions.advisedCommand(ordering: names, kind: choice.leaf.key.kind)
        let order = command.map { "run `\($0)`" } ?? "force a renewal with all the names, and with key reuse on"
        return doubts + ["It lacks \(listed(choice.lacks)), where clients are now refused. To mend that, \(order)."]
    }

    /// The keys on file for which a new certificate would do.
    func waysOut(for pair: ServedPair) -> [String] {
        guard let present = pair.chain else { return [] }
        let objections = context.judge(present, inPlaceOf: nil, at: endpoint).reasons
        guard choices(for: pair).isEmpty else {
            return objections + [
                "Nothing shows which earlier key the users accept. Name it with --pin \(endpoint.host)=PIN.",
                "The keys on file are \(listed(choices(for: pair).map(\.leaf.pin.base64).distinct, limit: 6)).",
            ]
        }
        let sound = (endpoint.spareKeys + keys).distinct(by: \.key).filter { file in
            let chain = HypotheticalChain(present, leaf: .key(file.key)).chain(at: Date())
            return !revocations.hasLeaked(file.key.pin)
                && context.judge(chain, inPlaceOf: present, at: endpoint).decision.goesAhead
        }
        let flags = context.appFlags
        let ways = sound.prefix(3).map { file in
            "The key \(file.key.pin) would be accepted, with a new certificate: `pinwatch rotate switch \(endpoint.name.label) --key \(file.isPrivate ? file.path.shellWord : "PRIVATE-KEY.pem") \(flags)`."
                + (file.isPrivate ? "" : " Its public half is in \(file.path).")
        }
        let pins = context.catalog.releases.flatMap { $0.pins(for: endpoint.host, at: Date()) }.map(\.pin.base64)
            .distinct
        let lost = chains.flatMap {
            $0.leaf.missing(context.catalog.pinnedHosts(named: present.leaf.hostNames).map(\.name))
        }
        return objections
            + (lost.isEmpty ? [] : ["An earlier certificate lacks \(listed(lost.distinct)), which apps pin too."])
            + (ways.isEmpty
                ? ["No key on file would be accepted either. The releases pin \(listed(pins, limit: 6))."] : ways)
    }
}
