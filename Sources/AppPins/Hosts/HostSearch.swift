import PKI
import Support

/// Finds the names under some domains that text or compiled code spells out whole.
struct HostSearch {
    enum Medium {
        case text
        /// Strings lie between zeros, lengths or quotes.
        case binary
        /// Strings follow one another with nothing between them, as in Hermes bytecode.
        case packed
    }

    /// A window that overlaps the last by this much misses no name.
    static let longestMatch: Int = 300
    /// These end a variable or a format, or start the domain of a mail address.
    private static let marksOfNoName: [UInt8] = Array("$%})*_\\@".utf8)
    private static let plainSchemes: [String] = ["http://", "ws://", "ftp://"]
    /// An app's id reads like a host, backwards.
    private static let idPrefixes: [String] = ["com.", "org.", "net.", "io."]

    let domains: [String]

    func hosts(in text: String) -> [HostPort] {
        hosts(in: Array(" \(text.lowercased().replacing("\\/", with: "/")) ".utf8)[...], .text)
    }

    /// A name that touches either end of `bytes` may be cut short, and is left out.
    func hosts(in bytes: ArraySlice<UInt8>, _ medium: Medium) -> [HostPort] {
        var found: [HostPort] = []
        for domain in domains {
            let ending = Array(".\(domain)".utf8)
            var rest = bytes
            while let match = rest.find(ending) {
                rest = rest[match.upperBound...]
                let labels = bytes[..<match.lowerBound].suffix(HostSearch.longestMatch).reversed().prefix(
                    while: \.isInName)
                let range = match.lowerBound - labels.count..<match.upperBound
                found += [host(at: range, in: bytes, medium)].compactMap(\.self)
            }
        }
        return found.distinct
    }

    private func host(at range: Range<Int>, in bytes: ArraySlice<UInt8>, _ medium: Medium) -> HostPort? {
        let (before, after) = (bytes[..<range.lowerBound], bytes[range.upperBound...])
        guard let left = before.last, let right = after.first else { return nil }
        let name = String(decoding: bytes[range], as: UTF8.self)
        let lead = String(decoding: before.suffix("http://".count), as: UTF8.self)
        let goesOn = right == UInt8(ascii: ".") ? after.dropFirst().first?.isInName == true : right.isInName
        if lead.hasSuffix("://") {
            guard !HostSearch.plainSchemes.contains(where: lead.hasSuffix), !goesOn || medium == .packed else {
                return nil
            }
        } else {
            let isSetOff =
                switch medium {
                case .text: !HostSearch.marksOfNoName.contains(left)
                case .binary, .packed:
                    left == right && "\"'".utf8.contains(left)
                        || (!left.isPrinted || Int(left) == range.count) && !right.isPrinted
                }
            guard isSetOff, !goesOn, !HostSearch.idPrefixes.contains(where: name.hasPrefix) else { return nil }
        }
        let digits =
            right == UInt8(ascii: ":") ? after.dropFirst().prefix(6).prefix(while: "0123456789".utf8.contains) : []
        guard !name.hasPrefix("-") else { return nil }
        return HostPort(canonical: name, port: Int(String(decoding: digits, as: UTF8.self)) ?? HostPort.httpsPort)
    }
}

extension UInt8 {
    fileprivate var isInName: Bool {
        switch Unicode.Scalar(self) {
        case "a"..."z", "0"..."9", "-", ".": true
        default: false
        }
    }

    fileprivate var isPrinted: Bool { (UInt8(ascii: " ")...UInt8(ascii: "~")).contains(self) }
}
