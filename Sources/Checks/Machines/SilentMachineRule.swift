import FoundationEssentials
import Model
import Support

/// A machine has stopped reporting, or none can be read.
enum SilentMachineRule {
    static func findings(in survey: MachineSurvey, about hosts: [Host]?, at time: Date) -> [Finding] {
        guard survey.failure == nil, !survey.machines.isEmpty else { return [finding(unread: survey)] }
        let isEmptied = survey.machines.count > 1 && survey.machines.allSatisfy { $0.missingSince != nil }
        let forgotten = survey.memoryFailure.map { cause in
            Finding(
                .fleetUnavailable, subject: "memory", cause: "memory",
                .outside(.machinesForgotten(cause: "\(cause)"))
            ).reporting(Gap(.machinesUnavailable))
        }
        return (isEmptied ? [finding(unread: survey)] : []) + [forgotten].compactMap(\.self)
            + survey.machines.filter { survey.isSilent($0, at: time) && $0.bears(on: hosts) }.map {
                finding(for: $0, in: survey, at: time)
            }
    }

    private static func finding(unread survey: MachineSurvey) -> Finding {
        Finding(
            .fleetUnavailable, cause: "", .outside(.machinesUnread(source: survey.source, failure: survey.failure))
        ).reporting(Gap(.machinesUnavailable))
    }

    private static func finding(for machine: MachineReport, in survey: MachineSurvey, at time: Date) -> Finding {
        let age = time.timeIntervalSince(machine.lastSeen)
        let isBrief =
            age < survey.timeout(with: machine)
            && machine.missingSince.map { time.timeIntervalSince($0) < survey.grace } == true
        var finding = Finding(
            .machineSilent, severity: isBrief ? .info : .warning, subject: machine.name,
            .outside(.machineSilent(machine, source: survey.source, isClockWrong: age < 0)))
        finding.machine = machine.name
        return finding.reporting(Gap(.machineSilent, kind: isBrief ? .minor : nil))
    }
}
