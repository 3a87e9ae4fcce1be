import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// A site's issuing CA as `openssl ca` and `openssl ocsp`, with a web server for its revocation list.
final class Revoker {
    let site: Site
    private let list = Locked<[UInt8]>([])
    private let count = Locked(0)
    private var server: Listener?

    init(_ site: Site) throws {
        self.site = site
        try site.scratch.write("issuer", chain: [site.issuer])
        try site.scratch.write("index.txt", "")
        try site.scratch.write(
            "ca.cnf",
            "[ca]\ndefault_ca = own\n[own]\ndatabase = index.txt\ncertificate = issuer.pem\nprivate_key = issuer.key\ndefault_md = sha256\nunique_subject = no\ndefault_crl_days = 7\n"
        )
        server = try Listener { [list, count] client in
            var request = [UInt8](repeating: 0, count: 4096)
            guard read(client, &request, request.count) > 0 else { return }
            count.withLock { $0 += 1 }
            let body = list.withLock { $0 }
            writeAll(Array("HTTP/1.1 200 OK\r\nContent-Length: \(body.count)\r\n\r\n".utf8) + body, to: client)
        }
        try publish()
    }

    var fetches: Int { count.withLock { $0 } }

    /// A chain that names the list. An older one starts `age` days ago.
    func issue(key: LabKey? = nil, names: [String] = ["api.test"], age: Double = 1) throws -> [LabCertificate] {
        var request = LabCertificate.Request.server(names).valid(from: Date() - age * .day, to: Date() + 80 * .day)
        request.extensions["crlDistributionPoints"] = "URI:http://\(server!.address)/list.crl"
        return [try site.issuer.issue(request, key: key), site.issuer]
    }

    func revoke(_ chain: [LabCertificate], reason: String = "superseded") throws {
        try site.scratch.write("revoked.pem", chain[0].pem)
        try site.scratch.shell("openssl ca -config ca.cnf -revoke revoked.pem -crl_reason \(reason)")
        try publish()
    }

    func publish(_ flags: String = "") throws {
        try site.scratch.shell("openssl ca -config ca.cnf -gencrl \(flags) | openssl crl -outform der -out list.crl")
        serve(try site.scratch.bytes("list.crl"))
    }

    func serve(_ bytes: [UInt8]) { list.withLock { $0 = bytes } }

    /// Writes `answer.der`, which is good for a day from `start`, in faketime's words.
    func answer(about chain: [LabCertificate], start: String = "now", signer: String = "issuer") throws {
        try site.scratch.write("asked.pem", chain[0].pem)
        try site.scratch.shell(
            """
            openssl ca -config ca.cnf -valid asked.pem || :
            faketime '\(start)' openssl ocsp -index index.txt -CA issuer.pem -rsigner \(signer).pem -rkey \(signer).key -ndays 1 \
              -issuer issuer.pem -cert asked.pem -no_nonce -noverify -respout answer.der
            """)
    }
}
