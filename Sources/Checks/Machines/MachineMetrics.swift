import FoundationEssentials
import Support

/// A report as metrics, and back. The names and labels here are a contract.
extension MachineReport {
    package static let metricPrefix: String = "pinwatch_machine_"
    package static let lastRunMetric: String = metricPrefix + "last_run_timestamp_seconds"
    package static let servedMetric: String = "pinwatch_served_pin_info"
    private static let renewalMetric: String = metricPrefix + "renewal_info"
    private static let dueMetric: String = metricPrefix + "renewal_due_timestamp_seconds"
    private static let expiryMetric: String = metricPrefix + "certificate_expiry_timestamp_seconds"
    private static let findingMetric: String = metricPrefix + "finding_info"
    private static let deadlineMetric: String = metricPrefix + "finding_deadline_timestamp_seconds"
    private static let intervalMetric: String = metricPrefix + "interval_seconds"
    private static let lineageLabels: [String] = ["host", "port", "client", "lineage", "pin"]

    /// Whether a label is pinwatch's own, and not one that Prometheus has added.
    package static func isOwnLabel(_ name: String) -> Bool {
        name.hasPrefix("exported_")
            || (lineageLabels + Problem.labelNames + ["__name__", "next_key", "guard", "hostname", "file", "key"])
                .contains(name)
    }

    /// The time of the run comes last, so that a file which is cut short is not taken for a whole one.
    package var families: [MetricFamily] {
        typealias Sample = MetricFamily.Sample
        func labels(_ renewal: Renewal) -> [String: String?] {
            let values = [
                renewal.endpoint.host.name, String(renewal.endpoint.port), renewal.client, renewal.name, renewal.pin,
            ]
            return Dictionary(uniqueKeysWithValues: zip(MachineReport.lineageLabels, values))
        }
        func times(_ date: (Renewal) -> Date?) -> [Sample] {
            renewals.compactMap { renewal in date(renewal).map { Sample(labels(renewal), $0.timeIntervalSince1970) } }
        }
        return [
            MetricFamily(
                MachineReport.renewalMetric, "A lineage on this machine, its next key and its guard.",
                renewals.map {
                    Sample(labels($0).merging(["next_key": $0.nextKey, "guard": $0.guarding.rawValue]) { $1 }, 1)
                }),
            MetricFamily(MachineReport.dueMetric, "When the lineage is next renewed.", times(\.due)),
            MetricFamily(MachineReport.expiryMetric, "The end of the lineage's newest certificate.", times(\.notAfter)),
            MetricFamily(
                MachineReport.findingMetric, "A finding on this machine, such as a held renewal.",
                problems.map { Sample($0.labels, 1) }),
            MetricFamily(
                MachineReport.deadlineMetric, "When the finding turns into an outage.",
                problems.compactMap { problem in
                    problem.deadline.map { Sample(["id": problem.id], $0.timeIntervalSince1970) }
                }),
            MetricFamily(
                MachineReport.intervalMetric, "The time between runs of the timer.",
                interval.map { [Sample([:], $0)] } ?? []),
            MetricFamily(
                MachineReport.lastRunMetric, "When pinwatch last ran on this machine.",
                [Sample(["hostname": hostname], lastSeen.timeIntervalSince1970)]),
        ]
    }

    /// Nil unless the metrics tell when it ran.
    package init?(name: String, families: [MetricFamily]) {
        func date(_ sample: MetricFamily.Sample?) -> Date? {
            // Up to the year 9999, as in a certificate.
            sample.flatMap { (0...253_402_300_799).contains($0.value) ? Date(timeIntervalSince1970: $0.value) : nil }
        }
        func byKey(_ metric: String, _ labels: [String]) -> [[String?]: MetricFamily.Sample] {
            Dictionary(families.samples(metric).map { sample in (labels.map { sample[$0] }, sample) }) { first, _ in
                first
            }
        }
        let run = families.samples(MachineReport.lastRunMetric).max { $0.value < $1.value }
        guard let lastSeen = date(run) else { return nil }
        let interval = families.samples(MachineReport.intervalMetric).first.flatMap {
            (1...31 * .day).contains($0.value) ? $0.value : nil
        }
        self.init(name: name, hostname: run?["hostname"] ?? "", lastSeen: lastSeen, interval: interval)
        let labels = MachineReport.lineageLabels
        let dues = byKey(MachineReport.dueMetric, labels)
        let ends = byKey(MachineReport.expiryMetric, labels)
        let deadlines = byKey(MachineReport.deadlineMetric, ["id"])
        renewals = families.samples(MachineReport.renewalMetric).distinct { sample in labels.map { sample[$0] } }
            .compactMap { sample in
                let key = labels.map { sample[$0] }
                return sample.endpoint.map {
                    Renewal(
                        endpoint: $0, client: sample["client"] ?? "", name: sample["lineage"] ?? "",
                        nextKey: sample["next_key"] ?? "unknown",
                        guarding: sample["guard"].flatMap(Guard.init) ?? .unknown, pin: sample["pin"],
                        due: date(dues[key]), notAfter: date(ends[key]))
                }
            }
        problems = families.samples(MachineReport.findingMetric).distinct { $0["id"] }.map { sample in
            let known = Problem.labelNames.compactMap { name in sample[name].map { (name, $0) } }
            return Problem(labels: Dictionary(uniqueKeysWithValues: known), deadline: date(deadlines[[sample["id"]]]))
        }
    }
}
