import FoundationEssentials
import Support

/// A public CA's key.
package struct KnownAuthority: Sendable {
    package enum Status: String, Sendable {
        case active, standby, retired, unknown
        /// A root that Mozilla has never listed. It works through a cross-certificate.
        case unlisted
    }

    package let pin: Pin
    package let owner: String
    package let name: String
    package let isRoot: Bool
    /// As of the table's date.
    package let status: Status
    /// For a root: the earliest day on which a root programme drops it, and how that is known.
    package let trustEnd: (day: Day, source: String)?
    /// For an intermediate: the id of the CA on whose routes its leaves are renewed, if the table has those.
    package let issuingID: String?

    static let letsEncrypt: String = "Let's Encrypt"
    package static let tableDay: Day? = Day(authorityTableDate)
    /// An app lives on its users' phones for about this long, so a root that leaves sooner is none to rest on.
    package static let lasting: Double = 365 * .day

    package static var all: [KnownAuthority] { authorityTable.compactMap(KnownAuthority.init) }

    /// The table is sorted, and only the row that is found is parsed.
    package static func of(_ pin: Pin) -> KnownAuthority? {
        let start = (pin.base64 + "|").utf8
        var rows = authorityTable[...]
        while !rows.isEmpty {
            let middle = rows.startIndex + rows.count / 2
            if rows[middle].utf8.starts(with: start) { return KnownAuthority(row: rows[middle]) }
            rows = rows[middle].utf8.lexicographicallyPrecedes(start) ? rows[(middle + 1)...] : rows[..<middle]
        }
        return nil
    }

    private init?(row: String) {
        let fields = row.tableFields
        guard fields.count >= 6, let status = Status(rawValue: fields[4]) else { return nil }
        (pin, owner, name, isRoot) = (Pin(canonical: fields[0]), fields[1], fields[2], fields[3] == "root")
        self.status = status
        trustEnd = isRoot ? Day(fields[5]).map { ($0, fields[fields.count - 1]) } : nil
        issuingID = isRoot || fields[5].isEmpty ? nil : fields[5]
    }

    /// The other intermediates that may issue in its place.
    package var siblings: [Pin] {
        IssuingRoute.all.first { $0.issuers.contains(pin) }?.issuers.filter { $0 != pin } ?? []
    }

    package func isLastingRoot(at time: Date) -> Bool {
        trustEnd.map { $0.day.start > time + KnownAuthority.lasting } ?? false
    }

    package var title: String { name.lowercased().contains(owner.lowercased()) ? name : "\(owner) \(name)" }

    /// `Let's Encrypt YE1, one of several picked at random`.
    package var description: String {
        if status == .retired { return "\(title), retired" }
        if status == .standby { return "\(title), a standby that may start issuing any day" }
        if let trustEnd { return "\(title), a root until about \(trustEnd.day)" }
        // Only Let's Encrypt says that it draws an issuer at random for each certificate.
        if owner == KnownAuthority.letsEncrypt { return "\(title), one of several picked at random" }
        return "\(title), \(siblings.isEmpty ? "an intermediate" : "one of several intermediates")"
    }
}

extension String {
    var tableFields: [String] {
        utf8.split(separator: UInt8(ascii: "|"), omittingEmptySubsequences: false).map {
            String(decoding: $0, as: UTF8.self)
        }
    }
}
