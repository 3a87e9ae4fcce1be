import Model
import Support
import System

/// One endpoint on its way through a loop: its name lookups, then a probe for each address.
final class Job {
    let index: Int
    let target: ProbeTarget
    let started: Double
    /// Names still being looked up, by their position among the endpoint's targets.
    var lookups: [Int: Host] = [:]
    var lookupErrors: [String] = []
    var aliases: [String] = []
    var probes: [AddressProbe] = []

    init(index: Int, target: ProbeTarget, started: Double) {
        self.index = index
        self.target = target
        self.started = started
    }

    var host: Host { target.endpoint.host }
    var isDone: Bool { lookups.isEmpty && probes.allSatisfy(\.isDone) }

    /// An address counts as skipped only if its whole family has no route and another family has one.
    var result: ProbeResult {
        let routed = Set(probes.filter { !$0.hasNoRoute }.map { $0.route.addresses[0].family })
        var result = ProbeResult()
        result.aliases = aliases
        for probe in probes.sorted(by: { $0.route.label < $1.route.label }) {
            if probe.hasNoRoute, !routed.isEmpty, !routed.contains(probe.route.addresses[0].family) {
                result.skipped.append(probe.route.label)
            } else {
                result.served += probe.served
            }
        }
        result.served += lookupErrors.distinct.map { Served(address: nil, failure: .noHandshake($0)) }
        return result
    }
}
