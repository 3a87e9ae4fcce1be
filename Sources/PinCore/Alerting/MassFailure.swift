extension JudgedObservation {
    /// How it failed, if in a way that the monitor's own network could cause.
    package var suspectFailure: String? {
        guard let chain else { return "gave no chain" }
        return chain.paths.isEmpty
            ? "serve a chain from the unknown issuer \(chain.served[chain.served.count - 1].names.issuer.quoted)" : nil
    }
}

/// Nine in ten of at least ten addresses fail alike.
package func massFailure(in assessments: some Sequence<JudgedEndpoint>) -> Finding? {
    let addresses = assessments.flatMap {
        $0.observations.grouped(by: \.observation.address).map { $0[0].suspectFailure }
    }
    guard addresses.count >= 10,
        let alike = addresses.compactMap(\.self).grouped(by: \.self).max(by: { $0.count < $1.count }),
        alike.count * 10 >= addresses.count * 9
    else { return nil }
    return Finding(
        .massFailure, cause: "", "\(alike.count) of \(addresses.count) addresses \(alike[0]).",
        detail: "Either there is an outage, or the monitor's own network is down or intercepted.",
        fix: "Try one of the hosts from another network, to tell which.")
}
