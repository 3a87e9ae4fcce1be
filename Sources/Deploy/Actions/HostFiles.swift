import Loading
import Model
import Renewals
import Servers
import Support
import Surveying
import System

/// One certificate that this machine serves for a host, with every file that holds it.
struct ServedPair {
    struct Reader {
        let server: ServerConfig
        let use: CertificateUse
    }

    /// Nil if no ACME client renews it here.
    let lineage: Lineage?
    var targets: [InstallTarget] = []
    var readers: [Reader] = []
    /// What the server reads, or else what the client has.
    var chain: Chain?
    /// Those that read it, and those that may by way of a variable.
    var servers: [ServerConfig] = []

    var family: String? { chain?.leaf.key.kind.family }
}

/// Finds a host's lineages, its install folders and the servers' lines that serve them.
struct HostFiles {
    private(set) var survey: DiskSurvey
    let servers: [ServerConfig]
    /// The servers whose configs cannot be read. They may be leftovers, so they stop nothing.
    let serverErrors: [InputError]
    /// Every certificate that a server names, with what is in its file.
    private var readers: [(reader: ServedPair.Reader, chain: Chain?)] = []
    /// The lineages at the paths from the command line, or else in the usual places.
    private let found: LineageFinder.Found
    private let isNamed: Bool

    /// `renewals` are paths from the command line.
    init(_ loaded: LoadedConfig, renewals: [String]) throws(InputError) {
        survey = try DiskSurvey(loaded, schedules: renewals)
        (servers, serverErrors) = ServerMachine(environment: loaded.options.environment).servers()
        found = renewals.isEmpty ? survey.finder.usual() : survey.finder.lineages(at: renewals)
        isNamed = !renewals.isEmpty
        if isNamed, let error = found.errors.first { throw error }
        for server in servers {
            for use in server.certificates where !use.isVariable {
                readers.append(
                    (ServedPair.Reader(server: server, use: use), survey.chainIfUsable(at: use.certificate.path)))
            }
        }
    }

    /// Those that have had a certificate for the host, whether or not anything reads them.
    mutating func lineages(of endpoint: Endpoint) -> [Lineage] {
        (survey.lineages(of: endpoint).lineages + found.lineages.filter { $0.covers(endpoint.host) })
            .distinct(by: \.identity).filter { $0.leaf != nil }
    }

    /// The real paths of the files that other certificates than `served` and `leaf` rest on.
    func files(besides served: ServedPair, and leaf: Certificate? = nil) -> Set<String> {
        let readPaths = Set(served.readers.map(\.use.certificate))
        let uses = readers.map(\.reader.use).filter { !readPaths.contains($0.certificate) }
        let others = found.lineages.filter { $0.identity != served.lineage?.identity && $0.leaf != leaf }.flatMap {
            LineageActions(ifChangeable: $0, finder: survey.finder)?.livePaths ?? []
        }
        return Set((uses.flatMap(\.paths) + others).compactMap(Files.resolved))
    }

    /// Empty if the machine has nothing of the host. A lineage that nothing reads is left out, unless all are like that.
    mutating func pairs(of endpoint: Endpoint) throws(InputError) -> [ServedPair] {
        let listed = survey.lineages(of: endpoint)
        if listed.lineages.isEmpty, !isNamed, let error = (listed.gaps.compactMap(\.error) + found.errors).first,
            endpoint.installTargets.isEmpty
        {
            throw error
        }
        let lineages = lineages(of: endpoint)
        var pairs = lineages.map { ServedPair(lineage: $0) }
        func owner(of leaf: Certificate) -> Int? {
            lineages.indices.first { lineages[$0].claims(leaf) && lineages[$0].mayHaveIssued(leaf, among: lineages) }
        }
        for target in DiskSurvey.targets(of: endpoint, lineages: lineages) {
            let installed = survey.lastChain(in: target)
            let ofSameType = pairs.indices.first {
                pairs[$0].family == installed?.leaf.key.kind.family && installed != nil
            }
            let index =
                installed.flatMap { owner(of: $0.leaf) } ?? ofSameType ?? lineages.firstIndex {
                    $0.leaf.map(target.takes) == true && $0.hostNames.contains(endpoint.host.name)
                }
                ?? lineages.firstIndex { $0.leaf.map(target.takes) == true }
            if index == nil { pairs.append(ServedPair(lineage: nil)) }
            let position = index ?? pairs.count - 1
            pairs[position].targets.append(target)
            pairs[position].chain = pairs[position].chain ?? installed
        }
        for case (let reader, let chain?) in readers {
            let installed = pairs.firstIndex {
                !$0.targets.isEmpty && reader.use.reads(oneOf: $0.targets.map(\.chainPath))
            }
            guard let index = installed ?? owner(of: chain.leaf) else { continue }
            pairs[index].readers.append(reader)
            if pairs[index].chain == nil, chain.served.count > 1 || chain.leaf != pairs[index].lineage?.leaf {
                pairs[index].chain = chain
            }
        }
        let mayRead = servers.filter { $0.certificates.contains(where: \.isVariable) }
        for index in pairs.indices {
            pairs[index].servers = (pairs[index].readers.map(\.server) + mayRead).distinct(by: \.server)
            pairs[index].chain = pairs[index].chain ?? pairs[index].lineage.flatMap { survey.chain($0.certificates) }
        }
        let used = pairs.filter { !$0.targets.isEmpty || !$0.readers.isEmpty }
        guard used.isEmpty else { return used.closest(to: endpoint.host) }
        return pairs.closest(to: endpoint.host).filter { pair in
            listed.lineages.isEmpty || listed.lineages.contains { $0.identity == pair.lineage?.identity }
        }
    }

    mutating func chain(_ certificates: [Certificate]) -> Chain? { survey.chain(certificates) }

    mutating func files(of endpoint: Endpoint, pairs: [ServedPair]) -> EndpointFiles {
        survey.files(of: endpoint, lineages: pairs.compactMap(\.lineage))
    }
}

extension [ServedPair] {
    /// Beside a certificate that names the host, a wildcard of the same type is another site's.
    fileprivate func closest(to host: Host) -> [ServedPair] {
        func namesIt(_ pair: ServedPair) -> Bool { pair.chain?.leaf.hostNames.contains(host.name) == true }
        return filter { pair in
            namesIt(pair) || !pair.targets.isEmpty || !contains { namesIt($0) && $0.family == pair.family }
        }
    }
}
