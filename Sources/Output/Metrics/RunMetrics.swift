import Checks
import FoundationEssentials
import Model
import Planning
import Support
import Verdicts
import Wording

extension OutputFormat {
    static let prometheus: OutputFormat = OutputFormat(
        name: "prometheus",
        failure: { _ in
            var metrics = Metrics()
            metrics.add(exitCode: 3)
            return metrics.text
        },
        render: { output in
            let evaluation = output.evaluation
            var metrics = Metrics()
            if evaluation.subject == .servers {
                metrics.add(Overview(evaluation, history: nil))
            } else {
                metrics.add([MetricFamily(counting: evaluation.findings)])
            }
            let decisions = evaluation.candidates.compactMap(\.candidate.outcome?.decision)
            if evaluation.subject == .hook {
                metrics.add(
                    "pinwatch_hook_decision_info", "What the hook did with the renewed certificate.",
                    decisions.map {
                        (
                            [
                                ("name", $0.name), ("action", $0.action.rawValue), ("folder", $0.folder ?? ""),
                                ("pin", $0.key.base64),
                            ], 1
                        )
                    })
            }
            metrics.add(exitCode: output.exitCode)
            if [.servers, .renewals, .hook].contains(evaluation.subject) {
                var report = MachineReport(
                    name: "", hostname: output.hostname, lastSeen: evaluation.time, interval: nil)
                report.renewals = evaluation.renewals
                report.problems = evaluation.findings.problemsForCentre(from: .probe)
                metrics.add(report.families)
            }
            return metrics.text
        })
}

extension Metrics {
    fileprivate mutating func add(exitCode: Int32) {
        add(
            "pinwatch_exit_code", "0 fine, 1 warning or unknown, 2 critical, 3 could not do the job.",
            value: Double(exitCode))
    }

    package mutating func add(_ families: [MetricFamily]) {
        for family in families {
            add(
                family.name, family.help,
                family.samples.map { sample in (sample.labels.sorted { $0.key < $1.key }.map { ($0, $1) }, sample.value)
                })
        }
    }
}

extension MetricFamily {
    package static let findingsName: String = "pinwatch_findings"
    static let findingsHelp: String = "Findings, after waivers and tolerance."

    package init(counting findings: [Finding]) {
        let labels = findings.map {
            [
                "host": $0.host, "port": $0.port.map(String.init), "code": $0.code.rawValue,
                "severity": $0.severity.rawValue,
            ]
        }
        self.init(
            MetricFamily.findingsName, MetricFamily.findingsHelp,
            labels.grouped { $0 }.map { Sample($0[0], Double($0.count)) })
    }
}

extension Evaluation {
    /// Each lineage that it read, at each of its endpoints.
    package var renewals: [MachineReport.Renewal] {
        let seen =
            endpoints.map { ($0.judged.files, $0.judged.settings) }
            + candidates.flatMap { result in result.candidate.endpoints.map { (result.candidate.files, $0) } }
        return seen.flatMap { files, endpoint in
            files.lineages.map { MachineReport.Renewal($0, in: files, at: endpoint) }
        }
    }
}

extension [Finding] {
    private static let renewalCodes: Set<FindingCode> = [
        .renewalWillRekey, .renewalOverdue, .renewalMoved, .renewalBlocked, .notDeployed, .hookIneffective, .expiring,
        .pinsStale,
    ]

    /// Those that a centre may not see for itself, which advice on the apps' pins is not. One that was waived is among
    /// them, so that the centre does not take it for mended. What another machine reported is not passed on.
    package func problemsForCentre(from source: MachineReport.Problem.Source) -> [MachineReport.Problem] {
        let all = filter { finding in
            var unwaived = finding
            unwaived.severity = finding.waiver == nil ? finding.severity : finding.code.descriptor.severity
            let matters =
                unwaived.severity == .critical || unwaived.state == .blind || Self.renewalCodes.contains(finding.code)
            return matters && unwaived.severity > .info && finding.machine == nil
                && ![.fleetUnavailable, .unwatchedPattern].contains(finding.code)
                && (!finding.isHeldBack || finding.code == .renewalBlocked)
        }
        .mostSevereFirst.lazy.flatMap(\.perRelease)
        var kept = [Finding](all.prefix(Limits.machineFindings + 1))
        if kept.count > Limits.machineFindings {
            // While this is reported, the centre takes no absent finding for mended.
            kept[Limits.machineFindings] = Finding(
                .fileNotWritten, subject: "too many findings from the " + source.rawValue,
                "Only the \(Limits.machineFindings) gravest findings fit in the metrics file.",
                fix: "Run `pinwatch check` on that machine to see them all.")
        }
        return kept.map { MachineReport.Problem($0, source: source) }
    }
}
