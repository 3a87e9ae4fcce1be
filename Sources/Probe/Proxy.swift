import FoundationEssentials
import Model
import Support
import System

/// An HTTP proxy that tunnels with CONNECT, and the hosts that bypass it.
package struct Proxy: Sendable {
    let address: HostPort
    private let credentials: String?
    private let exceptions: [String]

    /// Nil if the environment names none. Lower-case names win, as in curl.
    package init?(environment: [String: String]) throws(Failure) {
        func setting(_ name: String) -> String? {
            [name.lowercased(), name].compactMap { environment[$0] }.first { !$0.isEmpty }
        }
        guard let written = setting("HTTPS_PROXY")?.trimmed else { return nil }
        // The value may hold a password, so no message quotes it.
        guard let parts = URLComponents(string: written.contains("://") ? written : "http://" + written),
            parts.scheme?.lowercased() == "http", HostPort.validPorts.contains(parts.port ?? 80),
            let host = Host(typed: (parts.host ?? "").filter { $0 != "[" && $0 != "]" })
        else { throw .usage("HTTPS_PROXY must be http://[USER:PASSWORD@]HOST[:PORT]") }
        address = HostPort(host, port: parts.port ?? 80)
        credentials = parts.user.map { Data("\($0):\(parts.password ?? "")".utf8).base64EncodedString() }
        exceptions = (setting("NO_PROXY") ?? "").lowercased().split { $0 == "," || $0.isWhitespace }.map(String.init)
    }

    func isBypassed(for target: HostPort) -> Bool {
        exceptions.contains { entry in
            if entry == "*" || IPAddress(target.host.name)?.isIn(range: entry) == true { return true }
            guard let typed = try? TypedHost(String(entry.drop { $0 == "*" || $0 == "." })) else { return false }
            return (typed.port ?? target.port) == target.port
                && (typed.host == target.host
                    || !target.host.isAddress && target.host.parents.contains(typed.host.name))
        }
    }

    func request(for target: HostPort) -> [UInt8] {
        let authorisation = credentials.map { "Proxy-Authorization: Basic \($0)\r\n" } ?? ""
        return Array("CONNECT \(target) HTTP/1.1\r\nHost: \(target)\r\n\(authorisation)\r\n".utf8)
    }

    /// What has come through the tunnel behind the proxy's reply. Nil while that reply is incomplete.
    static func bytesAfterOpening(in reply: [UInt8]) throws(Failure) -> ArraySlice<UInt8>? {
        guard zip(reply, "HTTP/1.".utf8).allSatisfy(==), reply.count <= 16_384 else {
            throw .system("the proxy does not speak HTTP")
        }
        guard let end = ["\r\n\r\n", "\n\n"].compactMap({ reply.firstRange(of: $0.utf8)?.upperBound }).min() else {
            return nil
        }
        let status = Int(String(decoding: reply.dropFirst(9).prefix(3), as: UTF8.self)) ?? 0
        guard (200..<300).contains(status) else { throw .system("the proxy refused the tunnel with status \(status)") }
        return reply[end...]
    }
}
