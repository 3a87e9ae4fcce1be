import Loading
import Model
import PKI
import Support
import Surveying
import System
import Verdicts

/// Lists keys with their pins.
package enum ListPins {
    /// The keys in files and at live hosts, with a message for each operand that gave none.
    package static func run(_ operands: [String], options: Options) async throws -> (
        listings: [KeyListing], problems: [String]
    ) {
        var listings: [KeyListing] = []
        var problems: [String] = []
        for operand in operands {
            do {
                guard looksLikeHost(operand) else {
                    listings.append(listing(of: try KeyMaterial(try Files.read(operand), password: options.password)))
                    continue
                }
                var adjusted = options
                if adjusted.devices.isEmpty {
                    adjusted.devices = Platform.usualDevices
                }
                let loaded = try LoadedConfig(adjusted, withoutApps: true)
                if let error = loaded.supportFileError { throw error }
                for seen in try await Observer(loaded).observe(
                    loaded.endpoints(for: [try TypedHost(operand)], in: loaded.catalog))
                {
                    let endpoint = JudgedEndpoint(seen, catalog: loaded.catalog, at: options.time)
                    listings += endpoint.chains.map { listing(of: $0, at: endpoint, on: adjusted.devices) }
                    problems += seen.observations.compactMap { observation in
                        observation.error.map {
                            "\(observation.endpoint.label)\(observation.address.map { " at \($0)" } ?? ""): \($0)"
                        }
                    }
                }
            } catch {
                problems.append("\(error)")
            }
        }
        return (listings, problems)
    }

    /// A mistyped file name must be reported as a missing file, and never looked up in DNS.
    static func looksLikeHost(_ operand: String) -> Bool {
        if operand.contains("://") { return true }
        if operand == "-" || operand.contains("/") || Files.exists(operand) { return false }
        let endings = [
            "pem", "crt", "cer", "cert", "der", "key", "csr", "req", "p7b", "p7c", "p8", "p12", "pfx", "pub", "txt",
        ]
        if endings.contains(where: { operand.lowercased().hasSuffix("." + $0) }) { return false }
        return operand.contains(".") || operand.contains(":") || operand == "localhost"
    }

    private static func listing(of material: KeyMaterial) -> KeyListing {
        var entries = material.leafFirst.map(KeyListing.Entry.init)
        for item in material.items where !entries.contains(where: { $0.key == item.key }) {
            switch item {
            case .certificate: break
            case .request(let request): entries.append(KeyListing.Entry(request.key, role: .request))
            case .publicKey(let key): entries.append(KeyListing.Entry(key, role: .publicKey))
            case .privateKey(let key): entries.append(KeyListing.Entry(key, role: .privateKey))
            }
        }
        return KeyListing(source: material.file, entries: entries, hosts: material.leafFirst.first?.hostNames ?? [])
    }

    private static func listing(of served: ServedChain, at endpoint: JudgedEndpoint, on devices: [Device]) -> KeyListing
    {
        let survey = DeviceSurvey(
            served.chain, on: devices, server: served.server, roots: endpoint.catalog.roots, at: endpoint.time)
        let taking = survey.rows.filter { $0.root != nil }.map(\.device).distinct
        let path = served.chain.shortestValidPath(roots: endpoint.catalog.roots, at: endpoint.time)
        let entries = ((path ?? []) + served.chain.served).distinct.map { certificate in
            var entry = KeyListing.Entry(certificate)
            entry.isServed = served.chain.served.contains(certificate)
            entry.isOnPath = path?.contains { $0.pin == certificate.pin } ?? (served.chain.signers[certificate] != nil)
            if !taking.isEmpty { entry.missingOn = survey.devices(missing: certificate.pin) }
            // A cross-certificate is on the path of the devices that need it.
            if entry.missingOn.map({ $0.count < taking.count }) == true { entry.isOnPath = true }
            return entry
        }
        var listing = KeyListing(
            source: endpoint.name.label, entries: entries, hosts: [endpoint.host.name])
        listing.devices = devices
        listing.failingDevices = survey.failing
        listing.addresses = served.addresses
        listing.fault = served.fault?.detail
        return listing
    }
}
