import FoundationEssentials

/// A chain seen for a host at one address, or a candidate in a file, or the failure to see one.
package struct Observation: Sendable {
    package let endpoint: HostPort
    /// Nil for a candidate, and for a name that did not resolve.
    package let address: String?
    package let chain: Chain?
    package let error: String?
    /// The proxy that it was seen through, which chose the address.
    package let proxy: String?

    package init(endpoint: HostPort, address: String?, chain: Chain?, error: String? = nil, proxy: String? = nil) {
        self.endpoint = endpoint
        self.address = address
        self.chain = chain
        self.error = error
        self.proxy = proxy
    }
}

/// An observation with every release's verdict.
package struct JudgedObservation: Sendable {
    package let observation: Observation
    /// The shortest valid path with its root; what was served if none is valid.
    package let path: [Certificate]
    /// Why a client with the default roots and no pins would refuse the chain.
    package let fault: ClientResult?
    /// In the order of the releases.
    package let verdicts: [Verdict]

    package init(_ observation: Observation, fleet: Fleet, at time: Date) {
        self.observation = observation
        let host = observation.endpoint.host
        verdicts = fleet.verdicts { $0.verdict(host: host, chain: observation.chain, at: time) }
        guard let chain = observation.chain else {
            (path, fault) = ([], nil)
            return
        }
        fault = chain.fault(host: host, roots: fleet.roots, at: time)
        path = fleet.path(of: chain, at: time) ?? chain.served
    }

    package var chain: Chain? { observation.chain }
    package var isUndecided: Bool { observation.error != nil || verdicts.contains { $0.outcome == .unknown } }
}

extension Chain {
    /// Why a client with these roots and no pins would refuse the chain. A nil `host` skips the name check.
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
