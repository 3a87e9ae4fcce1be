import Documents
import Model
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
        var draft = TrustKitPins.source(in: settings).draft
        draft.build = root["TSKConfiguration"] == nil ? nil : apple.draft.build
        let trustKit = draft.finish()
        return apple.policies.isEmpty && apple.problems.isEmpty ? [trustKit] : [apple, trustKit]
    }

    /// For a caller that only looks for more detail in it.
    static func root(ifReadable file: InputFile) -> Node? {
        do throws(InputError) { return try root(of: file) } catch { return nil }
    }

    static func root(of file: InputFile) throws(InputError) -> Node {
        PropertyList.isBinary(file) ? try PropertyList.binary(file) : try PropertyList.xml(try XML.root(of: file))
    }

    /// Either may be left to the build, as `$(NAME)`.
    static func stated(in root: Node) -> (id: String?, version: String?) {
        (root["CFBundleIdentifier"]?.text, root["CFBundleShortVersionString"]?.text)
    }

    /// A deployment target of `15.0` takes in all of iOS 15.
    static func oldestDevice(version: String) -> Device? {
        Device(.ios, version: version).flatMap { $0.minor == 0 ? Device(.ios, level: $0.level) : $0 }
    }

    /// The oldest system that the app runs on, and its exceptions to App Transport Security.
    static func build(in root: Node) -> BuildTarget {
        let settings = root["NSAppTransportSecurity"]
        var security = TransportSecurity()
        security.allowsArbitraryLoads = settings.flatMap(arbitraryLoads)?.isTrue == true
        security.exceptions = (settings?["NSExceptionDomains"]?.entries ?? []).map { entry in
            func setting(_ name: String) -> Node? {
                ["NS", "NSTemporary", "NSThirdParty", "NSTemporaryThirdParty"].lazy.compactMap {
                    entry.value["\($0)Exception\(name)"]
                }.first
            }
            var demands = TransportSecurity.Demands()
            if case .boolean(false) = setting("RequiresForwardSecrecy")?.value { demands.needsForwardSecrecy = false }
            demands.needsTLS13 = setting("MinimumTLSVersion")?.text == "TLSv1.3"
            let reach: HostPattern.Reach =
                entry.value["NSIncludesSubdomains"]?.isTrue == true ? .selfAndDescendants : .exact
            return TransportSecurity.Exception(
                HostPattern(name: entry.key.lowercased(), reach: reach), demands: demands)
        }
        var build = BuildTarget(.ios)
        build.oldest = root["MinimumOSVersion"]?.text.flatMap(oldestDevice)
        build.transportSecurity = security
        return build
    }

    /// Nil if one of the newer, narrower keys makes the system ignore it.
    static func arbitraryLoads(in security: Node) -> Node? {
        let narrower = [
            "NSAllowsArbitraryLoadsInWebContent", "NSAllowsArbitraryLoadsForMedia", "NSAllowsLocalNetworking",
        ]
        return narrower.contains { security[$0] != nil } ? nil : security["NSAllowsArbitraryLoads"]
    }
}
