import Model
import Support

/// What another machine has found is a finding here too, so that no host looks fine while its server says otherwise.
enum MachineProblemRule {
    static func findings(in survey: MachineSurvey, about hosts: [Host]?) -> [Finding] {
        survey.machines.filter { $0.bears(on: hosts) }.flatMap(\.findings)
            .filter { finding in finding.endpoint.flatMap { hosts?.contains($0.host) } ?? true }
            .map { finding in
                guard finding.state == .blind || finding.code == .configRejected else { return finding }
                var gap = Gap(
                    .onMachine(inputs(lackingIn: finding)), endpoint: finding.endpoint, release: finding.release)
                gap.addresses = finding.addresses
                return finding.reporting(gap)
            }
    }

    /// A machine reports its gaps only as findings.
    private static func inputs(lackingIn finding: Finding) -> Inputs {
        switch finding.code {
        case .pinsUnreadable, .pinsMissing, .configRejected: finding.release == nil ? .all : [.pins, .verdicts]
        case .fileUnreadable, .stateUnusable, .fileNotWritten: .all
        case .renewalUnknown: finding.endpoint == nil ? [.lineages, .lineagesIfAny] : .nextKey
        case .unreachable, .massFailure, .pathDependent: .verdicts
        default: []
        }
    }
}

extension MachineReport {
    /// Nil stands for all hosts.
    func bears(on hosts: [Host]?) -> Bool {
        guard let hosts else { return true }
        let reported = renewals.map(\.endpoint) + findings.compactMap(\.endpoint)
        return reported.isEmpty || reported.contains { hosts.contains($0.host) }
    }
}
