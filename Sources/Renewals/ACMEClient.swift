import Model
import Support

/// One ACME client: its files, and how it calls a hook.
protocol ACMEClient: SendableMetatype {
    static var name: String { get }
    /// The program that a crontab or a unit runs, if the client is scheduled with flags that matter.
    static var scheduledProgram: String? { get }
    /// Where the client keeps its files unless told otherwise.
    static func usualPlaces(on machine: Machine) -> [String]
    /// Nil if the folder is not this client's.
    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]?
    /// Nil if the file is not this client's.
    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]?
    /// Joins what several of its files say of one lineage. Other clients' lineages pass through.
    static func joining(_ lineages: [Lineage], on machine: Machine) -> [Lineage]
    /// Nil unless this client has called the hook for a new certificate.
    static func hookCall(event: [String], environment: [String: String]) throws(Failure) -> HookCall?
}

extension ACMEClient {
    static var scheduledProgram: String? { nil }
    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]? { nil }
    static func joining(_ lineages: [Lineage], on machine: Machine) -> [Lineage] { lineages }
    static func hookCall(event: [String], environment: [String: String]) throws(Failure) -> HookCall? { nil }
}

/// The directory that a client's setting names, by its URL or by a CA's short name. Nil for an unknown name.
func acmeDirectory(named name: String) -> String? {
    let google = "https://dv.acme-v02.api.pki.goog/directory"
    let known = [
        "letsencrypt": "https://acme-v02.api.letsencrypt.org/directory",
        "letsencrypt-staging": "https://acme-staging-v02.api.letsencrypt.org/directory",
        "zerossl": "https://acme.zerossl.com/v2/DV90", "google": google, "googletrust": google,
        "actalis": "https://acme-api.actalis.com/acme/directory", "sectigo": "https://acme.sectigo.com/v2/DV",
        "sslcomecc": "https://acme.ssl.com/sslcom-dv-ecc", "sslcomrsa": "https://acme.ssl.com/sslcom-dv-rsa",
    ]
    return name.contains("://") ? name : known[name.lowercased()]
}

/// Every client, in the order in which they are tried. A new one is a file and a line here.
let acmeClients: [any ACMEClient.Type] = [
    Certbot.self,
    AcmeSh.self,
    Traefik.self,
    CertManager.self,
    Caddy.self,
    NginxACME.self,
    ModMD.self,
    Lego.self,
    Dehydrated.self,
]
