import Checks
import Loading
import Model
import Support
import Surveying
import System
import Verdicts

/// Judges a candidate before it is deployed.
package struct Gate {
    private let loaded: LoadedConfig

    package init(_ loaded: LoadedConfig) { self.loaded = loaded }

    /// Judges whatever `file` holds. Of several candidates in a provider's JSON, the review is that of the worst.
    package func run(on file: InputFile, key: InputFile?, hosts: [TypedHost], replacing old: ChainFile?, fetches: Bool)
        async throws -> ChangeReview
    {
        let password = loaded.options.password
        let json = try ProviderJSON(file)
        if let request = try RequestFile(json?.candidates[0] ?? file) {
            try key.map { try request.require(key: $0, password: password) }
            return try await run(request, hosts: hosts, replacing: old, fetches: fetches)
        }
        guard let json else {
            return try await run(
                try ChainFile(file, key: key, password: password), hosts: hosts, replacing: old, fetches: fetches)
        }
        let all = try json.candidates.map { try ChainFile(provided: $0, key: key, password: password) }
        let wanted = all.filter { own in
            hosts.isEmpty
                ? !Gate.endpoints(of: own.leaf, in: loaded.catalog).isEmpty
                : hosts.contains { own.leaf.covers($0.host) }
        }
        var reviews: [ChangeReview] = []
        for candidate in wanted.isEmpty ? [all[0]] : wanted {
            if json.isLeafAlone, candidate.leaf.isCurrent(at: loaded.options.time),
                try candidate.chain(from: try loaded.chainBuilder()).paths.isEmpty
            {
                let request = RequestFile(
                    name: file.name, request: CertificateRequest(key: candidate.leaf.key, names: candidate.leaf.names))
                reviews.append(try await run(request, hosts: hosts, replacing: old, fetches: fetches))
            } else {
                reviews.append(try await run(candidate, hosts: hosts, replacing: old, fetches: fetches))
            }
        }
        return reviews.first(where: \.decision.isHold) ?? reviews.first { !$0.decision.isSafe } ?? reviews[0]
    }

    /// For `hosts`, or for every pinned host that it covers. It is offline unless it `fetches` the remote pin sets.
    package func run(_ file: ChainFile, hosts: [TypedHost], replacing old: ChainFile?, fetches: Bool) async throws
        -> ChangeReview
    {
        let catalog = await loaded.catalogWithRemoteSets(fetches: fetches)
        let builder = try loaded.chainBuilder()
        let named =
            hosts.isEmpty ? Gate.endpoints(of: file.leaf, in: catalog) : loaded.endpoints(for: hosts, in: catalog)
        let serving = named.isEmpty ? catalog.endpoints(serving: file.leaf) : named
        var candidate = loaded.keySearcher.searched(
            Candidate(try file.chain(from: builder), for: serving, replacing: try old?.chain(from: builder)),
            beside: try files(of: serving))
        // A host that no file names is judged only if a package holds one of its keys.
        if named.isEmpty, candidate.files.keyHits.isEmpty, candidate.files.gaps.isEmpty {
            candidate = Candidate(candidate.chain, for: [], replacing: candidate.replaced)
        }
        let endpoints = candidate.endpoints
        candidate.key = file.key
        candidate.loadErrors = file.loadErrors
        var result = review(.chain(candidate), catalog: catalog, at: loaded.options.time)
        let evaluation = result.evaluation
        guard
            !endpoints.isEmpty || !evaluation.errors.isEmpty
                || evaluation.candidates[0].findings.contains(where: { $0.severity == .critical })
        else {
            throw Gate.unpinned(file.name, names: file.leaf.hostNames)
        }
        let code = result.decision.isSafe ? "passed" : result.decision.isHold ? "refused" : "unknown"
        result.evaluation = evaluation.amended(
            gaps: DecisionRecord(.gate, codes: [code], evaluation: evaluation).store(in: loaded.state))
        return result
    }

    /// Judges the key of a certificate request, for `hosts` or for every pinned host that it names.
    package func run(_ request: RequestFile, hosts: [TypedHost], replacing old: ChainFile?, fetches: Bool) async throws
        -> ChangeReview
    {
        let catalog = await loaded.catalogWithRemoteSets(fetches: fetches)
        let names = request.request.hostNames
        let endpoints =
            hosts.isEmpty ? catalog.endpoints(mayBePinnedAmong: names) : loaded.endpoints(for: hosts, in: catalog)
        guard !endpoints.isEmpty else { throw Gate.unpinned(request.name, names: names) }
        if let stray = endpoints.first(where: {
            !names.isEmpty && !names.contains(where: $0.host.matches(certificateName:))
        }) {
            throw InputError(file: request.name, "is for \(listed(names)), and not for \(stray.host)")
        }
        let wanted = RequestedKey(
            request.request,
            for: (endpoints + catalog.pinnedEndpoints(named: old?.leaf.hostNames ?? [])).distinct(by: \.name),
            replacing: try old?.chain(from: try loaded.chainBuilder()))
        let searched = loaded.keySearcher.searched(wanted, beside: try files(of: wanted.endpoints))
        return review(.key(searched), catalog: catalog, at: loaded.options.time)
    }

    private static func unpinned(_ file: String, names: [String]) -> InputError {
        InputError(
            file: file,
            "is for \(names.isEmpty ? "no name" : listed(names)), and no app pins any such host; give the HOST to judge it for"
        )
    }

    /// Without --replaces, the endpoint's files may still tell which keys to search the packages for.
    private func files(of endpoints: [Endpoint]) throws(InputError) -> [EndpointFiles] {
        let found = loaded.keySearcher.hasPackages ? try DiskSurvey.files(of: endpoints, with: loaded) : [:]
        return endpoints.compactMap { found[$0.name] }
    }

    /// The pinned hosts that the certificate covers. With none, a release whose pins are not known may pin any.
    static func endpoints(of leaf: Certificate, in catalog: ReleaseCatalog) -> [Endpoint] {
        let pinned = catalog.pinnedEndpoints(named: leaf.hostNames)
        return pinned.isEmpty && catalog.releases.contains(where: \.mayPinUnnamedHosts)
            ? catalog.endpoints(serving: leaf) : pinned
    }
}
