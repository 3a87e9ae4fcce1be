import AppPins
import PKI
import PinCore

extension LoadedConfig {
    /// Audits the pin set-up, offline. With `source`, the apps must be release builds that hold all its pins.
    package func lint(against source: String?) throws -> Evaluation {
        guard !fleet.releases.isEmpty else {
            throw Failure.usage("there is nothing to lint: give a SOURCE or a config")
        }
        let time = options.time
        var findings =
            fleet.sourceFindings(at: time) + fleet.advice(endpoints: listed, isAudit: true)
            + fleet.appsDriftingApart(at: time)
        findings += listed.flatMap { endpoint in
            let offline = JudgedEndpoint(endpoint, observations: [], fleet: fleet, at: time)
            return (offline.findings.filter { $0.severity > .info } + offline.advice).map { $0.owned(by: endpoint) }
        }
        findings += listed.filter { $0.isWatched && $0.owner == nil && fleet.pins($0.host) }.map {
            Finding(
                .noOwner, endpoint: $0.name, cause: "", "Nobody is named as the owner of a pinned host.",
                fix: "Give its endpoint an `owner` and a `why`.")
        }
        findings += fleet.releases.flatMap(guessableKeys)
        findings += notices.map { notice in
            var finding = notice
            if source != nil, notice.subject == "debuggable" { finding.severity = .critical }
            return finding
        }
        if let source {
            let wanted = try SourceReader(source, flavor: options.flavor).read().sources
            guard wanted.contains(where: \.constrainsAnything) else {
                throw InputError(file: source, "declares no pin that can be read, so there is nothing to compare with")
            }
            findings +=
                fleet.releases.flatMap { missingPins(in: $0, from: wanted) }
                + wanted.flatMap(\.problems).filter { $0.code == .pinsUnreadable }.map { Finding($0, audience: nil) }
        }
        return Evaluation(time: time, fleet: fleet, findings: findings.merged, errors: errors)
    }

    private func guessableKeys(in release: Release) -> [Finding] {
        release.sources.flatMap { source in
            let anchors = (source.policies.map(\.anchors) + [source.baseAnchors]).compactMap(\.self)
            let bundled = anchors.flatMap { own in
                own.bundled.keys.map { (pin: $0.pin, place: own.place, isShort: $0.key.isBreakable) }
            }
            return (source.policies.flatMap(\.pins).map { ($0.pin, $0.place, false) } + bundled).filter {
                $2 || TinyKeys.contains($0)
            }.map { pin, place, _ in
                let problem = SourceProblem(
                    .weakKey, at: place, "The key \(pin) can be broken, so anybody can pass this pin.",
                    fix: "Ship a release without it, and make a sound key.")
                return Finding(problem, audience: release.audience)
            }
        }
    }

    /// Pins from code can be seen in a package only as loose strings. Those from a file must be under their host.
    private func missingPins(in release: Release, from wanted: [PinSource]) -> [Finding] {
        let loose = Set(release.sources.flatMap(\.loosePins))
        return wanted.flatMap { source in
            PinDifference.between([source], release.sources).compactMap { difference in
                let lost = difference.dropped.filter { source.client != .okhttp || !loose.contains($0) }
                guard !lost.isEmpty else { return nil }
                let problem = SourceProblem(
                    .pinsMissing, at: difference.place, host: difference.host,
                    "\(release.audience.name) lacks \(PinCore.listed(lost.map(\.base64))), which the source pins for \(difference.host).",
                    fix: "Build the package from this source, and check that its manifest or Info.plist names the pins."
                )
                return Finding(problem, audience: release.audience)
            }
        }
    }
}
