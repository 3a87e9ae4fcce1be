import FoundationEssentials
import Support

/// Releases that are named together. A class, because thousands of findings may name the same ones.
package final class ReleaseGroup: Codable, Sendable {
    private struct Stored: Codable {
        let releases: [ReleaseInfo]
        let places: [Place?]
    }

    package let releases: [ReleaseInfo]
    /// Where each one's pins are. Empty if that is not told.
    package let places: [Place?]
    package let title: String
    /// Equal for the same releases on the same devices, whatever their shares.
    package let key: String
    /// Its JSON, which is stored as one string so that it is encoded only once.
    private let text: String

    package init(_ releases: [ReleaseInfo], places: [Place?]) {
        self.releases = releases
        self.places = places
        title = ReleaseInfo.title(of: releases)
        key = fingerprint(of: releases.flatMap { [$0.app, $0.version, $0.part?.title] })
        text = String(
            decoding: (try? JSONEncoder().encode(Stored(releases: releases, places: places))) ?? Data(), as: UTF8.self)
    }

    package convenience init(from decoder: any Decoder) throws {
        let text = try String(from: decoder)
        let stored = try JSONDecoder().decode(Stored.self, from: Data(text.utf8))
        guard !stored.releases.isEmpty, stored.places.count == stored.releases.count else {
            throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "no releases"))
        }
        self.init(stored.releases, places: stored.places)
    }

    package func encode(to encoder: any Encoder) throws { try text.encode(to: encoder) }
}
