import Config
import FoundationEssentials
import Support
import Transfer

extension ServiceAddress {
    /// Asks for `path` under its URL. It blocks.
    func get(_ path: String = "", query: [String: String] = [:], timeout: Double, environment: [String: String]) throws
        -> HTTPRequest.Reply
    {
        let base = path.isEmpty || !url.hasSuffix("/") ? url : String(url.dropLast())
        return try HTTPRequest.get(
            base + path, query: query, token: try token?.value(environment: environment),
            caFile: caFile ?? environment["SSL_CERT_FILE"], timeout: timeout)
    }
}

extension HTTPRequest {
    static func get(_ url: String, query: [String: String], token: String?, caFile: String?, timeout: Double)
        throws(Failure) -> Reply
    {
        var parts = URLComponents()
        parts.queryItems = query.sorted { $0.key < $1.key }.map { URLQueryItem(name: $0, value: $1) }
        let encoded = (parts.percentEncodedQuery ?? "").replacing("+", with: "%2B")
        var request = HTTPRequest(
            query.isEmpty ? url : url + "?" + encoded, headers: token.map { ["Authorization": "Bearer " + $0] } ?? [:],
            caFile: caFile)
        request.timeout = timeout
        return try request.send()
    }
}

extension HTTPRequest.Reply {
    func requireSuccess() throws(Failure) -> [UInt8] {
        guard isSuccess else { throw .system("it answered HTTP \(status)") }
        return body
    }
}
