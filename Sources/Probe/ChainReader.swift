import Model
import PKI
import Support
import System

/// Builds the chains that the event loops fetch, and remembers them. Nothing in a `Chain` depends on the host or
/// the time, so the same certificates always give the same one.
final class ChainReader: Sendable {
    private static let mostRemembered: Int = 2 * Limits.endpoints

    private let state: Locked<(builder: ChainBuilder, chains: [[Pin]: Chain])>

    /// The last stapled answer for each leaf.
    private let staples: Locked<[Pin: (bytes: Pin, answer: StapledAnswer?)]> = Locked([:])

    /// Nobody else may use `builder` afterwards.
    init(_ builder: ChainBuilder) { state = Locked((builder, [:])) }

    func chain(of certificates: [RawCertificate]) throws(Failure) -> Chain {
        let key = certificates.map(\.fingerprint)
        return try state.withLock { state throws(Failure) in
            if let chain = state.chains[key] { return chain }
            if state.chains.count > ChainReader.mostRemembered { state.chains = [:] }
            let chain = try state.builder.chain(of: certificates)
            state.chains[key] = chain
            return chain
        }
    }

    /// Nil if the chain has no issuer to check it with.
    func answer(_ staple: [UInt8], for chain: Chain) -> StapledAnswer? {
        let digest = Pin(digest: Digest.sha256(staple))
        if let known = staples.withLock({ $0[chain.leaf.fingerprint] }), known.bytes == digest { return known.answer }
        let answer = chain.issuer.flatMap { StapledAnswer(staple, for: chain.leaf, issuer: $0) }
        staples.withLock { all in
            if all.count > ChainReader.mostRemembered { all = [:] }
            all[chain.leaf.fingerprint] = (digest, answer)
        }
        return answer
    }
}
