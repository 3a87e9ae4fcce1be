import Model
import Support

/// What is known of a server beside one of its chains.
package struct ServerTraits: Hashable, Sendable {
    /// The leaf keys that it has of other families.
    var otherKeys: [PublicKey.Kind] = []
    /// The probe failed before it had seen them all.
    var mayHaveMoreKeys: Bool = false
    var limits: HandshakeLimits = []
    var negotiated: [Negotiated] = []
    var staple: StapleFault?
    /// Its CA's list has the leaf.
    var isRevoked: Bool = false
    /// Set if only the config tells of `otherKeys`: the type of key that has been in this chain's place.
    var replacedKey: PublicKey.Kind?

    package init() {}

    /// Of the server that a key of this type is meant for, only the config tells.
    init(requesting kind: PublicKey.Kind, replacing earlier: PublicKey.Kind?, at endpoint: Endpoint) {
        let declared = endpoint.serves.map(\.usualKind)
        guard let usual = declared.first(where: { $0.family == kind.family }) else { return }
        let replaced = earlier ?? usual
        otherKeys = declared.filter { $0.family != kind.family && $0.family != replaced.family }
        replacedKey = replaced
    }

    /// For the chain of `observation`, which is among `all` those of one endpoint.
    init(of observation: Observation, among all: [Observation], at endpoint: Endpoint) {
        guard let kind = observation.chain?.leaf.key.kind, case let family = kind.family else {
            self.init()
            return
        }
        guard observation.address != nil else {
            self.init(requesting: kind, replacing: observation.replacedKey, at: endpoint)
            limits = observation.limits
            return
        }
        self.init()
        limits = observation.limits
        negotiated = observation.negotiated
        staple = observation.staple
        for other in all where other.address == observation.address {
            mayHaveMoreKeys = mayHaveMoreKeys || other.chain == nil
            if let kind = other.chain?.leaf.key.kind, kind.family != family, !limits.lacks(kind) {
                otherKeys.append(kind)
            }
        }
    }
}

/// The part of a handshake that comes before any certificate is validated.
struct Negotiation {
    let release: Release
    let device: DeviceLimits?
    let server: ServerTraits

    /// Nil if the client is sent a leaf with this type of key.
    func result(for kind: PublicKey.Kind, at host: Host?) -> ClientResult? {
        if let device, let refusal = protocolRefusal(on: device, at: host) { return refusal }
        let stage: ClientResult.Stage = device == nil && release.devices.negotiates.isEmpty ? .chain : .device
        guard let cause = keyRefusal(kind) else { return helloRefusal }
        if let other = server.otherKeys.first(where: { keyRefusal($0) == nil }) {
            if let replaced = server.replacedKey, keyRefusal(replaced) == nil {
                return .unknown(
                    .unreachable, stage: .device,
                    "\(cause) It would be sent the server's \(other.family) certificate, which was not seen.")
            }
            var result = ClientResult(
                outcome: .connects, detail: "It is sent the server's \(other.family) certificate instead.")
            result.isSent = false
            return result
        }
        return server.mayHaveMoreKeys
            ? .unknown(.unreachable, stage: .device, "\(cause) The server's other certificates were not seen.")
            : .refused(.unsupportedKey, stage: stage, cause)
    }

    private var helloRefusal: ClientResult? {
        let refusesAndroid = server.limits.contains(.refusesPhones) && platforms.contains(.android)
        guard refusesAndroid || device.map({ server.limits.contains(.refuses($0.hello)) }) == true else { return nil }
        let hello = device?.hello ?? .android11
        let seen = hello.comparable(among: server.negotiated).first
        var obstacles = seen.map(hello.obstacles) ?? []
        // Servers prefer X25519 and newer schemes where those are offered, and seldom insist on them.
        let certain = obstacles.subtracting(seen?.group == "X25519" ? [.groups, .signatures] : .signatures)
        if !certain.isEmpty { obstacles = certain }
        let parts = [
            obstacles.contains(.groups) ? seen?.group.map { "the key exchange on " + $0 } : nil,
            obstacles.contains(.suites) ? seen.map { "the cipher suite " + $0.suite } : nil,
            obstacles.contains(.signatures) ? seen?.signature.map { "the signature scheme " + $0 } : nil,
        ].compactMap(\.self)
        var result = ClientResult.refused(
            .unsupportedProtocol, stage: .device,
            "The server refuses the hello of these \(hello.platform.title) devices."
                + (parts.isEmpty
                    ? " It shares no cipher suite or no curve with them."
                    : " With others it takes \(listed(parts)), which these do not offer."))
        result.serverSettings = parts.isEmpty ? [.groups, .suites] : obstacles
        return result
    }

    private var platforms: [Platform] { device.map { [$0.platform] } ?? release.platforms }

    /// BoringSSL's `kVerifySignatureAlgorithms` has neither P-521 nor Ed25519. Apple takes P-521 under TLS 1.2 only.
    private func keyRefusal(_ kind: PublicKey.Kind) -> String? {
        let negotiated = release.devices.negotiates
        if !negotiated.isEmpty, !negotiated.contains(where: { $0.covers(kind) }) {
            return "It negotiates only \(listed(negotiated.map(\.description))), and the server's key is \(kind)."
        }
        let refusing = platforms.first { platform in
            switch kind {
            case .rsa: false
            case .ec("P-384"): device?.hello.groups.contains("P-384") == false
            case .ec("P-521"): platform == .android || device?.speaksTLS13 == true && !server.limits.contains(.noTLS13)
            case .ec: false
            case .other: kind.isEdwards
            }
        }
        return refusing.map {
            "\($0.title)\(kind == .ec(curve: "P-384") ? " 7.0" : "") cannot negotiate an \(kind) key\($0 == .ios && kind.family == "EC" ? " under TLS 1.3" : "")."
        }
    }

    private func protocolRefusal(on device: DeviceLimits, at host: Host?) -> ClientResult? {
        func refusal(by settings: TLSSettings, _ detail: String) -> ClientResult {
            var result = ClientResult.refused(.unsupportedProtocol, stage: .device, detail)
            result.serverSettings = settings
            return result
        }
        if !device.speaksTLS13, server.limits.contains(.noTLS12) {
            return refusal(
                by: .versions,
                "The server speaks only TLS 1.3, which came with \(device.platform == .android ? "Android 10" : "iOS 12.2")."
            )
        }
        guard let host, device.platform == .ios, release.ownPlatforms.contains(.ios),
            !server.limits.isDisjoint(with: [.noTLS13, .noECDHE])
        else {
            return nil
        }
        let read = release.devices.build(for: .ios)?.transportSecurity
        guard let demands = (read ?? TransportSecurity()).demands(for: host) else { return nil }
        if demands.needsTLS13, server.limits.contains(.noTLS13) {
            return refusal(by: .versions, "The app's Info.plist demands TLS 1.3, and the server does not speak it.")
        }
        guard demands.needsForwardSecrecy, server.limits.contains(.noECDHE) else { return nil }
        var result = refusal(
            by: .suites, "App Transport Security demands ECDHE, and the server has no such cipher suite.")
        result.assumption =
            read == nil
            ? "No Info.plist was read, so the app is taken to make no exception to App Transport Security." : nil
        return result
    }
}
