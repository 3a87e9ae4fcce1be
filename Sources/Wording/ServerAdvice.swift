import Checks
import Model

extension TLSSettings {
    /// Each setting with a value that every phone takes.
    var advice: String {
        let all: [(part: TLSSettings, text: String)] = [
            (.versions, "Allow TLS 1.2 and 1.3: in nginx, `ssl_protocols TLSv1.2 TLSv1.3;`."),
            (.groups, "Allow the curve P-256: in nginx, `ssl_ecdh_curve X25519:prime256v1:secp384r1;`."),
            (.suites, "Allow ECDHE with AES-GCM: in nginx, add `ECDHE+AESGCM` to `ssl_ciphers`."),
            (
                .signatures,
                "Allow ECDSA+SHA256 and RSA+SHA256: in nginx, remove `ssl_conf_command SignatureAlgorithms`."
            ),
        ]
        return all.filter { contains($0.part) }.map(\.text).joined(separator: " ")
    }
}

extension RevocationFix {
    var advice: String {
        switch self {
        case .sameKey(let command): "Get a new certificate for the same key: `\(command)`."
        case .elsewhere(let name):
            "On its server, get a new certificate for the same key. With certbot, run `certbot renew --cert-name \(name) --force-renewal --reuse-key`."
        case .otherKey(let command):
            "Do not use its key again. Get a certificate for a backup key that the releases pin\(command.map { ": `\($0)`" } ?? "")."
        }
    }
}
