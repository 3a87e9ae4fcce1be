import Documents
import Support
import Verdicts

/// A property list may configure Apple's own pinning, TrustKit, or both.
enum InfoPlist {
    static func sources(in root: Node) throws(InputError) -> [PinSource] {
        guard root.entries != nil else { throw root.error("the top level of the property list must be a dictionary") }
        let apple = try ApplePins.source(in: root)
        guard let settings = root["TSKConfiguration"] ?? (root["TSKPinnedDomains"] == nil ? nil : root) else {
            return [apple]
        }
        let trustKit = TrustKitPins.source(in: settings)
        return apple.policies.isEmpty && apple.problems.isEmpty ? [trustKit] : [apple, trustKit]
    }
}

extension Node {
    /// Only a real boolean is true, as App Transport Security reads it.
    var isTrue: Bool { if case .boolean(true) = value { true } else { false } }
}
