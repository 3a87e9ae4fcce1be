import Model
import Support

extension Client {
    package static let generic: Client = Client(name: "generic", rules: GenericRules())
}

/// Pins whose client is not named. Each matching policy must accept, on whichever path the system picks.
struct GenericRules: ClientRules {
    var title: String = "The client"
    var validator: Validator = Validator()
    var expiryLag: Double? = 0
    var platform: Platform?
    let demandsEachPolicy: Bool = true

    func read(pin text: String) -> PinReading { Pin(pasted: text).map(PinReading.usable) ?? .useless }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        let name = text.trimmed.lowercased()
        if name == "*" { return .everyHost }
        return HostPattern(
            wildcard: name.hasSuffix(".") ? String(name.dropLast()) : name, includeSubdomains: includeSubdomains)
    }

    func judge(_ given: ClientConnection) -> ClientResult {
        let own = given.enforced.compactMap(\.anchors).flatMap(\.bundled.keys)
        guard !own.isEmpty else { return judge(given, trusting: given.roots) }
        // Such a client trusts nothing else. A chain that is sound under other roots is refused for its pins.
        var connection = given
        // A device with no clock takes a CA's certificate before its start. One past its end is not counted on.
        if given.enforced.allSatisfy({ $0.lacksClock == true }), given.chain.leaf.isCurrent(at: given.time) {
            connection.time = given.chain.served.map(\.notBefore).reduce(given.time, max)
        }
        let result = judge(connection, trusting: Roots(certificates: Set(own), label: "the roots in its code"))
        guard result.outcome == .refused, case let wider = judge(given, trusting: given.roots.adding(own)),
            wider.outcome == .refused
        else { return result }
        return wider
    }

    private func judge(_ given: ClientConnection, trusting roots: Roots) -> ClientResult {
        var connection = given
        connection.roots = roots
        return connection.validated(by: validator) { paths in
            // Some clients stop at the first certificate that they trust, and others climb on to its root.
            let whole = connection.trustedFirst(paths)
            let short = whole.compactMap { path in path.firstIndex(where: connection.trusts).map { Array(path[...$0]) }
            }
            return .ofSystemPick(
                (whole + short).distinct.map { connection.requireEach(of: connection.enforced, on: $0) })
        }
    }
}
