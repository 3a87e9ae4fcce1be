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
        var connection = given
        // Firmware brings its own roots.
        connection.roots = given.roots.adding(given.enforced.compactMap(\.anchors).flatMap(\.bundled.keys))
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
