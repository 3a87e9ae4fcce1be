import FoundationEssentials
import Model
import Support

/// One client's attempt to connect to one host, with the steps that clients share.
package struct ClientConnection {
    let source: PinSource
    let host: Host
    let chain: Chain
    var time: Date
    var roots: Roots
    /// The release's network security config, which also governs its other stacks.
    let androidConfig: PinSource?
    /// Nil unless it is judged on a known version of a system.
    let device: PublicRootPolicy?
    /// The policies with pins that apply to the host and have not expired.
    let current: [Policy]

    init(
        source: PinSource, host: Host, chain: Chain, time: Date, roots: Roots, androidConfig: PinSource?,
        device: PublicRootPolicy?
    ) {
        self.device = device
        self.source = source
        self.host = host
        self.chain = chain
        self.time = time
        self.roots = roots
        self.androidConfig = androidConfig
        current = source.currentPolicies(for: host, at: time)
    }

    var enforced: [Policy] { current.filter(\.isEnforced) }

    /// Nil unless the pins take the place of validation.
    var resultWithoutValidation: ClientResult? {
        guard !enforced.isEmpty, enforced.allSatisfy({ $0.replacesValidation == true }) else { return nil }
        let isLeafOnly = enforced.allSatisfy { $0.lists == [.leaf] }
        return requireEach(of: enforced, on: isLeafOnly ? [chain.leaf] : chain.served)
    }

    func trusts(_ certificate: Certificate) -> Bool { roots.trusts(certificate, in: chain) }

    /// Runs `checkPins` on the valid paths, of which there is at least one, or says why there are none.
    /// A device validates by its own rules, whatever the client.
    func validated(by validator: Validator, checkPins: ([Path]) -> ClientResult) -> ClientResult {
        switch (device.map(Validator.init) ?? validator).validate(chain, host: host, roots: roots, at: time) {
        case .valid(let paths):
            return checkPins(paths)
        case .invalid(var result):
            result.pinned = !enforced.isEmpty
            return result
        }
    }

    func trustedFirst(_ paths: [Path]) -> [[Certificate]] { Path.trustedFirst(paths, in: chain, roots: roots) }

    /// Pools the policies' pins, or only those of `level`: one match on `path` is enough.
    func requireAny(of policies: [Policy], level: DeclaredPin.Level? = nil, on path: [Certificate]) -> ClientResult {
        guard let first = policies.first else { return .notPinned }
        let pins = policies.flatMap(\.pins).filter { level == nil || $0.level == level }
        let matched = path.enumerated().flatMap { position, certificate in
            first.keyTypes?.contains(certificate.key.kind.description) == false
                ? [] : pins.filter { $0.matches(certificate, position: position) }.map(\.pin)
        }
        var result = ClientResult(outcome: .connects, pinned: true, matched: matched.distinct)
        if matched.isEmpty, first.keyTypes != nil,
            let pinned = path.first(where: { certificate in pins.contains { $0.pin == certificate.pin } }),
            first.keyTypes?.contains(pinned.key.kind.description) == false
        {
            result = .refused(
                .unsupportedKey, stage: .pins, "The app's pinning code cannot hash a \(pinned.key.kind) key.")
        } else if matched.isEmpty {
            let isOpen = policies.contains { $0.hasUndecidedPins || $0.enforcement == .undecided }
            result =
                isOpen
                ? .unknown(.pinsUnreadable, "No pin in the file matches, and the rest is decided at build or run time.")
                : .refused(.pinMismatch, stage: .pins, mismatch(of: pins, on: path))
        }
        result.place = first.place
        result.path = path
        return result
    }

    /// Each policy must have a match of its own on `path`.
    func requireEach(of policies: [Policy], on path: [Certificate]) -> ClientResult {
        .all(policies.map { requireAny(of: [$0], on: path) })
    }

    private func mismatch(of pins: [DeclaredPin], on path: [Certificate]) -> String {
        let leaf = "\(chain.leaf.key.kind) key \(chain.leaf.pin)"
        if pins.isEmpty { return "The pin list holds no usable pin, so it refuses every chain." }
        if pins.allSatisfy({ $0.isWholeCertificate == true }) {
            return "Whole certificates are pinned, and none of them is on the path."
        }
        let wanted = Set(pins.map(\.pin))
        if let stray = chain.served.first(where: { wanted.contains($0.pin) }) {
            let why = path.contains(stray) ? "at a level where its pin does not count" : "off the path that is checked"
            return "The pinned key of \(stray.label.quoted) is served, but \(why)."
        }
        if pins.allSatisfy({ $0.level == .ca }) {
            guard path.count > 1 else { return "A CA is pinned, and the path has no CA above the leaf." }
            return "The issuer \(path[1].label.quoted) (\(path[1].pin)) is not pinned, nor is a CA above it."
        }
        let isLeafOnly = path.count == 1 || pins.allSatisfy { $0.level == .leaf }
        return "The \(leaf) is not pinned\(isLeafOnly ? "" : ", nor is any CA on its path")."
    }
}
