import Planning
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
        text += Metrics.header(name, help, type: type)
        var seen: Set<String> = []
        for (labels, value) in samples {
            let pairs = Metrics.pairs(labels)
            if samples.count == 1 || seen.insert(pairs).inserted {
                text += "\(name)\(pairs.isEmpty ? "" : "{\(pairs)}") \(plainNumber(value))\n"
            }
        }
    }

    package mutating func add(_ overview: Overview) { for piece in Metrics.pieces(of: overview) { text += piece } }

    static func header(_ name: String, _ help: String, type: String = "gauge") -> String {
        "# HELP \(name) \(help)\n# TYPE \(name) \(type)\n"
    }

    static func pairs(_ labels: [(String, String)]) -> String {
        labels.map { "\($0)=\"\(escaped($1))\"" }.joined(separator: ",")
    }

    package mutating func add(_ name: String, _ help: String, type: String = "gauge", value: Double?) {
        add(name, help, type: type, value.map { [([], $0)] } ?? [])
    }

    private static func escaped(_ value: String) -> String {
        let (backslash, quote, newline) = (UInt8(ascii: "\\"), UInt8(ascii: "\""), UInt8(ascii: "\n"))
        guard value.utf8.contains(where: { $0 == backslash || $0 == quote || $0 == newline }) else { return value }
        return value.unicodeScalars.map { $0 == "\n" ? "\\n" : $0 == "\\" || $0 == "\"" ? "\\\($0)" : String($0) }
            .joined()
    }
}
