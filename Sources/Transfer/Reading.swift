import FoundationEssentials
import Support

extension HTTPRequest {
    package static func get(_ url: String, query: [String: String], token: String?, caFile: String?, timeout: Double)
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
    package func requireSuccess() throws(Failure) -> [UInt8] {
        guard isSuccess else { throw .system("it answered HTTP \(status)") }
        return body
    }
}
