import Support

/// Reads Prometheus's text format.
package enum Exposition {
    /// In the file's order.
    package static func families(in file: InputFile) throws(InputError) -> [MetricFamily] {
        var families: [MetricFamily] = []
        var helps: [Substring: Substring] = [:]
        for (number, line) in zip(1..., try file.text().lines.map(\.trimmed)) where !line.isEmpty {
            guard !line.hasPrefix("#") else {
                let words = line.split(separator: " ", maxSplits: 3)
                if words.count == 4, words[1] == "HELP" { helps[words[2]] = words[3] }
                continue
            }
            guard let (name, sample) = sample(in: Array(line.utf8)[...]) else {
                throw InputError(Place(file.name, line: number), "is no sample in Prometheus's text format")
            }
            if families.last?.name != name { families.append(MetricFamily(name, String(helps[name[...]] ?? ""))) }
            families[families.count - 1].samples.append(sample)
        }
        return families
    }

    private static func sample(in line: ArraySlice<UInt8>) -> (name: String, sample: MetricFamily.Sample)? {
        var rest = line
        guard let name = rest.takeName() else { return nil }
        var labels: [String: String?] = [:]
        if rest.take("{") {
            while !rest.take("}") {
                guard let label = rest.takeName(), rest.take("="), let value = rest.takeQuoted() else { return nil }
                labels[label] = value
                _ = rest.take(",")
            }
        }
        let words = String(decoding: rest, as: UTF8.self).split(whereSeparator: \.isWhitespace)
        guard (1...2).contains(words.count), let value = Double(words[0]) else { return nil }
        return (name, MetricFamily.Sample(labels, value))
    }
}

/// Each of these takes something from the front, after any white space.
extension ArraySlice<UInt8> {
    fileprivate mutating func take(_ mark: Unicode.Scalar) -> Bool {
        self = drop { $0 <= 32 }
        guard first == UInt8(ascii: mark) else { return false }
        removeFirst()
        return true
    }

    fileprivate mutating func takeName() -> String? {
        let rest = drop { $0 <= 32 }
        let name = rest.prefix { byte in
            switch Unicode.Scalar(byte) {
            case "a"..."z", "A"..."Z", "0"..."9", "_", ":": true
            default: false
            }
        }
        self = rest.dropFirst(name.count)
        return name.isEmpty ? nil : String(decoding: name, as: UTF8.self)
    }

    fileprivate mutating func takeQuoted() -> String? {
        guard take("\"") else { return nil }
        var value: [UInt8] = []
        while let byte = popFirst() {
            if byte == UInt8(ascii: "\"") { return String(decoding: value, as: UTF8.self) }
            let escaped = byte == UInt8(ascii: "\\") ? popFirst() : nil
            value.append(escaped == UInt8(ascii: "n") ? UInt8(ascii: "\n") : escaped ?? byte)
        }
        return nil
    }
}
