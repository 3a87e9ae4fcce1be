import Model

/// What another machine has found is a finding here too, so that no host looks fine while its server says otherwise.
enum MachineProblemRule: FleetRule {
    static let questions: Questions = .machines

    static func findings(in run: Run) -> [Finding] {
        (run.evidence.machines?.machines ?? []).filter(run.isConcerned).flatMap(\.findings)
            .filter { finding in finding.endpoint.flatMap { run.hosts?.contains($0.host) } ?? true }
            .map { finding in
                guard finding.state == .blind || finding.code == .configRejected else { return finding }
                return finding.reporting(
                    Gap(.onMachine(finding.code), endpoint: finding.endpoint, release: finding.release))
            }
    }
}

extension Run {
    /// Whether the machine bears on the hosts that are asked about.
    func isConcerned(with machine: MachineReport) -> Bool {
        guard let hosts else { return true }
        let own = machine.renewals.map(\.endpoint) + machine.findings.compactMap(\.endpoint)
        return own.isEmpty || own.contains { hosts.contains($0.host) }
    }
}
