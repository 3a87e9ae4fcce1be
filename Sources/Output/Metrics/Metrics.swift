import Support

/// Prometheus's text format.
package struct Metrics {
    package static let contentType: String = "text/plain; version=0.0.4; charset=utf-8"

    package private(set) var text: String = ""

    package init() {}

    /// One metric with all its samples. A repeated set of labels is written once.
    package mutating func add(
        _ name: String, _ help: String, type: String = "gauge", _ samples: [(labels: [(String, String)], value: Double)]
    ) {
        text += "# HELP \(name) \(help)\n# TYPE \(name) \(type)\n"
        var seen: Set<String> = []
        for (labels, value) in samples {
            let pairs = labels.map { "\($0)=\"\(Metrics.escaped($1))\"" }.joined(separator: ",")
            if seen.insert(pairs).inserted {
                text += "\(name)\(pairs.isEmpty ? "" : "{\(pairs)}") \(plainNumber(value))\n"
            }
        }
    }

    package mutating func add(_ name: String, _ help: String, type: String = "gauge", value: Double?) {
        add(name, help, type: type, value.map { [([], $0)] } ?? [])
    }

    private static func escaped(_ value: String) -> String {
        guard value.utf8.contains(where: { $0 == 92 || $0 == 34 || $0 == 10 }) else { return value }
        return value.unicodeScalars.map { $0 == "\n" ? "\\n" : $0 == "\\" || $0 == "\"" ? "\\\($0)" : String($0) }
            .joined()
    }
}
