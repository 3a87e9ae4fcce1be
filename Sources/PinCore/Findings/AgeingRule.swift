import FoundationEssentials

extension JudgedEndpoint {
    /// Both are measured in parts of the lifetime, so a certificate of a few days is not always in alarm.
    var ageing: [Finding] {
        sightings.compactMap { sighting in
            let leaf = sighting.chain.leaf
            guard leaf.isCurrent(at: time) else { return nil }
            let left = leaf.notAfter.timeIntervalSince(time)
            let isExpiring = left < min(leaf.lifetime / 6, 30 * .day)
            guard isExpiring || isOverdue(sighting) else { return nil }
            return Finding(
                isExpiring ? .expiring : .renewalOverdue, endpoint: endpoint.name, addresses: sighting.addresses,
                subject: leaf.fingerprint.base64, cause: leaf.fingerprint.base64,
                "The certificate for \(endpoint.name.label) \(isExpiring ? "" : "should have been renewed by now, and ")expires in \(left.spanInWords), on \(leaf.notAfter.day).",
                fix: "Renew it with a key that the releases pin, and reload the server.")
        }
        .merged
    }

    /// With no lineage to tell, a certificate of up to 100 days is taken to be renewed by a client's defaults.
    private func isOverdue(_ sighting: ServedChain) -> Bool {
        let timeline = timeline(of: sighting)
        guard timeline.schedule != .byHand else { return false }
        let isAutomatic =
            lineage(of: sighting) != nil || (keyManager(of: sighting) == nil && timeline.leaf.lifetimeDays <= 100)
        return isAutomatic && time > timeline.due + timeline.leaf.lifetime / 12
    }
}
