/// One metric and its samples, as Prometheus has them.
package struct MetricFamily: Sendable {
    package struct Sample: Sendable {
        /// An empty label is the same as none.
        package let labels: [String: String]
        package let value: Double

        package init(_ labels: [String: String?], _ value: Double) {
            self.labels = labels.compactMapValues { $0?.isEmpty == false ? $0 : nil }
            self.value = value
        }

        /// Prometheus renames a label that the target's own labels have too.
        package subscript(name: String) -> String? { labels["exported_" + name] ?? labels[name] }

        package var endpoint: HostPort? { HostPort(canonical: self["host"], port: self["port"].flatMap { Int($0) }) }
    }

    package let name: String
    package var help: String
    package var samples: [Sample]

    package init(_ name: String, _ help: String = "", _ samples: [Sample] = []) {
        self.name = name
        self.help = help
        self.samples = samples
    }

    /// With one more label on each sample.
    package func labelled(_ label: String, _ value: String) -> MetricFamily {
        MetricFamily(name, help, samples.map { Sample($0.labels.merging([label: value]) { $1 }, $0.value) })
    }
}

extension [MetricFamily] {
    package func samples(_ name: String) -> [MetricFamily.Sample] { filter { $0.name == name }.flatMap(\.samples) }
}
