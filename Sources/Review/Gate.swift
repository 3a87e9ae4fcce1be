import Loading
import Model
import Rules
import Support
import System
import Verdicts

/// Judges a candidate before it is deployed.
package struct Gate {
    private let loaded: LoadedConfig

    package init(_ loaded: LoadedConfig) { self.loaded = loaded }

    /// For `hosts`, or for every pinned host that it covers. It is offline unless it `fetches` the remote pin sets.
    package func run(_ file: ChainFile, hosts: [TypedHost], replacing old: ChainFile?, fetches: Bool) async throws
        -> Evaluation
    {
        let fleet = await loaded.fleetWithRemoteSets(fetches: fetches)
        let builder = try loaded.chainBuilder()
        let named = hosts.isEmpty ? Gate.endpoints(of: file.leaf, in: fleet) : loaded.endpoints(for: hosts, in: fleet)
        var candidate = searched(
            Candidate(
                try file.chain(from: builder), for: named.isEmpty ? fleet.endpoints(serving: file.leaf) : named,
                replacing: try old?.chain(from: builder)))
        // A host that no file names is judged only if a package holds one of its keys.
        if named.isEmpty, candidate.files.keyHits.isEmpty {
            candidate = Candidate(candidate.chain, for: [], replacing: candidate.replaced)
        }
        let endpoints = candidate.endpoints
        candidate.key = file.key
        candidate.loadErrors = file.loadErrors
        let evaluation = evaluate(
            Evidence(candidates: [candidate]), fleet: fleet, purpose: .gate, at: loaded.options.time)
        guard
            !endpoints.isEmpty || !evaluation.errors.isEmpty
                || evaluation.candidates[0].findings.contains(where: { $0.severity == .critical })
        else {
            throw Gate.unpinned(file.name, names: file.leaf.hostNames)
        }
        let code = evaluation.worst == .critical ? "refused" : evaluation.isUndecided ? "unknown" : "passed"
        return evaluation.amended(
            gaps: DecisionRecord(.gate, codes: [code], evaluation: evaluation).store(in: loaded.state))
    }

    /// Judges the key of a certificate request, for `hosts` or for every pinned host that it names.
    package func run(_ request: RequestFile, hosts: [TypedHost], replacing old: ChainFile?, fetches: Bool) async throws
        -> Evaluation
    {
        let fleet = await loaded.fleetWithRemoteSets(fetches: fetches)
        let names = request.request.hostNames
        let endpoints =
            hosts.isEmpty ? fleet.endpoints(mayBePinnedAmong: names) : loaded.endpoints(for: hosts, in: fleet)
        guard !endpoints.isEmpty else { throw Gate.unpinned(request.name, names: names) }
        if let stray = endpoints.first(where: {
            !names.isEmpty && !names.contains(where: $0.host.matches(certificateName:))
        }) {
            throw InputError(file: request.name, "is for \(listed(names)), and not for \(stray.host)")
        }
        let wanted = RequestedKey(
            request.request,
            for: (endpoints + fleet.pinnedEndpoints(named: old?.leaf.hostNames ?? [])).distinct(by: \.name),
            replacing: try old?.chain(from: try loaded.chainBuilder()))
        var evidence = Evidence()
        evidence.requestedKeys = [loaded.keySearcher.searched(wanted, files: files(of: wanted.endpoints))]
        return evaluate(evidence, fleet: fleet, purpose: .key, at: loaded.options.time)
    }

    private static func unpinned(_ file: String, names: [String]) -> InputError {
        InputError(
            file: file,
            "is for \(names.isEmpty ? "no name" : listed(names)), and no app pins any such host; give the HOST to judge it for"
        )
    }

    /// Without --replaces, the endpoint's files may still tell which keys to search the packages for.
    private func files(of endpoints: [Endpoint]) -> EndpointFiles {
        let found = loaded.keySearcher.hasPackages ? try? DiskSurvey.files(of: endpoints, with: loaded) : nil
        return found?.values.first ?? EndpointFiles()
    }

    private func searched(_ candidate: Candidate) -> Candidate {
        guard loaded.keySearcher.hasPackages else { return candidate }
        var known = candidate
        known.files = files(of: candidate.endpoints)
        var found = candidate
        found.files.keyHits = loaded.keySearcher.searched(known).files.keyHits
        return found
    }

    /// The pinned hosts that the certificate covers. With none, a release whose pins are not known may pin any.
    static func endpoints(of leaf: Certificate, in fleet: Fleet) -> [Endpoint] {
        let pinned = fleet.pinnedEndpoints(named: leaf.hostNames)
        return pinned.isEmpty && fleet.releases.contains(where: \.mayPinUnnamedHosts)
            ? fleet.endpoints(serving: leaf) : pinned
    }
}
