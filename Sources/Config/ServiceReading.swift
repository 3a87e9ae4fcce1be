import FoundationEssentials
import Support
import Transfer

extension ServiceAddress {
    /// Asks for `path` under its URL. It blocks.
    package func get(_ path: String = "", query: [String: String] = [:], timeout: Double, environment: [String: String])
        throws
        -> HTTPRequest.Reply
    {
        let base = path.isEmpty || !url.hasSuffix("/") ? url : String(url.dropLast())
        return try HTTPRequest.get(
            base + path, query: query, token: try token?.value(environment: environment),
            caFile: caFile ?? environment["SSL_CERT_FILE"], timeout: timeout)
    }
}
