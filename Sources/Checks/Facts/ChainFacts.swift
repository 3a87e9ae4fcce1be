import FoundationEssentials
import Model
import Support
import Verdicts

/// Users are refused, or may be. `why` is the verdict's own account.
package enum RefusalFact: Sendable {
    case byPins(why: String, steps: [RecoveryStep])
    case byDevice(why: String, DeviceAdvice)
    case ofRequest(key: Pin, why: String)
    case ofPlannedKey(KeyFile)
    case ofReplacedAuthority(Certificate)
    /// One release of a lockout that was stored for several.
    case stored(Words)
    case invalid(Reason?, why: String)
    /// Only `states` of these devices refuse, if there are any.
    case onDevices([Device], states: [String], ClientResult, DeviceAdvice)
    case dependsOnPath(why: String, isRootUnknown: Bool)
    case underCrossSigned(root: Certificate)
    case overTolerate
    /// No pin matches, and a setting of the build decides whether they are enforced.
    case mayBeEnforced
    case assumed(String)
    /// The table has no roots of `device` itself.
    case nearestRoots(of: Device)
}

/// About what an endpoint serves.
package enum ChainFact: Sendable {
    case notProbed
    /// `seenType` is set if only the handshake for a second type of certificate was cut off. `likely` is the
    /// protocol that the port suggests, if the endpoint names none.
    case unreachable(
        [(addresses: [String], error: String)], isTotal: Bool, seenType: Endpoint.KeyType?, likely: StartTLS?)
    case noRoute
    /// With no `issuer` they completed no handshake.
    case massFailure(count: Int, of: Int, issuer: String?)
    /// `client` is set if the certificate was seen only in that client's files.
    case ageing(end: Date, left: Double, client: String?)
    case authorityEndsFirst(Certificate)
    case incomplete(issuer: String, isAboveLeaf: Bool, isCertain: Bool)
    /// `pools` are the addresses that served more than one chain.
    case nodesDisagree(type: String, keys: [(pin: Pin, addresses: [String])], pools: [String])
    case typeOnSomeNodes(String)
    case revoked(Revocation, refused: [ReleaseInfo], RevocationFix)
    case revocationUnknown(cause: String)
    case leakedKey(Pin)
    case weakKey(PublicKey)
    case keyChanged(isEarlier: Bool, isPlanned: Bool, Notice)
    case rootChanged(from: String, to: String, Notice)
    case intermediateChanged(from: String, to: String, Notice)
    case renewed

    /// How a change is brought to people's notice.
    package enum Notice: Sendable { case quietly, byHook, byProbe }
}

/// About a chain or a key that is not yet in service.
package enum CandidateFact: Sendable {
    package enum Successor: Sendable { case certificate, request, nextRenewal(lineage: String) }

    case nameDropped(by: Successor, users: String, isCertain: Bool)
    case nameOfFolderDropped
    case keyMismatch(KeyFile, leaf: Certificate, PairRepair)
    case outOfDate(Certificate)
    case unloadable(InputError)
    case weakExtra(Certificate, leaf: Certificate)
    case keyAloneUndecided(why: String)
    case changeUndecided(why: String, hasEarlier: Bool)
    case rotationUndecided(why: String, isServed: Bool)
}
