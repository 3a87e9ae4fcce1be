import FoundationEssentials
import Model
import Planning
import Rules
import Support
import Verdicts

extension Metrics {
    /// The names and labels here are a contract.
    package mutating func add(_ overview: Overview) {
        func each(_ samples: (EndpointStatus) -> [([(String, String)], Double)]) -> [(
            labels: [(String, String)], value: Double
        )] {
            overview.statuses.flatMap { status in
                let name = status.judged.name
                return samples(status).map { ([("host", name.host.name), ("port", String(name.port))] + $0, $1) }
            }
        }
        add(
            "pinwatch_release_connects",
            "1 if the release connects at every address, 0 if any refuses it. Absent when unknown.",
            each {
                $0.judged.worstVerdicts.byRelease.map(\.worst).filter { $0.outcome != .unknown }.map {
                    ([("app", $0.release.app), ("release", $0.release.version)], $0.outcome == .connects ? 1 : 0)
                }
            })
        add(
            "pinwatch_releases_unknown", "Releases whose outcome is unknown.",
            each { [([], Double($0.judged.worstVerdicts.unknownReleaseCount))] })
        add(
            "pinwatch_locked_out_share_percent",
            "Percent of the app's users who are refused. Absent if such a share is unknown.",
            each { status in
                status.judged.worstVerdicts.filter { $0.release.status != .upcoming }.grouped(by: \.release.app)
                    .compactMap { releases in
                        let refused = releases.filter { $0.outcome == .refused }.map(\.release)
                        let lost = refused.allSatisfy { $0.share != nil } ? refused : refused.joinedByRelease
                        guard !releases.contains(where: { $0.outcome == .unknown }),
                            !lost.contains(where: { $0.share == nil && $0.status == .live })
                        else { return nil }
                        return ([("app", releases[0].release.app)], lost.compactMap(\.share).reduce(0, +))
                    }
            })
        add(
            MachineReport.servedMetric, "A leaf key that is served.",
            each {
                $0.judged.chains.map {
                    ([("key", $0.chain.leaf.key.kind.description), ("pin", $0.chain.leaf.pin.base64)], 1)
                }
            })
        add(
            "pinwatch_certificate_expiry_timestamp_seconds", "The end of the leaf that expires first.",
            each {
                $0.judged.chains.map(\.chain.leaf.notAfter).min().map { [([], $0.timeIntervalSince1970)] } ?? []
            })
        add(
            "pinwatch_forecast_lockout_seconds",
            "Time until the first lockout in the forecast. Absent if there is none.",
            each {
                overview.events(of: $0).first { !$0.lockedOut.isEmpty }.map {
                    [([], max(0, $0.time.timeIntervalSince(overview.evaluation.time)))]
                } ?? []
            })
        add(
            "pinwatch_last_success_timestamp_seconds", "When every address last gave a chain.",
            each { $0.lastSuccess.map { [([], $0.timeIntervalSince1970)] } ?? [] })
        let kinds = overview.evaluation.findings.grouped {
            [$0.host ?? "", $0.port.map(String.init) ?? "", $0.code.rawValue, $0.severity.rawValue]
        }
        add(
            MetricFamily.findingsName, MetricFamily.findingsHelp,
            kinds.map { same in
                let first = same[0]
                return (
                    [
                        ("host", first.host ?? ""), ("port", first.port.map(String.init) ?? ""),
                        ("code", first.code.rawValue), ("severity", first.severity.rawValue),
                    ], Double(same.count)
                )
            })
    }
}
