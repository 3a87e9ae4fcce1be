import Config
import FoundationEssentials
import Model
import Support
import System
import Transfer

/// An instant query's answer.
private struct QueryAnswer: Decodable {
    struct Vector: Decodable { let result: [Series] }

    struct Series: Decodable {
        private enum CodingKeys: CodingKey { case metric, value }

        let sample: MetricFamily.Sample

        init(from decoder: any Decoder) throws {
            let members = try decoder.container(keyedBy: CodingKeys.self)
            var pair = try members.nestedUnkeyedContainer(forKey: .value)
            _ = try pair.decode(Double.self)
            sample = MetricFamily.Sample(
                try members.decode([String: String].self, forKey: .metric), Double(try pair.decode(String.self)) ?? .nan
            )
        }
    }

    let data: Vector
    /// Thanos and its like say here that the answer is partial.
    let warnings: [String]?
}

extension MachineReading {
    /// How far back Prometheus is asked for machines that have vanished.
    private static let memory: String = "30d"

    init(prometheus address: ServiceAddress, options: Options) throws {
        func ask(_ query: String) throws -> [MetricFamily.Sample] {
            let path = address.url.hasSuffix("/api/v1/query") ? "" : "/api/v1/query"
            let reply = try address.get(
                path, query: ["query": query], timeout: options.timeout, environment: options.environment)
            let body = Data(try reply.requireSuccess())
            guard let answer = try? JSONDecoder().decode(QueryAnswer.self, from: body) else {
                throw Failure.system("its answer is not that of Prometheus's query API")
            }
            if let warning = answer.warnings?.first {
                throw Failure.system("its answer may be partial: \(warning.quoted)")
            }
            return answer.data.result.map(\.sample)
        }
        func machines(in samples: [MetricFamily.Sample], metric: String? = nil) -> [MachineReport] {
            samples.grouped(by: MachineReading.machine).compactMap { own in
                let families = own.map { MetricFamily(metric ?? $0.labels["__name__"] ?? "", "", [$0]) }
                return MachineReport(name: MachineReading.machine(of: own[0]), families: families)
            }
        }
        let lastRun = MachineReport.lastRunMetric
        reports = machines(in: try ask("{__name__=~\"\(MachineReport.metricPrefix).*\"}"))
        let present = Set(reports.map(\.name))
        for var past in machines(in: try ask("max_over_time(\(lastRun)[\(MachineReading.memory)])"), metric: lastRun)
        where !present.contains(past.name) {
            past.missingSince = past.heard
            reports.append(past)
        }
        served = try ask(MachineReport.servedMetric).map { sample in
            (sample.labels["region"] ?? MachineReading.machine(of: sample), MachineReading.machine(of: sample), sample)
        }
    }

    /// Agents in several regions may each call their own machine `localhost`. The target's other labels then tell them apart.
    private static func machine(of sample: MetricFamily.Sample) -> String {
        let instance = sample.labels["instance"] ?? sample.labels["job"] ?? "unnamed"
        let host = try? TypedHost(instance).host.name
        let isLocal = host == "localhost" || host.flatMap(IPAddress.init)?.isLoopback == true
        let places = sample.labels.filter { isLocal && $0.key != "instance" && !MachineReport.isOwnLabel($0.key) }
            .sorted { $0.key < $1.key }
        return MachineReport.name((places.map(\.value) + [instance]).joined(separator: "/"), file: sample["file"])
    }
}
