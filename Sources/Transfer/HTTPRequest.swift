import CCurl
import Support

/// A GET, or with a body a POST of JSON.
package struct HTTPRequest: Sendable {
    package struct Reply: Sendable {
        package let status: Int
        package let body: [UInt8]
        /// Seconds, if the server gave `Retry-After`.
        package let retryAfter: Double?

        package var isSuccess: Bool { (200..<300).contains(status) }
    }

    private static let mostRedirects: Int = 3

    package let url: String
    package var json: String?
    package var headers: [String: String]
    package var caFile: String?
    package var timeout: Double = 20
    /// Only for a request that has no secret.
    package var followsRedirects: Bool = false
    /// If it is set, no connection is made to an IP address that it refuses.
    package var allowsAddress: (@Sendable ([UInt8]) -> Bool)?

    package init(_ url: String, json: String? = nil, headers: [String: String] = [:], caFile: String? = nil) {
        self.url = url
        self.json = json
        self.headers = headers
        self.caFile = caFile
    }

    /// Blocks until the reply is whole.
    package func send() throws(Failure) -> Reply {
        let session = try Session(
            url: url, protocols: CURLPROTO_HTTP | CURLPROTO_HTTPS, caFile: caFile, timeout: timeout)
        if let allowsAddress { session.connect(onlyWhere: allowsAddress) }
        session.set(CURLOPT_FOLLOWLOCATION, followsRedirects ? 1 : 0)
        session.set(CURLOPT_MAXREDIRS, HTTPRequest.mostRedirects)
        var lines = headers.map { "\($0): \($1)" } + ["User-Agent: pinwatch"]
        if let json {
            lines += ["Content-Type: application/json", "Expect:"]
            session.set(CURLOPT_POST, 1)
            session.set(CURLOPT_POSTFIELDSIZE, json.utf8.count)
        }
        try session.set(CURLOPT_HTTPHEADER, lines)
        try session.perform(sending: Array((json ?? "").utf8))
        let wait = session.number(CURLINFO_RETRY_AFTER)
        return Reply(
            status: session.number(CURLINFO_RESPONSE_CODE), body: session.download,
            retryAfter: wait > 0 ? min(Double(wait), .day) : nil)
    }
}
