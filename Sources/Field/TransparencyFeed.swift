import FoundationEssentials
import Model
import PKI
import Support
import Transfer

/// A service that searches Certificate Transparency logs. Polling blocks.
package struct TransparencyFeed: Sendable {
    /// What one poll got. With an `outage`, the issuances and cursor still stand for the part that came through.
    package struct Page: Sendable {
        package var issuances: [Issuance] = []
        package var cursor: String?
        /// The issuances were there before pinwatch first looked.
        package var isBaseline: Bool = false
        package var outage: String?
        package var retryAfter: Double?
    }

    private struct Outage: Error {
        let cause: String
        var retryAfter: Double?
    }

    /// Requests for one host in one poll. The rest waits for the next.
    private static let mostRequests: Int = 50
    /// crt.sh stops a search at this many matched names, and says nothing. It groups them into rows only afterwards.
    private static let crtShCut: Int = 10_000

    package let name: String
    private let base: String
    private let headers: [String: String]
    private let caFile: String?

    /// `name` is `certspotter` or `crtsh`.
    package init(name: String, url: String?, token: String?, caFile: String?) {
        let base = url ?? (name == "crtsh" ? "https://crt.sh" : "https://api.certspotter.com")
        self.name = name
        self.base = base.hasSuffix("/") ? String(base.dropLast()) : base
        self.caFile = caFile
        headers = token.map { ["Authorization": "Bearer " + $0] } ?? [:]
    }

    /// What was logged for `host` after `cursor`. For a baseline, no certificate is downloaded.
    package func poll(_ host: Host, after cursor: String?, isBaseline: Bool) -> Page {
        var page = Page(cursor: cursor)
        do {
            if name == "crtsh" {
                try crtSh(host, isBaseline: isBaseline, into: &page)
            } else {
                page.isBaseline = isBaseline
                try certSpotter(host, into: &page)
            }
        } catch {
            page.outage = error.cause
            page.retryAfter = error.retryAfter
        }
        return page
    }

    private func certSpotter(_ host: Host, into page: inout Page) throws(Outage) {
        struct Row: Decodable {
            struct Issuer: Decodable {
                let name: String?
                let pubkeySha256: String?
            }
            let id: String
            let pubkeySha256: String
            let dnsNames: [String]?
            let issuer: Issuer?
        }
        func pin(_ hex: String?) -> Pin? {
            hex.flatMap { [UInt8](hex: $0) }.flatMap {
                $0.count == 32 ? Pin(digest: $0) : nil
            }
        }
        for _ in 0..<TransparencyFeed.mostRequests {
            var query = URLComponents()
            query.queryItems = page.cursor.map { [URLQueryItem(name: "after", value: $0)] }
            let after = query.percentEncodedQuery.map { "&" + $0 } ?? ""
            let rows: [Row] = try list(
                "/v1/issuances?domain=\(host)&match_wildcards=true&expand=dns_names&expand=issuer\(after)")
            guard let last = rows.last, last.id != page.cursor else { return }
            for row in rows
            where row.dnsNames?.contains(where: { host.matches(certificateName: $0.lowercased()) }) ?? true {
                guard let key = pin(row.pubkeySha256) else {
                    throw Outage(cause: "a key in its reply is not a SHA-256 in hex")
                }
                page.issuances.append(
                    Issuance(
                        key: key, issuerName: row.issuer?.name ?? "unknown", issuerKey: pin(row.issuer?.pubkeySha256)))
            }
            page.cursor = last.id
        }
        throw Outage(cause: "it has more pages than one poll reads")
    }

    /// It has no paging and gives no keys. A wildcard shows only in a search for the parent domain. The cursor holds
    /// the highest id of each search, so that one which is cut loses nothing while the other moves on.
    private func crtSh(_ host: Host, isBaseline: Bool, into page: inout Page) throws(Outage) {
        struct Row: Decodable {
            let id: Int
            let nameValue: String
            let resultCount: Int?
        }
        let queries = [host.name] + host.parents.prefix(1).filter { $0.contains(".") }
        // A lone number stands for both searches, and a dash for one that has no baseline yet.
        let stored = (page.cursor ?? (isBaseline ? "-" : "0")).split(separator: " ").map { Int($0) }
        var cursors = queries.indices.map { stored.indices.contains($0) ? stored[$0] : stored.first ?? nil }
        defer { page.cursor = cursors.map { $0.map(String.init) ?? "-" }.joined(separator: " ") }
        var fetched: Set<Int> = []
        var isAnyCut = false
        for (search, query) in queries.enumerated() {
            let rows: [Row] = try list("/?q=\(query)&output=json&exclude=expired&deduplicate=Y")
            let names = rows.map { min(TransparencyFeed.crtShCut, max($0.resultCount ?? 1, $0.nameValue.lines.count)) }
            let isCut = names.reduce(0, +) >= TransparencyFeed.crtShCut
            isAnyCut = isAnyCut || isCut
            let ids = rows.filter { $0.nameValue.lowercased().lines.contains(where: host.matches(certificateName:)) }
                .map(\.id).sorted()
            guard let cursor = cursors[search] else {
                if !isCut { cursors[search] = ids.last ?? 0 }
                continue
            }
            for id in ids where id > cursor {
                if !fetched.contains(id) {
                    guard fetched.count < TransparencyFeed.mostRequests else {
                        throw Outage(cause: "it has more certificates than one poll reads")
                    }
                    page.issuances.append(try crtShIssuance(id))
                    fetched.insert(id)
                }
                if !isCut { cursors[search] = id }
            }
        }
        if isAnyCut { throw Outage(cause: "its search stopped at 10,000 matched names") }
    }

    private func crtShIssuance(_ id: Int) throws(Outage) -> Issuance {
        let file = InputFile(name: name, bytes: try get("/?d=\(id)"))
        guard let certificate = try? KeyMaterial(file).certificates.first else {
            throw Outage(cause: "it did not give a certificate that it lists")
        }
        return Issuance(key: certificate.pin, issuerName: certificate.names.issuer, issuerKey: nil)
    }

    /// Anything but a JSON array is an outage, and never "no certificates".
    private func list<Row: Decodable>(_ path: String) throws(Outage) -> [Row] {
        let decoder = JSONDecoder()
        let body = try get(path)
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        guard let rows = try? decoder.decode([Row].self, from: Data(body)) else {
            throw Outage(cause: "its reply is not the documented JSON array")
        }
        return rows
    }

    private func get(_ path: String) throws(Outage) -> [UInt8] {
        let reply: HTTPRequest.Reply
        do { reply = try HTTPRequest(base + path, headers: headers, caFile: caFile).send() } catch {
            throw Outage(cause: error.description)
        }
        guard reply.isSuccess else {
            throw Outage(
                cause: "it answered \(reply.status)",
                retryAfter: reply.retryAfter ?? (reply.status == 429 ? .hour : nil))
        }
        return reply.body
    }
}
