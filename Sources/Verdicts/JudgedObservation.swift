import FoundationEssentials
import Model
import Support

/// An observation with every cohort's verdict.
package struct JudgedObservation: Sendable {
    package let observation: Observation
    /// The shortest valid path with its root; what was served if none is valid.
    package let path: [Certificate]
    package let hasValidPath: Bool
    /// Why a client with the default roots and no pins would not take the chain.
    package let fault: ClientResult?
    let server: ServerTraits
    /// On this chain. A cohort that is not sent it connects.
    let ownVerdicts: VerdictTable
    /// A cohort that is sent another of the address's chains has its verdict on that one.
    package private(set) var verdicts: VerdictTable

    private init(_ observation: Observation, in evidence: EndpointEvidence, catalog: ReleaseCatalog, at time: Date) {
        let host = observation.endpoint.host
        let validPath = observation.chain.flatMap { catalog.path(of: $0, at: time) }
        self.observation = observation
        var server = ServerTraits(of: observation, among: evidence.observations, at: evidence.endpoint)
        server.isRevoked =
            observation.chain.flatMap { catalog.revocation(of: $0.leaf, seeing: evidence) } != nil
        self.server = server
        ownVerdicts = catalog.declared.verdicts(
            on: Offer(host: host, chain: observation.chain, time: time, server: server), hits: evidence.files.keyHits)
        verdicts = ownVerdicts
        fault = observation.chain?.fault(host: host, roots: catalog.roots, at: time)
        path = validPath ?? observation.chain?.served ?? []
        hasValidPath = validPath != nil
    }

    static func all(in evidence: EndpointEvidence, catalog: ReleaseCatalog, at time: Date) -> [JudgedObservation] {
        let all = evidence.observations.map { JudgedObservation($0, in: evidence, catalog: catalog, at: time) }
        return all.map { own in
            guard own.ownVerdicts.hasResult(where: { !$0.isSent }) else { return own }
            let others = all.filter { $0.observation.address == own.observation.address && $0.chain != nil }
            var shown = own
            shown.verdicts = own.ownVerdicts.replacing { verdict in
                guard !verdict.result.isSent,
                    let real = others.compactMap({ $0.ownVerdicts[verdict.cohort] }).filter(\.result.isSent).worst
                else { return verdict }
                var result = real.result
                result.isSent = false
                return Verdict(cohort: real.cohort, client: real.client, result: result)
            }
            return shown
        }
    }

    package var chain: Chain? { observation.chain }
    package var isUndecided: Bool { observation.failure != nil || verdicts.hasResult { $0.outcome == .unknown } }
}

/// One chain of an endpoint, however many addresses serve it.
package struct ServedChain: Sendable {
    package let chain: Chain
    package let path: [Certificate]
    package let hasValidPath: Bool
    package let fault: ClientResult?
    package let verdicts: VerdictTable
    package let server: ServerTraits
    /// Empty for a candidate.
    package let addresses: [String]

    /// Nil if the observations, which are all of one chain, have none.
    init?(_ observations: [JudgedObservation]) {
        guard let first = observations.first, let chain = first.chain else { return nil }
        self.chain = chain
        path = first.path
        hasValidPath = first.hasValidPath
        fault = first.fault
        verdicts = first.ownVerdicts
        server = first.server
        addresses = observations.compactMap(\.observation.address)
    }

    package var leaf: Certificate { chain.leaf }
    package var isLive: Bool { !addresses.isEmpty }
    /// Another server behind its addresses has no certificate of its type.
    package var lacksItsType: Bool { server.limits.lacks(leaf.key.kind) }
}

extension Chain {
    /// Why a client with these roots and no pins would not take the chain. A nil `host` skips the name check.
    package func fault(host: Host?, roots: Roots, at time: Date) -> ClientResult? {
        guard case .invalid(let fault) = Validator().validate(self, host: host, roots: roots, at: time) else {
            return nil
        }
        return fault
    }

    package func shortestValidPath(roots: Roots, at time: Date) -> [Certificate]? {
        guard case .valid(let paths) = Validator().validate(self, host: nil, roots: roots, at: time) else { return nil }
        return paths.map(\.certificates).min { $0.count < $1.count }
    }
}
