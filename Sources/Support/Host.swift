/// The name that a client asks a server for: lower-case ASCII with no trailing dot, or a canonical IP address.
package struct Host: Hashable, Comparable, Sendable, CustomStringConvertible {
    package static let longestName: Int = 253

    package let name: String
    package let isAddress: Bool

    /// Takes text that is already canonical, and refuses what no URL could hold as its host.
    package init?(canonical name: String) {
        let labels = name.utf8.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false)
        if name.utf8.count(where: { $0 == UInt8(ascii: ":") }) >= 2 {
            guard name.allSatisfy({ $0.isHexDigit || $0 == ":" || $0 == "." }) else { return nil }
            isAddress = true
        } else {
            let isSound = labels.allSatisfy { (1...63).contains($0.count) && $0.allSatisfy(Host.isLabelByte) }
            guard isSound, name.utf8.count <= Host.longestName else { return nil }
            isAddress = labels.count == 4 && labels.allSatisfy { UInt8(String(decoding: $0, as: UTF8.self)) != nil }
        }
        self.name = name
    }

    private static func isLabelByte(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case "a"..."z", "0"..."9", "-", "_": true
        default: false
        }
    }

    /// For `a.b.example`: `b.example`, then `example`.
    package var parents: [String] {
        name.utf8.indices.filter { name.utf8[$0] == UInt8(ascii: ".") }.map { String(name[name.index(after: $0)...]) }
    }

    /// A wildcard stands for one whole label, and never directly under a top-level domain.
    package func matches(certificateName: String) -> Bool {
        if certificateName == name { return true }
        guard let domain = certificateName.removingPrefix("*."), domain.contains(".") else { return false }
        return domain == parents.first
    }

    package var description: String { name }
    package static func < (left: Host, right: Host) -> Bool { left.name < right.name }
}
