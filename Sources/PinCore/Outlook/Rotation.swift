/// Where the move of a host to another key stands.
package struct Rotation: Sendable {
    package enum Target: Sendable {
        case key(PublicKey)
        /// A whole chain, for a move to another CA.
        case chain(Chain)

        package var pin: Pin {
            switch self {
            case .key(let key): key.pin
            case .chain(let chain): chain.leaf.pin
            }
        }
    }

    package static let steps: [String] = [
        "Make the new key, or choose the new CA. Add its pin to the app, remove none, and move any expiry forward.",
        "Ship the release that has the new pin.",
        "Wait until few enough users are on releases without the new pin.",
        "Switch the server, watch for failures, and keep the old key.",
        "In the next release, drop the old pin and add a fresh backup.",
    ]

    package let endpoint: HostPort
    package let present: [Pin]
    package let target: Pin?
    /// From 1 to 5.
    package let step: Int
    /// Other endpoints that serve the present key, and so would move with it.
    package let sharing: [HostPort]
    /// Who would be refused if the switch were made today.
    package let refused: [ReleaseInfo]
    package let isSafe: Bool
    package let findings: [Finding]

    /// `others` are all the other watched endpoints.
    package init(_ own: JudgedEndpoint, others: [JudgedEndpoint], to target: Target?) {
        let fleet = own.fleet
        let present = own.sightings.map(\.chain.leaf.pin).distinct
        let sharers = others.filter { $0.sightings.contains { present.contains($0.chain.leaf.pin) } }
        let trials = ([own] + sharers).flatMap { assessment in target.map(assessment.trials) ?? [] }
        let verdicts = trials.flatMap(\.verdicts).filter { $0.result.pinned || $0.outcome == .unknown }
        let blockers = trials.flatMap { $0.blockers(fleet: fleet) }
        // A host that was not seen, and for which an app pins the present key, may well share it.
        let unseen = others.filter { other in
            fleet.releases.contains {
                $0.pins(for: other.endpoint.host, at: other.time).contains { present.contains($0.pin) }
            }
        }.flatMap(\.unreachable)
        var findings = own.unreachable + unseen + own.invalidChains + blockers
        if let pin = target?.pin, fleet.compromisedKeys.contains(pin) {
            findings.append(
                Finding(
                    .compromisedKey, endpoint: own.endpoint.name, "The new key \(pin) is listed as leaked.",
                    fix: "Make another key."))
        }
        (endpoint, self.present, self.target) = (own.endpoint.name, present, target?.pin)
        self.findings = findings.merged
        sharing = sharers.map(\.endpoint.name)
        refused = verdicts.filter { $0.outcome == .refused }.map(\.audience).distinct
        let stoppers = findings.filter { $0.severity > .info }
        isSafe = !trials.isEmpty && stoppers.isEmpty
        let behind = Set(stoppers.compactMap(\.audience))
        let ready = Set(verdicts.map(\.audience)).subtracting(
            verdicts.filter { $0.outcome != .connects }.map(\.audience))
        // An app is as far as its readiest release, and the rotation as far as its slowest app.
        let appSteps = Set(behind.map(\.app)).map { app -> Int in
            if behind.contains(where: { $0.app == app && $0.status == .upcoming }) { return 1 }
            let statuses = ready.filter { $0.app == app }.map(\.status)
            return statuses.contains(.live) ? 3 : statuses.contains(.upcoming) ? 2 : 1
        }
        let isSwitched =
            !trials.isEmpty && trials.filter { $0.endpoint == own.endpoint.name }.allSatisfy(\.isServedAlready)
        step = trials.isEmpty ? 1 : isSwitched ? 5 : appSteps.min() ?? (isSafe ? 4 : 1)
    }
}

private struct Trial {
    let endpoint: HostPort
    let verdicts: [Verdict]
    let isServedAlready: Bool

    func blockers(fleet: Fleet) -> [Finding] {
        let apps = Set(verdicts.filter(\.result.pinned).map(\.audience.app))
        let failing = verdicts.filter {
            $0.outcome == .unknown || $0.outcome == .refused && (apps.isEmpty || apps.contains($0.audience.app))
        }
        let accepted = fleet.accepted(
            among: failing.filter { $0.outcome == .refused || $0.audience.status == .retired }.map(\.audience))
        return failing.map { verdict in
            let isOpen = verdict.outcome == .unknown
            let isAccepted = accepted.contains(verdict.audience)
            return Finding(
                isOpen ? .pinsUnreadable : isAccepted ? .lockoutAccepted : .lockout, severity: isAccepted ? .info : nil,
                endpoint: endpoint, audience: verdict.audience, place: verdict.result.place, subject: "rotation",
                cause: "rotation",
                isOpen
                    ? "Nothing tells whether \(verdict.audience.title) takes the new key."
                    : lockoutHeadline([verdict.audience], hosts: [endpoint.label], isLive: false),
                detail: verdict.result.detail, fix: isServedAlready ? "Put the old key back." : "Do not switch yet.")
        }
    }
}

extension JudgedEndpoint {
    /// The target in place of each served chain that it would replace: those of its type of key, if there are any.
    fileprivate func trials(_ target: Rotation.Target) -> [Trial] {
        let family =
            switch target {
            case .key(let key): key.kind.family
            case .chain(let chain): chain.leaf.key.kind.family
            }
        let alike = sightings.filter { $0.chain.leaf.key.kind.family == family }
        return (alike.isEmpty ? sightings : alike).map { sighting in
            let (hypothetical, sameIssuer) =
                switch target {
                case .key(let key): (HypotheticalChain(sighting.chain, leaf: .key(key)), true)
                case .chain(let chain): (HypotheticalChain(chain), chain.issuer?.pin == sighting.chain.issuer?.pin)
                }
            return Trial(
                endpoint: endpoint.name, verdicts: verdicts(hypothetical),
                isServedAlready: sighting.chain.leaf.pin == target.pin && sameIssuer)
        }
    }
}
