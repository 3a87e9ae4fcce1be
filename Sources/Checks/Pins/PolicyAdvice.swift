import Model
import Support
import Verdicts

extension Policy {
    private static let providerDomains: [String] = [
        "cloudfront.net", "amazonaws.com", "azurewebsites.net", "azureedge.net", "herokuapp.com", "googleapis.com",
        "appspot.com", "github.com", "github.io", "apple.com", "google.com",
    ]

    /// Mistakes in the pins for this pattern. `pooled` has those that its client adds from other entries.
    func advice(pooled: [DeclaredPin], client: Client, in apps: AppFiles) -> [Finding] {
        let (catalog, findsDummies) = (apps.catalog, apps.findsDummies)
        let command = catalog.recommendation(for: pattern.exactHost?.name ?? "HOST")
        var flaws: [Finding] = []
        func add(_ code: FindingCode, at pin: DeclaredPin? = nil, key: String = "", _ fact: PinFact) {
            flaws.append(Finding(code, at: pin?.place ?? place, host: pattern.written, key: key, fact))
        }
        let pinsAuthority = pooled.contains { $0.level == .ca || catalog.authorityName(of: $0.pin) != nil }
        for pin in pins where pin.pin.base64 == Pin.ofNothing { add(.wrongHash, at: pin, .hashOfNothing) }
        for pin in pins where findsDummies && pin.pin.isDummy {
            add(.dummyPin, at: pin, key: pin.pin.base64, .placeholder(pin.pin, pinsAuthority: pinsAuthority))
        }
        let real = Set(pooled.map(\.pin).filter { $0.base64 != Pin.ofNothing && !(findsDummies && $0.isDummy) })
        if real.count == 1, !hasUndecidedPins {
            add(.noBackupPin, .singlePin(pinsAuthority: pinsAuthority, command: command))
        }
        if client == .apple, lists.count == 2 { add(.leafAndCAPins, .leafAndCALists) }
        if let whole = pins.first(where: { $0.isWholeCertificate == true }) {
            add(.certificatePin, at: whole, .wholeCertificate)
        }
        if let keyTypes { add(.keyTypeLimit, .keyTypes(keyTypes)) }
        let known = real.compactMap(KnownAuthority.of).sorted {
            ($0.status == .retired ? 1 : 0, $0.name) < ($1.status == .retired ? 1 : 0, $1.name)
        }
        if Array(real).areFleeting(at: apps.time) {
            add(.intermediatePin, .intermediates(known, command: command))
            flaws[flaws.count - 1].sharedCause = known.map(\.name).joined(separator: " ")
        }
        let isProviders = Policy.providerDomains.contains { ("." + pattern.name).hasSuffix("." + $0) }
        if isProviders, !known.contains(where: \.isRoot) { add(.managedKey, .thirdParty) }
        return flaws
    }
}
