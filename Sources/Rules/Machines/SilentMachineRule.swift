import FoundationEssentials
import Model
import Support

/// A machine has stopped reporting, or none can be read.
enum SilentMachineRule: FleetRule {
    static let questions: Questions = .machines

    static func findings(in run: Run) -> [Finding] {
        guard let survey = run.evidence.machines else { return [] }
        guard survey.failure == nil, !survey.machines.isEmpty else { return [finding(unread: survey)] }
        let isEmptied = survey.machines.count > 1 && survey.machines.allSatisfy { $0.missingSince != nil }
        return (isEmptied ? [finding(unread: survey)] : [])
            + survey.machines.filter { survey.isSilent($0, at: run.time) && run.isConcerned(with: $0) }.map {
                finding(for: $0, in: survey, at: run.time)
            }
    }

    private static func finding(unread survey: MachineSurvey) -> Finding {
        Finding(
            .fleetUnavailable, cause: "", "Nothing tells what is happening on the other machines.",
            detail: survey.failure.map { "\(survey.source) could not be read: \($0)." }
                ?? "No machine reports to \(survey.source).",
            fix: survey.failure == nil
                ? "Set `metrics_file` on each server, and see that it is collected."
                : "Mend the way to it, or correct `fleet` in the config."
        ).reporting(Gap(.machinesUnavailable))
    }

    private static func finding(for machine: MachineReport, in survey: MachineSurvey, at time: Date) -> Finding {
        let age = time.timeIntervalSince(machine.heard)
        let isBrief =
            age < survey.patience(with: machine)
            && machine.missingSince.map { time.timeIntervalSince($0) < survey.grace } == true
        let how =
            if let failure = machine.failure {
                "Its file cannot be read: \(failure)."
            } else if machine.missingSince != nil {
                "Its metrics are gone from \(survey.source)."
                    + (machine.wasHeard ? " It was last heard at \(machine.heard.iso)." : "")
            } else {
                "Its last run was at \(machine.heard.iso)\(age < 0 ? ", so one of the clocks is wrong" : "")."
            }
        let hosts = machine.renewals.map(\.endpoint.label).distinct
        var finding = Finding(
            .machineSilent, severity: isBrief ? .info : .warning, subject: machine.name,
            "\(machine.title) is silent, so a held renewal there would go unseen.",
            detail: how + (hosts.isEmpty ? "" : " It renews \(listed(hosts))."),
            fix:
                "See that its timer and its node_exporter run. If it is gone for good, list \(machine.name) under `fleet.retired`."
        )
        finding.machine = machine.name
        return finding.reporting(Gap(.machineSilent, kind: isBrief ? .minor : nil))
    }
}
