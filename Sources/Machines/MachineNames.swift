import Checks
import Support
import System

/// Names the machines in Prometheus by their `instance`. Where several have one, the target's other labels go before it.
struct MachineNames {
    /// These differ between two scrapes of one machine.
    private static let scrapeLabels: Set<String> = ["job", "replica", "prometheus_replica"]

    /// The plain names that several machines have, or have had.
    let shared: Set<String>

    /// Each sample is the time of a machine's last run. One that has gone and had the same hostname was only labelled
    /// otherwise, unless it is `known` to have run beside the other.
    init(running: [MetricFamily.Sample], past: [MetricFamily.Sample], known: Set<String>) {
        let hostnames = Dictionary(grouping: running, by: MachineNames.plain).mapValues { $0.map { $0["hostname"] } }
        let others = past.filter { hostnames[MachineNames.plain($0)]?.contains($0["hostname"]) == false }
        let twins = (running + others).grouped(by: MachineNames.plain).filter {
            Set($0.map(MachineNames.full)).count > 1
        }
        let earlier = (running + past).filter {
            MachineNames.full($0) != MachineNames.plain($0) && known.contains(MachineNames.full($0))
        }
        shared = Set((twins.map { $0[0] } + earlier).map(MachineNames.plain))
    }

    func name(of sample: MetricFamily.Sample) -> String {
        shared.contains(MachineNames.plain(sample)) ? MachineNames.full(sample) : MachineNames.plain(sample)
    }

    /// Agents in several regions may each call their own machine `localhost`, so that always has all the labels.
    private static func plain(_ sample: MetricFamily.Sample) -> String { name(of: sample) { _ in false } }

    private static func full(_ sample: MetricFamily.Sample) -> String {
        name(of: sample) { !scrapeLabels.contains($0) }
    }

    private static func name(of sample: MetricFamily.Sample, with isWanted: (String) -> Bool) -> String {
        let instance = sample.labels["instance"] ?? sample.labels["job"] ?? "unnamed"
        let host = try? TypedHost(instance).host.name
        let isLocal = host == "localhost" || host.flatMap(IPAddress.init)?.isLoopback == true
        let places = sample.labels.filter {
            $0.key != "instance" && !MachineReport.isOwnLabel($0.key) && (isLocal || isWanted($0.key))
        }
        return MachineReport.name(
            (places.sorted { $0.key < $1.key }.map(\.value) + [instance]).joined(separator: "/"), file: sample["file"])
    }
}
