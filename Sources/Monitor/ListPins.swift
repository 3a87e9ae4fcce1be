import OSSupport
import PKI
import PinCore

/// The keys in files and at live hosts, with a message for each operand that gave none.
package func listPins(_ operands: [String], options: Options) async throws -> (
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
            let setup = try LoadedConfig(options, withoutApps: true)
            for assessment in try await Observer(setup).assess(
                setup.endpoints(for: [try TypedHost(operand)]), at: options.at)
            {
                listings += assessment.sightings.map { listing(of: $0, in: assessment) }
                problems += assessment.observations.map(\.observation).compactMap { observation in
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
private func looksLikeHost(_ operand: String) -> Bool {
    if operand.contains("://") { return true }
    if operand == "-" || operand.contains("/") || Files.exists(operand) { return false }
    let endings = [
        "pem", "crt", "cer", "cert", "der", "key", "csr", "req", "p7b", "p7c", "p8", "p12", "pfx", "pub", "txt",
    ]
    if endings.contains(where: { operand.lowercased().hasSuffix("." + $0) }) { return false }
    return operand.contains(".") || operand.contains(":") || operand == "localhost"
}

private func listing(of material: KeyMaterial) -> KeyListing {
    var entries = material.leafFirst.map(KeyListing.Entry.init)
    for item in material.items where !entries.contains(where: { $0.key == item.key }) {
        switch item {
        case .certificate: break
        case .request(let key): entries.append(KeyListing.Entry(key, role: .request))
        case .publicKey(let key): entries.append(KeyListing.Entry(key, role: .publicKey))
        case .privateKey(let key): entries.append(KeyListing.Entry(key, role: .privateKey))
        }
    }
    return KeyListing(source: material.file, entries: entries, hosts: material.leafFirst.first?.hostNames ?? [])
}

private func listing(of sighting: JudgedEndpoint.ServedChain, in assessment: JudgedEndpoint) -> KeyListing {
    let path = sighting.chain.shortestValidPath(roots: assessment.fleet.roots, at: assessment.time)
    let entries = ((path ?? []) + sighting.chain.served).distinct.map { certificate in
        var entry = KeyListing.Entry(certificate)
        entry.isServed = sighting.chain.served.contains(certificate)
        entry.isOnPath = path?.contains(certificate) ?? (sighting.chain.signers[certificate] != nil)
        return entry
    }
    var listing = KeyListing(
        source: assessment.endpoint.name.label, entries: entries, hosts: [assessment.endpoint.host.name])
    (listing.addresses, listing.fault) = (sighting.addresses, sighting.fault?.detail)
    return listing
}
