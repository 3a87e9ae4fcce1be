import FoundationEssentials

extension JudgedEndpoint {
    /// The ways out of a lockout that apply to this release, quickest first.
    func recovery(for index: Int, from sighting: ServedChain) -> String {
        let release = fleet.releases[index]
        let isServed = !sighting.addresses.isEmpty
        if release.audience.status == .upcoming { return "Do not ship this build until its pins match the chain." }
        var steps = isServed ? [] : ["Do not deploy this chain."]
        let keys = (files.archivedKeys + endpoint.spareKeys)
            .filter { !fleet.compromisedKeys.contains($0.key.pin) }.grouped(by: \.key).map {
                $0.first(where: \.isPrivate) ?? $0[0]
            }
            .filter { verdicts(HypotheticalChain(sighting.chain, leaf: .key($0.key)))[index].outcome == .connects }
        for key in keys.prefix(2) {
            steps.append(
                files.archivedKeys.contains(key)
                    ? "Put back the key in \(key.path), with a new certificate if its own has expired."
                    : "Get a certificate for the backup key \(key.isPrivate ? "in" : "whose public half is in") \(key.path)."
            )
        }
        let pins = release.pins(for: endpoint.host, at: time).filter { !fleet.compromisedKeys.contains($0.pin) }
        let authorities = pins.compactMap { KnownAuthority.of($0.pin) }.filter { $0.status != .retired }.map(\.title)
            .distinct
        if keys.isEmpty,
            pins.contains(where: {
                $0.level != .ca && KnownAuthority.of($0.pin) == nil && $0.pin != sighting.chain.leaf.pin
            })
        {
            let caution = fleet.compromisedKeys.isEmpty ? "" : " and that has not leaked"
            steps.append("Use a key that the release pins\(caution): the previous one, or its backup.")
        }
        if !authorities.isEmpty {
            steps.append("Get a certificate under \(listed(authorities, limit: 3, joiner: "or")).")
        } else if keys.isEmpty, pins.isEmpty || pins.contains(where: { $0.level != .leaf }) {
            steps.append("If it pins a CA, get a certificate from that CA.")
        }
        guard isServed else { return steps.joined(separator: " ") }
        let expiries = release.sources.flatMap { $0.currentPolicies(for: endpoint.host, at: time) }.map(\.expires)
        if !expiries.contains(nil), let day = expiries.compactMap(\.self).max(), day.start < time + 60 * .day {
            steps.append("Its pins lapse by themselves on \(day).")
        }
        return (steps + ["Failing that, ship an emergency release."]).joined(separator: " ")
    }
}
