import Support

/// The hosts that a policy is for.
package struct HostPattern: Codable, Hashable, Sendable {
    package enum Reach: String, Codable, Sendable {
        case exact
        /// One more label, and not the name itself.
        case children
        case selfAndChildren
        case selfAndDescendants
        case everyHost
    }

    package let name: String
    package let reach: Reach

    package static let everyHost: HostPattern = HostPattern(name: "*", reach: .everyHost)

    package init(name: String, reach: Reach) {
        self.name = name
        self.reach = reach
    }

    package var includesSubdomains: Bool { reach != .exact }

    /// The one host that the pattern spells out.
    package var exactHost: Host? { reach == .children || reach == .everyHost ? nil : Host(canonical: name) }

    package var written: String { reach == .children ? "*." + name : name }

    /// With its subdomains, as the config's own patterns write them.
    package var spelling: String { reach == .selfAndDescendants || reach == .selfAndChildren ? "**." + name : written }

    /// Whether it matches a host that lies `depth` labels under its name.
    package func reaches(depth: Int) -> Bool {
        switch reach {
        case .exact: depth == 0
        case .children: depth == 1
        case .selfAndChildren: depth <= 1
        case .selfAndDescendants, .everyHost: true
        }
    }

    /// Reads the `*.` (one label) and `**.` (any depth) forms.
    package init(wildcard text: String, includeSubdomains: Bool) {
        if let name = text.removingPrefix("**.") {
            self.init(name: name, reach: .selfAndDescendants)
        } else if let name = text.removingPrefix("*.") {
            self.init(name: name, reach: .children)
        } else {
            self.init(name: text, reach: includeSubdomains ? .selfAndDescendants : .exact)
        }
    }

    /// Why no host can equal this name, if none can.
    package var flaw: String? {
        guard reach != .everyHost, Host(canonical: name) == nil else { return nil }
        if name.contains("*") { return "this client takes no such wildcard" }
        if name.contains("://") { return "it is a URL, not a host name" }
        if name.hasPrefix("@") { return "resource references are not resolved here" }
        if name.contains("/") { return "a host name has no slash" }
        if name.contains(":") { return "a host name has no port" }
        if name.hasPrefix(".") || name.hasSuffix(".") { return "it starts or ends with a dot" }
        if !name.allSatisfy(\.isASCII) { return "an international name must be written in its xn-- form" }
        return name == name.lowercased() ? "it is not a host name" : "this client compares names in their letter case"
    }
}
