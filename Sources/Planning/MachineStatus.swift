import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// One other machine, with its findings as the centre has settled them.
package struct MachineStatus: Sendable {
    package let report: MachineReport
    package let findings: [Finding]
    /// Its facts are not known to be its present ones.
    package let isSilent: Bool

    package var holds: [Finding] { findings.filter { $0.code == .renewalBlocked && $0.severity > .info } }

    /// The most pressing state of its findings, or `silent`, or `ok`.
    package var state: String {
        let worst = findings.filter { $0.severity > .info }.map(\.state).min()
        return isSilent && worst.map({ $0 > .held }) != false ? "silent" : worst?.rawValue ?? "ok"
    }

    /// Its renewals, and the ends of the certificates whose renewals it holds back.
    func events(in catalog: ReleaseCatalog, from start: Date) -> [Event] {
        let keyWords = ["same": "It keeps the key", "new": "It makes a new key", "staged": "It brings another key"]
        let renewals = report.renewals.compactMap { renewal -> Event? in
            let endpointFindings = findings.filter { $0.endpoint == renewal.endpoint && $0.severity > .info }
            guard let due = renewal.due, !endpointFindings.contains(where: { $0.code == .renewalBlocked }) else {
                return nil
            }
            let refusing = endpointFindings.filter { $0.code == .renewalWillRekey }.compactMap(\.release)
            let sentences = [
                "On \(report.name), \(renewal.client) renews \(renewal.name) by about this day",
                keyWords[renewal.nextKey] ?? "Nothing tells whether it keeps the key",
                renewal.guarding == .guarded ? "The hook guards it" : nil, isSilent ? "That machine is silent" : nil,
            ]
            var event = Event(
                kind: .renewal, time: max(due, start), endpoint: renewal.endpoint,
                message: sentences.compactMap { $0.map { $0 + "." } }.joined(separator: " "), lockedOut: refusing)
            event.atRisk = endpointFindings.filter { $0.code == .renewalUnknown }.compactMap(\.release)
            return event
        }
        let stopped = findings.filter { [.renewalBlocked, .renewalWillFail].contains($0.code) }.compactMap {
            finding -> Event? in
            let end = finding.deadline ?? report.renewals.first { $0.endpoint == finding.endpoint }?.notAfter
            guard let endpoint = finding.endpoint, let end else { return nil }
            let apps = Set(catalog.releases.filter { $0.constrains(endpoint.host) }.map(\.info.app))
            let users = catalog.releases.map(\.info).filter {
                $0.status != .retired && (apps.isEmpty || apps.contains($0.app))
            }
            return Event(
                kind: .expiry, time: max(end, start), endpoint: endpoint,
                message: "The certificate on \(report.name) expires, and its renewal does not get through.",
                lockedOut: users)
        }
        return renewals + stopped
    }
}

extension Evaluation {
    package var machineStatuses: [MachineStatus] {
        guard let survey = machines else { return [] }
        let byMachine = Dictionary(grouping: findings.filter { $0.machine != nil }, by: \.machine)
        return survey.machines.map {
            MachineStatus(
                report: $0, findings: byMachine[$0.name] ?? [],
                isSilent: survey.failure != nil || survey.isSilent($0, at: time))
        }
    }

    /// What other machines' reports put in the forecast, by host.
    package var machineEvents: [Host: [Event]] {
        Dictionary(grouping: machineStatuses.flatMap { $0.events(in: catalog, from: time) }, by: \.endpoint.host)
    }
}

extension [Event] {
    /// One endpoint's events with those of the machines that renew it, which know what a probe has to guess. By date.
    package func adding(reported: [Event]?) -> [Event] {
        guard let reported else { return self }
        return (filter { !$0.isGuessedRenewal } + reported).sorted { $0.time < $1.time }
    }
}
