import FoundationEssentials
import Support

/// A chain that is about to be deployed.
package struct Candidate: Sendable {
    package let chain: Chain
    /// The endpoints that would serve it.
    package let endpoints: [Endpoint]
    package var key: KeyFile?
    /// The chain in use, if that is known.
    package var replaced: Chain?
    /// `replaced` is only the client's previous chain, which may itself have been held back, so its faults excuse none
    /// of the candidate's.
    package var isReplacedAGuess: Bool = false
    /// What the servers send, where that is known and `replaced` is not. It excuses no fault.
    package var served: Chain?
    /// The names that are in use. A pinned one must stay.
    package var namesInUse: [String]
    /// The hosts that are served from the folder which it would go into. They must stay, pinned or not.
    package var namesOfFolder: [Host] = []
    package var files: EndpointFiles = EndpointFiles()
    /// What the server that would send it was seen to lack.
    package var serverLimits: HandshakeLimits = []
    /// Why a server could not load its files.
    package var loadErrors: [InputError] = []
    /// The switch that a rotation asks about has been made.
    package var isServedAlready: Bool = false
    /// What the hook did with it, once it has.
    package var outcome: HookOutcome?

    package init(_ chain: Chain, for endpoints: [Endpoint], replacing replaced: Chain? = nil) {
        self.chain = chain
        self.endpoints = endpoints
        self.replaced = replaced
        namesInUse = replaced?.leaf.hostNames ?? []
    }
}

/// What came of the hook's work on one folder.
package struct HookOutcome: Sendable {
    package var decision: HookDecision
    /// The name of the ACME client that ran the hook.
    package let client: String
    /// Who ran it, and why if it was forced.
    package var person: String = ""
    package var reason: String?
    /// How the reload failed, in sentences.
    package var reloadFailure: String?
    /// Set if it was taken out of the client's files, with the certificate that is there again.
    package var hold: (record: Hold, restored: Certificate)?
    /// Set if it was let through only because the certificate in use ends then.
    package var goesAheadBefore: Date?
    /// It was refused, and has been let through.
    package var isOverridden: Bool { decision.isForced || goesAheadBefore != nil }
    /// What the endpoints served after a hold.
    package var probes: [EndpointEvidence] = []

    package init(_ decision: HookDecision, client: String) {
        self.decision = decision
        self.client = client
    }
}
