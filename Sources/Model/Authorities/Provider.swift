import FoundationEssentials
import Support

/// A CDN or a cloud that serves an endpoint's certificate. Sources: Cloudflare's SSL reference, the guides to AWS
/// Certificate Manager, Google's Certificate Manager, Azure Front Door and Fastly's TLS, and Akamai's CPS.
package struct Provider: Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        case cloudflare = "Cloudflare", aws = "AWS", google = "Google", azure = "Azure", fastly = "Fastly", akamai =
            "Akamai"
    }

    /// What a provider does at a renewal.
    package struct Practice: Sendable {
        /// The ids of the CAs that it orders from. With none, it stays with the CA in use.
        package var authorities: [String] = []
        /// It picks among them at each order. Otherwise its customer has picked one.
        package var switches: Bool = false
        /// The CAs of a second certificate, which can go live on any day.
        package var standby: [String] = []
        package var isUploaded: Bool = false
    }

    /// Nil for one that is not known, which may use any CA.
    package let kind: Kind?
    package let name: String
    package let product: String?
    private let isKeyStatedOwn: Bool

    /// `name` is in any case, and may have more words. `product` is one of `products`.
    package init(_ name: String, product: String? = nil, isOwnKey: Bool = false) {
        let words = name.lowercased().split { !$0.isLetter }.map(String.init)
        kind = Kind.allCases.first { $0.aliases.contains(where: words.contains) }
        self.name = kind?.rawValue ?? name
        self.product = product
        isKeyStatedOwn = isOwnKey
    }

    /// Its own products, and the ids of the CAs that it can be kept to.
    package var products: [String] {
        (kind?.products.keys.sorted() ?? []) + (kind?.usual.authorities ?? IssuingRoute.all.map(\.authorityID).distinct)
    }

    package var practice: Practice {
        guard let product else { return kind?.usual ?? Practice(switches: true) }
        return kind?.products[product] ?? Practice(authorities: [product], switches: true)
    }

    /// The user has uploaded the key, so the provider neither replaces it nor picks its CA.
    package var hasOwnKey: Bool { isKeyStatedOwn || practice.isUploaded }

    /// When it renews a certificate like `leaf`.
    package func schedule(for leaf: Certificate, isPrivate: Bool) -> RenewalSchedule {
        let days = leaf.lifetimeDays
        let left: Int? =
            switch hasOwnKey ? nil : kind {
            case .cloudflare: days <= 15 ? 3 : days <= 31 ? 7 : 30
            case .aws: isPrivate || days > 200 ? 60 : 45
            case .azure: product == "key-vault" ? nil : 45
            case .akamai: product == "ev" ? 90 : product == "ov" || product == nil && days > 100 ? 60 : 20
            case .google, .fastly, nil: nil
            }
        return left.flatMap { $0 < days ? .exactly(timeLeft: Double($0) * .day, elsePartLeft: 1 / 3) : nil }
            ?? .lastThird
    }
}

extension Provider.Kind {
    fileprivate var aliases: [String] {
        switch self {
        case .aws: ["aws", "amazon", "acm", "cloudfront"]
        case .google: ["google", "gcp", "firebase"]
        case .azure: ["azure", "microsoft"]
        default: [rawValue.lowercased()]
        }
    }

    fileprivate var usual: Provider.Practice {
        switch self {
        case .cloudflare:
            Provider.Practice(authorities: ["google", "lets-encrypt", "ssl-com"], switches: true, standby: ["sectigo"])
        case .aws: Provider.Practice(authorities: ["amazon"])
        case .google: Provider.Practice(authorities: ["google", "lets-encrypt"], switches: true)
        case .azure: Provider.Practice(authorities: ["digicert", "microsoft"])
        case .fastly: Provider.Practice(authorities: ["certainly", "lets-encrypt", "globalsign"])
        case .akamai: Provider.Practice(authorities: ["lets-encrypt", "digicert"])
        }
    }

    fileprivate var products: [String: Provider.Practice] {
        let (uploaded, any) = (Provider.Practice(isUploaded: true), Provider.Practice())
        let digiCert = Provider.Practice(authorities: ["digicert"])
        return switch self {
        case .cloudflare:
            ["universal": usual, "advanced": Provider.Practice(authorities: usual.authorities), "custom": uploaded]
        case .aws: ["managed": usual, "exported": usual, "private": any, "imported": uploaded]
        case .google: ["managed": usual, "self-managed": uploaded]
        case .azure: ["front-door": digiCert, "app-service": usual, "key-vault": any]
        case .fastly: ["managed": usual, "custom": uploaded]
        case .akamai:
            [
                "dv": Provider.Practice(authorities: ["lets-encrypt"]), "ov": digiCert, "ev": digiCert,
                "third-party": uploaded,
            ]
        }
    }

    /// The domains that its customers' CNAMEs point into.
    package var domains: [String] {
        switch self {
        case .cloudflare: ["cdn.cloudflare.net"]
        case .aws: ["cloudfront.net", "elb.amazonaws.com", "awsglobalaccelerator.com"]
        case .google: ["googlehosted.com", "web.app", "run.app"]
        case .azure: ["azurefd.net", "azureedge.net", "azurewebsites.net"]
        case .fastly: ["fastly.net"]
        case .akamai: ["edgekey.net", "akamaiedge.net", "edgesuite.net"]
        }
    }

    /// Addresses that only its edge has. Cloudflare shows no CNAME for a zone that it runs.
    package var ranges: [String] {
        switch self {
        case .cloudflare: ["104.16.0.0/13", "104.24.0.0/14", "172.64.0.0/13", "162.158.0.0/15", "2606:4700::/32"]
        case .fastly: ["151.101.0.0/16", "199.232.0.0/16", "146.75.0.0/17", "2a04:4e40::/32", "2a04:4e42::/32"]
        default: []
        }
    }
}

extension Certificate {
    /// The provider that holds this leaf's key, where the certificate itself shows it.
    package var provider: Provider? {
        let issuers: KeyValuePairs<String, Provider.Kind> = [
            "CN=Cloudflare TLS Issuing": .cloudflare, "CN=Cloudflare Inc": .cloudflare,
            "CN=Certainly Intermediate": .fastly,
            "CN=Amazon RSA": .aws, "CN=Amazon ECDSA": .aws, "CN=Microsoft Azure": .azure, "CN=Microsoft TLS": .azure,
        ]
        let isCloudflares = (names.dns + [names.commonName ?? ""]).contains { $0.hasSuffix(".cloudflaressl.com") }
        let parts = names.issuer.utf8.split(separator: UInt8(ascii: ","))
        let kind =
            isCloudflares
            ? .cloudflare : issuers.first { start, _ in parts.contains { $0.starts(with: start.utf8) } }?.value
        return kind.map { Provider($0.rawValue) }
    }
}
