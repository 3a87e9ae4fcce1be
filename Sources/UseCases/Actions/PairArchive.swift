import FoundationEssentials
import Loading
import Model
import PKI
import Rules
import Servers
import Support
import System
import Verdicts

/// The pairs of one endpoint that are still on this machine: in its install folders, in its clients' archives, in its
/// servers' own files, and among those that earlier actions have replaced.
struct PairArchive {
    private let endpoint: Endpoint
    private let context: ActionContext
    /// Valid now, and the newest first.
    private var chains: [Chain] = []
    private var keys: [KeyFile] = []

    init(of served: [ServedPair], at endpoint: Endpoint, files: inout HostFiles, context: ActionContext) {
        self.endpoint = endpoint
        self.context = context
        let onDisk = files.files(of: endpoint, pairs: served)
        let kept = Journal.folders(in: context.journalFolder).flatMap {
            Files.names(in: $0).filter { $0.hasSuffix(".pem") }.map($0.joining)
        }
        let paths = served.flatMap(\.readers).flatMap { [$0.use.certificate.path, $0.use.keyPath] } + kept
        let more = paths.distinct.compactMap { try? KeyMaterial(try Files.read($0)) }
        keys = (onDisk.archivedKeys + more.map(\.keyFile) + endpoint.spareKeys).filter(\.isPrivate)
        let lineages = served.compactMap(\.lineage).flatMap {
            [$0.certificates] + $0.earlier.reversed().map(\.certificates)
        }
        let all = (lineages + onDisk.archivedChains + more.map(\.leafFirst)).distinct.filter { certificates in
            certificates.first.map {
                $0.isCurrent(at: Date() + Certificate.clockSkew)
                    && served.contains { [leaf = $0] in $0.chain?.leaf.sharesName(with: leaf) != false }
            } == true
        }
        chains = all.compactMap { files.chain($0) }.sorted { $0.leaf.notBefore > $1.leaf.notBefore }
    }

    /// The newest that is safe. Failing that, the newest that no release is known to refuse for its key or its CA.
    func best(for pair: ServedPair, beside all: [ServedPair]) throws -> (
        pair: PairBytes, source: String, doubts: [String]
    )? {
        let taken = Set(all.compactMap(\.family)).subtracting([pair.family].compactMap(\.self))
        let judged = chains.lazy.filter { chain in
            !taken.contains(chain.leaf.key.kind.family) && PairArchive.names(of: pair, lackedBy: chain.leaf).isEmpty
                && !context.fleet.hasLeaked(chain.leaf.pin)
        }
        .compactMap { chain in keys.first { $0.key == chain.leaf.key }.map { (chain: chain, key: $0) } }
        .map { (chain: $0.chain, key: $0.key, result: context.judge($0.chain, inPlaceOf: pair.chain, at: endpoint)) }
        let usable = Array(judged.filter(\.result.faultsOfKeyOrChain.isEmpty))
        // Where the pins do not tell, the pair in service may be the one at fault.
        guard
            let found = usable.first(where: { $0.result.decision?.isSafe == true }) ?? usable.first(where: {
                !$0.result.isUndecided
            }) ?? usable.first(where: { $0.chain.leaf.key != pair.chain?.leaf.key }) ?? usable.first
        else { return nil }
        let key = try PrivateKey(try Files.read(found.key.path), password: context.options.password)
        return (
            PairBytes(found.chain.served, key: key.pem), found.key.path,
            found.result.decision?.isSafe == true ? [] : found.result.objections
        )
    }

    /// Other hosts would break with a certificate that lacks their names, and the client would never order them again.
    private static func names(of pair: ServedPair, lackedBy leaf: Certificate) -> [String] {
        ((pair.chain?.leaf.hostNames ?? []) + (pair.lineage?.hostNames ?? [])).distinct.filter { name in
            !leaf.hostNames.contains(name) && Host(canonical: name).map(leaf.covers) != true
        }
    }

    /// The keys on file for which a new certificate would do.
    func waysOut(for pair: ServedPair) -> [String] {
        guard let present = pair.chain else { return [] }
        let sound = (endpoint.spareKeys + keys).distinct(by: \.key).filter { file in
            let chain = HypotheticalChain(present, leaf: .key(file.key)).chain(at: Date())
            return context.judge(chain, inPlaceOf: present, at: endpoint).faultsOfKeyOrChain.isEmpty
        }
        let flags = context.fleetFlags
        let ways = sound.prefix(3).map { file in
            "The key \(file.key.pin) would be accepted, with a new certificate: `pinwatch rotate switch \(endpoint.name.label) --key \(file.isPrivate ? file.path.shellWord : "PRIVATE-KEY.pem") \(flags)`."
                + (file.isPrivate ? "" : " Its public half is in \(file.path).")
        }
        let pins = context.fleet.releases.flatMap { $0.pins(for: endpoint.host, at: Date()) }.map(\.pin.base64).distinct
        let lost = chains.filter { $0.leaf.key.kind.family == pair.family }.flatMap {
            PairArchive.names(of: pair, lackedBy: $0.leaf)
        }.distinct
        return context.judge(present, inPlaceOf: nil, at: endpoint).objections
            + (lost.isEmpty ? [] : ["An earlier certificate lacks \(listed(lost)), which would then break."])
            + (ways.isEmpty
                ? ["No key on file would be accepted either. The releases pin \(listed(pins, limit: 6))."] : ways)
    }
}
