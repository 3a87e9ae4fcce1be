import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// One host as its row on the dashboard tells it.
package struct HostSummary: Sendable {
    /// How one app's users fare.
    package struct AppOutcome: Hashable, Sendable {
        package var isPinned: Bool = false
        package var out: [ReleaseInfo] = []
        package var unknown: [ReleaseInfo] = []
        /// Builds that have not shipped, and would be refused.
        package var upcoming: [ReleaseInfo] = []
        /// Refused or unknown, with the config's consent.
        package var accepted: [ReleaseInfo] = []
    }

    package let status: EndpointStatus
    /// Its own, and those of the hook, the apps and other machines that name it. Most severe first.
    package let findings: [Finding]
    package let machines: [MachineStatus]

    /// A daemon should have probed it again by now.
    package let isOverdue: Bool

    private var judged: JudgedEndpoint { status.judged }

    /// The most pressing of its findings.
    package var lead: Finding? { findings.filter { $0.severity > .info }.min { $0.state < $1.state } }

    /// Nil if it is fine. A host whose verdicts are not all known is not, and an old look does not show that it is.
    package var state: AlertState? {
        let isBlind = status.result.gaps.contains { $0.kind == .unknownVerdict } || judged.catalog.releases.isEmpty
        let worst = lead?.state
        return isBlind && worst.map({ $0 > .held }) != false ? .blind : worst ?? (isOverdue ? .blind : nil)
    }

    /// The lineages that renew it, here and on other machines.
    package var renewals: [MachineReport.Renewal] {
        judged.files.lineages.map { MachineReport.Renewal($0, in: judged.files, at: judged.settings) }
            + machines.flatMap(\.report.renewals).filter { $0.endpoint.host == judged.host }
    }

    /// Equal for hosts whose apps fare alike.
    package struct OutcomeBasis: Hashable {
        let outcomes: [Outcome]
        let refusedByDevices: [Cohort]
        let pinning: [ObjectIdentifier]
    }

    /// Nil if more than its verdicts bears on its apps' outcomes.
    package var outcomeBasis: OutcomeBasis? {
        guard judged.observations.count == 1, judged.chains.count == 1,
            !findings.contains(where: { $0.isRefusal && ($0.machine != nil || $0.waiver != nil) })
        else { return nil }
        let table = judged.observations[0].verdicts
        return OutcomeBasis(
            outcomes: table.outcomes, refusedByDevices: table.cohorts { $0.stage == .device },
            pinning: judged.pinningCohorts.releases.map(ObjectIdentifier.init))
    }

    /// For each app of `releases`, which are the catalog's, app by app.
    package func outcomes(of releases: [[Release]]) -> [AppOutcome] {
        let isClear =
            judged.observations.allSatisfy { $0.chain != nil && !$0.verdicts.hasResult { $0.outcome != .connects } }
            && !judged.catalog.releases.contains(where: \.hasLostPins)
        let failing =
            isClear
            ? [:]
            : Dictionary(
                grouping: judged.worstVerdicts.filter { $0.outcome != .connects }, by: \.cohort.release.info.app)
        let accepted = acceptedCohorts(among: failing.values.flatMap(\.self))
        let reported = findings.filter { $0.machine != nil && $0.state == .outage }
        let pinning = Set(judged.pinningCohorts.releases.map(ObjectIdentifier.init))
        return releases.map { own in
            let verdicts = failing[own[0].info.app] ?? []
            func users(_ test: (Verdict) -> Bool) -> [ReleaseInfo] { verdicts.filter(test).map(\.release) }
            let elsewhere = own.map(\.info).filter { info in
                reported.contains { $0.release?.isSameRelease(as: info) ?? (info.status == .live) }
            }
            return AppOutcome(
                isPinned: own.contains { pinning.contains(ObjectIdentifier($0)) },
                out: (users { $0.outcome == .refused && $0.release.status == .live && !accepted.contains($0.cohort) }
                    + elsewhere).joinedByRelease,
                unknown: users { $0.outcome == .unknown && !accepted.contains($0.cohort) }.joinedByRelease,
                upcoming: users {
                    $0.outcome == .refused && $0.release.status == .upcoming && !accepted.contains($0.cohort)
                }.joinedByRelease,
                accepted: users { accepted.contains($0.cohort) }.joinedByRelease)
        }
    }

    /// Retired, within `tolerate`, or waived. A device's refusal of a host that its app does not use is none.
    package func acceptedCohorts(among failing: [Verdict]) -> Set<Cohort> {
        guard !failing.isEmpty else { return [] }
        let refusals = findings.filter { $0.isRefusal && $0.machine == nil && !$0.addresses.isEmpty }
        let (waived, standing) = (refusals.filter { $0.waiver != nil }, refusals.filter { $0.severity > .info })
        let apps = judged.concernedApps
        let excused = failing.filter { verdict in
            func covers(_ finding: Finding) -> Bool { finding.release == nil || finding.isAbout(verdict.release) }
            return verdict.outcome == .refused
                && (waived.contains(where: covers) && !standing.contains(where: covers)
                    || verdict.result.stage == .device && !apps.contains(verdict.release.app))
        }
        let open = judged.chains.isEmpty ? [] : failing.map(\.cohort).accepted
        return judged.acceptedLosses.union(excused.map(\.cohort)).union(open)
    }
}

extension Overview {
    /// In the order of `statuses`.
    package var hosts: [HostSummary] {
        let machines = evaluation.machineStatuses
        var machinesByHost: [Host: [MachineStatus]] = [:]
        for machine in machines {
            let reported = machine.report.renewals.map(\.endpoint) + machine.findings.compactMap(\.endpoint)
            for host in reported.map(\.host).distinct { machinesByHost[host, default: []].append(machine) }
        }
        let general = Dictionary(grouping: evaluation.general.flatMap(\.findings), by: \.host)
        let unread = general[nil]?.filter { [.fleetUnavailable, .monitorBehind].contains($0.code) } ?? []
        return statuses.map { status in
            let name = status.judged.name
            let hostMachines = machinesByHost[name.host] ?? []
            let named = (general[name.host.name] ?? []).filter {
                $0.port ?? name.port == name.port || $0.machine != nil
            }
            let shared =
                hostMachines.flatMap(\.findings).filter { $0.host == nil }
                + unread.filter { $0.code == .monitorBehind || !hostMachines.isEmpty }
            let all =
                named.isEmpty && shared.isEmpty
                ? status.result.findings : (status.result.findings + named + shared).distinct(by: \.id)
            let age = evaluation.time.timeIntervalSince(status.judged.time)
            return HostSummary(
                status: status, findings: all.mostSevereFirst, machines: hostMachines,
                isOverdue: interval.map { age > 2 * $0 + 60 } ?? false)
        }
    }
}
