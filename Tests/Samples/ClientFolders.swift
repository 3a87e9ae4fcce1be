import Lab
import Testing

extension Site {
    /// Writes a certbot folder `le` with these versions of a certificate, the last of them live.
    func certbot(
        versions: [[LabCertificate]], name: String = "api.test", top: String = "version = 2.1.0",
        _ parameters: String = "key_type = ecdsa"
    ) throws {
        for (index, chain) in versions.enumerated() {
            try scratch.write("le/archive/\(name)/fullchain\(index + 1).pem", chain.pem)
            try scratch.write("le/archive/\(name)/privkey\(index + 1).pem", chain[0].key.pem)
        }
        for part in ["fullchain", "privkey"] {
            try scratch.link("le/live/\(name)/\(part).pem", to: "../../archive/\(name)/\(part)\(versions.count).pem")
        }
        try scratch.write(
            "le/renewal/\(name).conf", "\(top)\n[renewalparams]\nauthenticator = webroot\n\(parameters)\n")
    }

    /// Writes an acme.sh folder `acme/api.test_ecc`.
    func acmeSh(_ chain: [LabCertificate], _ settings: String) throws {
        try scratch.write("acme/api.test_ecc/api.test.conf", "Le_Domain='api.test'\nLe_Alt='no'\n\(settings)\n")
        try scratch.write("acme/api.test_ecc/fullchain.cer", chain.pem)
        try scratch.write("acme/api.test_ecc/api.test.key", chain[0].key.pem)
    }
}
