import Model
import Support
import Verdicts

/// A cohort is refused by its pins, by the anchors that stand in for them, or by a root or a limit of its devices.
enum LockoutRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.chains.contains(where: { $0.verdicts.hasResult(where: \.isLockout) }) else { return [] }
        let accepted = endpoint.acceptedLosses
        let apps = endpoint.concernedApps
        return endpoint.chains.flatMap { served -> [Finding] in
            func finding(_ verdict: Verdict, subject: String, cause: String, _ fact: RefusalFact) -> Finding {
                let isAccepted = accepted.contains(verdict.cohort)

                return Finding(
                    isAccepted ? .lockoutAccepted : .lockout, endpoint: endpoint.name, addresses: served.addresses,
                    release: verdict.release, place: verdict.result.place, subject: subject, cause: cause,
                    .refusal(fact)
                ).taking(isAccepted ? .lossAccepted : nil)
            }
            let lockouts = served.verdicts.having(\.isLockout)
            guard !lockouts.isEmpty else { return [] }
            let issuer = served.chain.issuer ?? served.leaf
            let recovery = RecoveryAdvice(from: served, at: endpoint)
            let byPins = grouped(lockouts.filter { $0.result.stage == .pins }, at: endpoint, advice: recovery.basis) {
                verdict in
                var lockout = finding(
                    verdict, subject: served.lockoutSubject, cause: issuer.pin.base64,
                    .byPins(why: verdict.result.detail, steps: recovery.steps(for: verdict.cohort)))
                lockout.command = lockout.state == .outage ? recovery.command(for: verdict.cohort) : nil
                return lockout
            }
            let byDevices = lockouts.filter { $0.result.stage == .device && apps.contains($0.release.app) }
            return byPins
                + byDevices.grouped(by: \.result.detail).flatMap { same in
                    let result = same[0].result
                    let advice = DeviceAdvice(for: same.map { ($0.cohort, $0.result) }, on: served, at: endpoint)
                    let subject = "device " + (result.lacksRoot ? "root" : result.reason?.rawValue ?? "")
                    return grouped(same, at: endpoint, advice: { _ in [] }) {
                        var lockout = finding(
                            $0, subject: subject, cause: result.detail, .byDevice(why: result.detail, advice))
                        lockout.obstacle = .devices
                        return lockout
                    }
                }
        }
    }

    /// All that a finding says, or that decides what becomes of it, apart from the release.
    private struct GroupKey: Hashable {
        let app: String
        let status: ReleaseInfo.Status
        /// Set for a release whose loss may be accepted by itself.
        let version: String?
        let devices: [Device?]
        let detail: String
        let advice: [String]
    }

    /// One finding for each verdict, or one for all the releases that are locked out alike.
    private static func grouped(
        _ verdicts: [Verdict], at endpoint: JudgedEndpoint, advice: (Cohort) -> [String], finding: (Verdict) -> Finding
    ) -> [Finding] {
        guard endpoint.groupsReleases else { return verdicts.map(finding) }
        let waived = endpoint.catalog.settings.waivers.compactMap(\.release)
        var releases: [Range<Int>] = []
        for index in verdicts.indices {
            if let last = releases.last, verdicts[last.lowerBound].cohort.release === verdicts[index].cohort.release {
                releases[releases.count - 1] = last.lowerBound..<index + 1
            } else {
                releases.append(index..<index + 1)
            }
        }
        return releases.grouped { own in
            let first = verdicts[own.lowerBound]
            let info = first.cohort.release.info
            return GroupKey(
                app: info.app, status: info.status,
                version: info.status == .upcoming || waived.contains(info.version) ? info.version : nil,
                devices: first.cohort.release.devices.declared.map(\.device), detail: first.result.detail,
                advice: advice(first.cohort))
        }.flatMap { alike in
            let cohorts = alike.joined().map { verdicts[$0].cohort }
            let firsts = alike.map { verdicts[$0.lowerBound] }
            guard alike.count > 1,
                case let group = endpoint.catalog.group(of: cohorts, places: firsts.map(\.result.place)),
                group.releases.count == alike.count
            else {
                return alike.joined().map { finding(verdicts[$0]) }
            }
            return [finding(firsts[0]).grouping(group)]
        }
    }
}

extension Finding {
    package var isLockoutByDevices: Bool { obstacle == .devices }
}

extension ServedChain {
    /// The subject of a lockout by pins on this chain: its key and its issuer's.
    package var lockoutSubject: String { "\(leaf.pin) \((chain.issuer ?? leaf).pin)" }
}
