import Model

/// Something that is about to be put in service.
package indirect enum Change: Sendable {
    /// A chain at the gate.
    case chain(Candidate)
    /// A renewed chain, once for each folder that it belongs in. Once the hook has acted, `served` is what the servers
    /// then sent, and `gaps` are what went wrong.
    case renewal([Candidate], served: [EndpointEvidence] = [], gaps: [Gap] = [])
    /// A pair that an action would install. Devices that no key would satisfy do not hold it back, unless they accept
    /// `present`.
    case pair(Candidate, keepingDevicesOf: Chain? = nil)
    /// The next key in place of each chain in `served`.
    case rotation([Candidate], served: [EndpointEvidence])
    case key(RequestedKey)
    /// A private CA's certificate, and the chain that is to take its place.
    case authority(Certificate, successors: [Certificate])
    /// The catalog's one release is a set of pins to sign.
    case pinSet(served: [EndpointEvidence])
    /// A write to a cluster. A fault counts only at a host that `isPinned`. A verdict that is unknown counts only if the
    /// key or the root is known to change: with nothing to compare with, a denial would leave the host with no
    /// certificate at all.
    case write(Change, isPinned: Bool, isChange: Bool)
}
