import Model
import PKI
import Support
import System

/// Builds the chains that the event loops fetch, and remembers them. Nothing in a `Chain` depends on the host or
/// the time, so the same certificates always give the same one.
final class ChainReader: Sendable {
    private static let mostRemembered: Int = 2 * Limits.endpoints

    private let state: Locked<(builder: ChainBuilder, chains: [[Pin]: Chain])>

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
}
