import Checks
import Config
import FoundationEssentials
import Loading
import Support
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

    /// `known` are the names of the machines that were read before.
    init(prometheus address: ServiceAddress, known: Set<String>, options: Options) throws {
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
        let lastRun = MachineReport.lastRunMetric
        let now = try ask("{__name__=~\"\(MachineReport.metricPrefix).*\"}")
        let past = try ask("max_over_time(\(lastRun)[\(MachineReading.memory)])")
        let names = MachineNames(running: now.filter { $0.labels["__name__"] == lastRun }, past: past, known: known)
        func machines(in samples: [MetricFamily.Sample], metric: String? = nil) -> [MachineReport] {
            samples.grouped(by: names.name).compactMap { own in
                let families = own.map { MetricFamily(metric ?? $0.labels["__name__"] ?? "", "", [$0]) }
                return MachineReport(name: names.name(of: own[0]), families: families)
            }
        }
        reports = machines(in: now)
        renamed = names.shared
        let present = Set(reports.map(\.name))
        for var gone in machines(in: past, metric: lastRun) where !present.contains(gone.name) {
            gone.missingSince = gone.lastSeen
            reports.append(gone)
        }
        served = try ask(MachineReport.servedMetric).map {
            ($0.labels["region"] ?? names.name(of: $0), names.name(of: $0), $0)
        }
    }
}
