import Checks
import FoundationEssentials
import Model
import Planning
import Support
import Verdicts

extension Metrics {
    /// The text, written as it is asked for. The names and labels here are a contract.
    package static func pieces(of overview: Overview) -> AnySequence<String> {
        var known: [[[Outcome]]: ReleaseSamples] = [:]
        let endpoints = overview.statuses.indices.distinct { overview.statuses[$0].judged.name }.map { index in
            let judged = overview.statuses[index].judged
            let outcomes = judged.observations.map(\.verdicts.outcomes)
            let samples = known[outcomes] ?? ReleaseSamples(judged.worstVerdicts)
            if known.count < ReleaseSamples.mostKept { known[outcomes] = samples }
            return (index: index, labels: labels(of: judged.name), releases: samples)
        }
        func family(_ name: String, _ help: String, _ samples: @escaping (EndpointStatus, ReleaseSamples) -> [String])
            -> [AnySequence<String>]
        {
            let lines = endpoints.lazy.map { endpoint in
                var text = ""
                for sample in samples(overview.statuses[endpoint.index], endpoint.releases) {
                    text += name
                    text += "{"
                    text += endpoint.labels
                    text += sample
                }
                return text
            }
            return [AnySequence([header(name, help)]), AnySequence(lines)]
        }
        func sample(_ value: Double?) -> [String] { value.map { [Metrics.sample([], $0)] } ?? [] }
        let families = [
            family(
                "pinwatch_release_connects",
                "1 if the release connects at every address, 0 if any refuses it. Absent when unknown."
            ) { $1.connects },
            family("pinwatch_releases_unknown", "Releases whose outcome is unknown.") { [$1.unknown] },
            family(
                "pinwatch_locked_out_share_percent",
                "Percent of the app's users who are refused. Absent if such a share is unknown."
            ) { $1.lockedOutShares },
            family(MachineReport.servedMetric, "A leaf key that is served.") { status, _ in
                status.judged.chains.map(\.leaf).distinct(by: \.pin).map {
                    Metrics.sample([("key", $0.key.kind.description), ("pin", $0.pin.base64)], 1)
                }
            },
            family("pinwatch_certificate_expiry_timestamp_seconds", "The end of the leaf that expires first.") {
                status, _ in
                sample(status.judged.chains.map(\.leaf.notAfter).min()?.timeIntervalSince1970)
            },
            family(
                "pinwatch_forecast_lockout_seconds",
                "Time until the first lockout in the forecast. Absent if there is none."
            ) { status, _ in
                sample(overview.firstLockout(of: status).map { max(0, $0.timeIntervalSince(overview.evaluation.time)) })
            },
            family("pinwatch_last_success_timestamp_seconds", "When every address last gave a chain.") { status, _ in
                sample(status.lastSuccess?.timeIntervalSince1970)
            },
        ]
        let last = [AnySequence([counts(of: overview.evaluation.findings)])]
        return AnySequence((families + [last]).joined().joined())
    }

    private static func labels(of endpoint: HostPort) -> String {
        pairs([("host", endpoint.host.name), ("port", String(endpoint.port))])
    }

    private static func counts(of findings: [Finding]) -> String {
        let labels = findings.map {
            pairs([
                ("host", $0.host ?? ""), ("port", $0.port.map(String.init) ?? ""), ("code", $0.code.rawValue),
                ("severity", $0.severity.rawValue),
            ])
        }
        return header(MetricFamily.findingsName, MetricFamily.findingsHelp)
            + findings.indices.grouped { labels[$0] }.map { same in
                "\(MetricFamily.findingsName){\(labels[same[0]])} \(same.reduce(0) { $0 + findings[$1].releaseCount })\n"
            }.joined()
    }

    /// What follows an endpoint's own labels on a line.
    fileprivate static func sample(_ labels: [(String, String)], _ value: Double) -> String {
        "\(labels.isEmpty ? "" : "," + pairs(labels))} \(plainNumber(value))\n"
    }
}

/// The samples that follow from the cohorts' outcomes alone, which most endpoints have in common.
private struct ReleaseSamples {
    static let mostKept: Int = 1000

    let connects: [String]
    let unknown: String
    let lockedOutShares: [String]

    init(_ verdicts: [Verdict]) {
        let worst = verdicts.byRelease.map(\.worst)
        connects = worst.filter { $0.outcome != .unknown }.distinct { [$0.release.app, $0.release.version] }.map {
            Metrics.sample([("app", $0.release.app), ("release", $0.release.version)], $0.outcome == .connects ? 1 : 0)
        }
        unknown = Metrics.sample([], Double(verdicts.unknownReleaseCount))
        lockedOutShares = verdicts.filter { $0.release.status != .upcoming }.grouped(by: \.release.app).compactMap {
            releases in
            let refused = releases.filter { $0.outcome == .refused }.map(\.release)
            let lost = refused.allSatisfy { $0.share != nil } ? refused : refused.joinedByRelease
            guard !releases.contains(where: { $0.outcome == .unknown }),
                !lost.contains(where: { $0.share == nil && $0.status == .live })
            else { return nil }
            return Metrics.sample([("app", releases[0].release.app)], lost.compactMap(\.share).reduce(0, +))
        }
    }
}
