/// A public CA's key.
package struct KnownAuthority: Sendable {
    package enum Status: String, Sendable { case active, standby, retired, unknown }

    package let pin: Pin
    package let owner: String
    package let name: String
    package let isRoot: Bool
    package let status: Status
    /// Intermediates of one operator, generation and key type share this.
    let group: String?

    static let letsEncrypt: String = "Let's Encrypt"
    private static let newline: UInt8 = UInt8(ascii: "\n")

    package static let all: [KnownAuthority] = authorityTable.utf8.split(separator: newline).compactMap { line in
        let fields = line.split(separator: UInt8(ascii: "|")).map { String(decoding: $0, as: UTF8.self) }
        guard fields.count == 7, let status = Status(rawValue: fields[4])
        else { return nil }
        return KnownAuthority(
            pin: Pin(canonical: fields[0]), owner: fields[1], name: fields[2], isRoot: fields[3] == "root",
            status: status,
            group: fields[5] == "-" ? nil : fields[5])
    }

    private static let byPin: [Pin: KnownAuthority] = Dictionary(all.map { ($0.pin, $0) }) { first, _ in first }

    package static func of(_ pin: Pin) -> KnownAuthority? { byPin[pin] }

    /// The other intermediates that may issue in its place.
    package var siblings: [KnownAuthority] {
        KnownAuthority.all.filter { group != nil && $0.group == group && $0.pin != pin && $0.status != .retired }
    }

    /// Only Let's Encrypt says that it draws an issuer at random for each certificate.
    package var isDrawnAtRandom: Bool { owner == KnownAuthority.letsEncrypt && !isRoot && status == .active }

    package var title: String { name.contains(owner) ? name : "\(owner) \(name)" }

    /// `Let's Encrypt YE1, one of several picked at random`.
    package var description: String {
        if status == .retired { return "\(title), retired" }
        if status == .standby { return "\(title), a standby that may start issuing any day" }
        if isDrawnAtRandom { return "\(title), one of several picked at random" }
        return "\(title), \(isRoot ? "a root" : siblings.isEmpty ? "an intermediate" : "one of several intermediates")"
    }
}
