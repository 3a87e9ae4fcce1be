import CIDN
import FoundationEssentials
import Support

extension String {
    /// The name with its international labels in their `xn--` form. A label that has none is left as it is.
    package var punycoded: String {
        guard utf8.contains(where: { $0 >= 128 }) else { return self }
        let labels = split(separator: ".", omittingEmptySubsequences: false).map { label -> String in
            var output: UnsafeMutablePointer<CChar>?
            defer { idn2_free(output) }
            let flags = Int32(IDN2_NFC_INPUT.rawValue | IDN2_NONTRANSITIONAL.rawValue)
            guard !label.allSatisfy(\.isASCII), idn2_to_ascii_8z(String(label), &output, flags) == 0, let output
            else { return String(label) }
            return String(cString: output)
        }
        return labels.joined(separator: ".")
    }
}

extension Host {
    /// Reads a host name or an IP address in any letter case or script.
    package init?(typed text: String) {
        if let address = IPAddress(text) {
            self.init(canonical: address.text)
        } else if text.utf8.contains(UInt8(ascii: ":")) {
            return nil
        } else {
            let name = text.punycoded.lowercased()
            self.init(canonical: name.hasSuffix(".") ? String(name.dropLast()) : name)
        }
    }
}

/// `HOST`, `HOST:PORT`, `[IPV6]:PORT` or a URL, as a person gives it.
package struct TypedHost: Sendable {
    package let host: Host
    package let port: Int?
    /// Set by a scheme such as `smtp://`.
    package private(set) var startTLS: StartTLS?
    /// The port that its scheme has.
    private var usualPort: Int?

    package var label: String { port.map { HostPort(host, port: $0).label } ?? host.name }

    package init(_ text: String) throws(Failure) {
        var rest = Substring(text.trimmed)
        if rest.utf8.contains(UInt8(ascii: "/")), rest.contains("://") {
            let scheme = rest.prefix { $0 != ":" }.lowercased()
            startTLS = StartTLS(rawValue: scheme == "postgresql" ? "postgres" : scheme)
            usualPort = startTLS?.usualPort ?? ["smtps": 465, "imaps": HostPort.imapsPort][scheme]
            rest = try TypedHost.authority(ofURL: String(rest))[...]
        }
        // Credentials and paths are dropped before anything can be quoted.
        rest = rest.utf8.lastIndex(of: UInt8(ascii: "@")).map { rest[rest.utf8.index(after: $0)...] } ?? rest
        var shown: String { rest.prefix { $0 != "?" && $0 != "/" }.quoted }
        var name = rest
        var portText: Substring?
        if rest.hasPrefix("["), let close = rest.firstIndex(of: "]") {
            name = rest[..<close].dropFirst()
            let tail = rest[close...].dropFirst()
            portText = tail.isEmpty ? nil : tail.hasPrefix(":") ? tail.dropFirst() : ""
        } else if rest.utf8.count(where: { $0 == UInt8(ascii: ":") }) == 1, let colon = rest.firstIndex(of: ":") {
            name = rest[..<colon]
            portText = rest[colon...].dropFirst()
        }
        guard let host = Host(typed: String(name)) else { throw .usage("\(shown) is not a host name, address or URL") }
        self.host = host
        port = portText.flatMap { Int($0) }
        guard portText == nil || HostPort.validPorts.contains(port ?? 0) else {
            throw .usage("\(shown) has no valid port: give a number from 1 to 65535")
        }
    }

    /// `HOST` or `HOST:PORT`.
    private static func authority(ofURL text: String) throws(Failure) -> String {
        guard let url = URLComponents(string: text), let host = url.host else {
            throw .usage("the URL has no valid host or port")
        }
        if let scheme = url.scheme?.lowercased(), ["http", "ws"].contains(scheme) {
            throw .usage("\(scheme):// has no TLS to check: \(host.quoted)")
        }
        if let scheme = url.scheme?.lowercased(), ["pop3", "ftp", "ldap"].contains(scheme) {
            throw .usage(
                "pinwatch does not speak STARTTLS in \(scheme)://; give the port on which \(host.quoted) starts with TLS"
            )
        }
        return host + (url.port.map { ":\($0)" } ?? "")
    }

    package func with(defaultPort: Int = HostPort.httpsPort) -> HostPort {
        HostPort(host, port: port ?? usualPort ?? defaultPort)
    }
}

extension HostPort {
    /// Reads `ADDRESS:PORT` to listen on. Port 0 takes any free one, and `:PORT` means every IPv4 address.
    package init?(listening text: String) {
        guard let colon = text.lastIndex(of: ":"), let port = UInt16(text[colon...].dropFirst()) else { return nil }
        let name = text[..<colon].filter { $0 != "[" && $0 != "]" }
        guard let host = Host(typed: ["": "0.0.0.0", "localhost": "127.0.0.1"][name] ?? name), host.isAddress else {
            return nil
        }
        self.init(host, port: Int(port))
    }
}
