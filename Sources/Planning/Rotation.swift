import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// Where the move of a host to another key stands.
package struct Rotation: Sendable {
    package enum Target: Sendable {
        case key(PublicKey)
        /// A certificate that has been issued, perhaps by another CA, and why a server could not load its file.
        case chain(Chain, loadErrors: [InputError])

        package var key: PublicKey {
            switch self {
            case .key(let key): key
            case .chain(let chain, _): chain.leaf.key
            }
        }
    }

    package enum Step: Int, CaseIterable, Comparable, Sendable {
        case addPin = 1
        case ship, wait, switchKey, dropOldPin

        package var advice: String {
            switch self {
            case .addPin:
                "Make the new key, or choose the new CA. Add its pin to the app, remove none, and move any expiry forward."
            case .ship: "Ship the release that has the new pin."
            case .wait: "Wait until few enough users are on releases without the new pin."
            case .switchKey: "Switch the server, watch for failures, and keep the old key."
            case .dropOldPin: "In the next release, add a fresh backup. Drop the old pin once no host serves that key."
            }
        }

        package static func < (left: Step, right: Step) -> Bool { left.rawValue < right.rawValue }
    }

    package let endpoint: HostPort
    package let present: [Pin]
    package let target: Pin?
    /// Other endpoints that serve the present key, and so would move with it.
    package let sharing: [HostPort]
    package let evaluation: Evaluation
    package let isSafe: Bool
    /// A backup key to which the switch is safe today, where it is not to the target.
    package private(set) var readyBackup: KeyFile?

    /// `others` are all the other watched endpoints.
    package init(
        of own: EndpointEvidence, others: [EndpointEvidence], to target: Target?, catalog: ReleaseCatalog, at time: Date
    ) {
        let present = own.chains.map(\.leaf.pin).distinct
        let sharers = others.filter { $0.chains.contains { present.contains($0.leaf.pin) } }
        // A host that was not seen whole, and for which an app pins the present key, may well share it.
        let unseen = others.filter { other in
            other.observations.contains { $0.failure != nil }
                && catalog.releases.contains {
                    $0.pins(for: other.endpoint.host, at: time).contains { present.contains($0.pin) }
                }
        }
        let probed = Set(([own] + others).map(\.endpoint.host))
        let candidates = ([own] + sharers).flatMap { seen -> [Candidate] in
            // Pinned names on the certificate move with it, also those that nothing watches.
            let named = catalog.pinnedEndpoints(named: seen.chains.flatMap(\.leaf.hostNames))
            let unwatched = named.filter { !probed.contains($0.host) }
            return target.map { Rotation.candidates(for: $0, at: seen, and: unwatched, time: time) } ?? []
        }
        endpoint = own.endpoint.name
        self.present = present
        self.target = target?.key.pin
        sharing = sharers.map(\.endpoint.name)
        let switching = review(.rotation(candidates, served: [own] + unseen), catalog: catalog, at: time)
        evaluation = switching.evaluation
        isSafe = !candidates.isEmpty && switching.decision.isSafe
        guard !isSafe else { return }
        var plain = own
        plain.endpoint.backupKeys = []
        readyBackup = own.endpoint.backupKeys.first { backup in
            !present.contains(backup.key.pin)
                && Rotation(of: plain, others: others, to: .key(backup.key), catalog: catalog, at: time).isSafe
        }
    }

    /// When few enough users will be left on the releases that lack the new pin, by the trend in the apps' tables. Nil
    /// if there is no wait, or if some app's figures do not tell.
    package var endOfWait: Day? {
        guard step == .wait else { return nil }
        let behind = verdicts.filter { $0.release.status == .live && ($0.outcome != .connects || $0.isOpen) }
        let days = behind.grouped(by: \.release.app).map { app -> Day? in
            let releases = app.map(\.release.whole).distinct
            let goal = max(app[0].cohort.release.tolerate, ShareTrend.negligible)
            guard !releases.allSatisfy({ $0.share != nil }) || releases.compactMap(\.share).reduce(0, +) > goal else {
                return evaluation.time.day
            }
            return evaluation.catalog.settings.shareTrends[releases[0].app]?.day(when: releases, reach: goal)
        }
        return days.contains(nil) ? nil : days.compactMap(\.self).max()
    }

    /// Who would be refused if the switch were made today.
    package var refused: [ReleaseInfo] { verdicts.filter { $0.outcome == .refused }.map(\.release).joinedByRelease }

    package var step: Step {
        let endpointCandidates = evaluation.candidates.map(\.candidate).filter { $0.endpoints[0].name == endpoint }
        guard !endpointCandidates.isEmpty else { return .addPin }
        if endpointCandidates.allSatisfy(\.isServedAlready) { return .dropOldPin }
        guard !isSafe else { return .switchKey }
        let behind = Set(evaluation.candidates.flatMap(\.findings).filter { $0.severity > .info }.compactMap(\.release))
        let ready = Set(verdicts.map(\.release.whole)).subtracting(
            verdicts.filter { ($0.outcome != .connects || $0.isOpen) && $0.result.stage != .device }.map(
                \.release.whole))
        // An app is as far as its readiest release, and the rotation as far as its slowest app.
        let appSteps = Set(behind.map(\.app)).map { app -> Step in
            if behind.contains(where: { $0.app == app && $0.status == .upcoming }) { return .addPin }
            let statuses = ready.filter { $0.app == app }.map(\.status)
            return statuses.contains(.live) ? .wait : statuses.contains(.upcoming) ? .ship : .addPin
        }
        return appSteps.min() ?? .addPin
    }

    private var verdicts: [Verdict] {
        evaluation.candidates.flatMap(\.endpoints).flatMap(\.chains).flatMap(\.verdicts).filter {
            $0.result.pinned || $0.isOpen || $0.isLockout
        }
    }

    /// The target in place of each served chain that it would replace: those of its type of key, if there are any.
    /// Nothing is named as replaced, since a rotation asks whether everyone is ready, also those who are refused now.
    private static func candidates(for target: Target, at seen: EndpointEvidence, and unwatched: [Endpoint], time: Date)
        -> [Candidate]
    {
        let served = seen.chains.distinct(by: \.served)
        let alike = served.filter { $0.leaf.key.kind.family == target.key.kind.family }
        return (alike.isEmpty ? served : alike).map { present in
            var adjusted = seen.endpoint
            // The server's certificate of the other type stays.
            adjusted.serves = Endpoint.KeyType.allCases.filter { type in
                served.contains { $0.leaf.key.kind.family == type.usualKind.family }
            }
            let endpoints = [adjusted] + unwatched.filter { present.leaf.covers($0.host) }
            var candidate: Candidate
            switch target {
            case .key(let key):
                candidate = Candidate(HypotheticalChain(present, leaf: .key(key)).chain(at: time), for: endpoints)
            case .chain(let chain, let loadErrors):
                candidate = Candidate(chain, for: endpoints)
                candidate.loadErrors = loadErrors
            }
            candidate.served = present
            candidate.files.keyHits = seen.files.keyHits
            candidate.serverLimits = HandshakeLimits(seen.observations.map(\.limits)).intersection([
                .noTLS12, .noTLS13, .noECDHE, present.leaf.key.kind == target.key.kind ? .refusesSomeHello : [],
            ])
            candidate.isServedAlready =
                present.leaf.pin == target.key.pin && present.issuer?.pin == candidate.chain.issuer?.pin
            return candidate
        }
    }
}
