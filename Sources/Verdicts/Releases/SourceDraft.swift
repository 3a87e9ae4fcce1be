import Model
import Support

/// A source being read.
/// Saved pin files hold it as JSON, so a new member, here or in a policy, must be optional.
package struct SourceDraft: Codable, Sendable {
    /// Where pins come from that are in no app's file.
    package enum Origin: String, Codable, Sendable {
        case pinFlag, remoteSet
        /// Stands for the versions in the adoption figures whose pins nobody has given.
        case unlistedVersions
        /// Stands for no app at all, where `--device` is given alone.
        case devicesOnly
    }

    package let file: String
    package let client: Client
    package var policies: [Policy] = []
    package var problems: [SourceProblem] = []
    package var baseAnchors: Anchors?
    package var blindSpot: String?
    package var unreadable: String?
    package var loosePins: Set<Pin> = []
    package var reportHosts: [String] = []
    package var origin: Origin?
    /// Set if some of its pinning could not be read.
    package var nearby: NearbyPins?
    /// As `Policy.needsTransparency`, for hosts that match no policy.
    package var baseNeedsTransparency: Bool?
    /// A library applies this config on versions whose platform does not.
    package var isBackported: Bool?
    /// What the same file says of the build.
    package var build: BuildTarget?
    /// The hosts under its patterns that the app's files spell out.
    package var namedHosts: [HostPort]?

    package init(file: String, client: Client) {
        self.file = file
        self.client = client
    }

    package func finish() -> PinSource { PinSource(draft: self) }
}

extension PinSource {
    /// The source of a release that has no pins.
    package static func devicesOnly(file: String) -> PinSource {
        var draft = SourceDraft(file: file, client: .generic)
        draft.origin = .devicesOnly
        return draft.finish()
    }

    /// The stand-in for a file that could not be read.
    package static func unreadable(_ error: InputError, of what: String = "pins", origin: SourceDraft.Origin? = nil)
        -> PinSource
    {
        var draft = SourceDraft(file: error.place.file, client: .generic)
        draft.origin = origin
        draft.unreadable = "\(error)."
        draft.problems = [
            SourceProblem(
                .pinsUnreadable, at: error.place, "The \(what) could not be read, so nothing is known: \(error).",
                fix: "Correct the file or its path.")
        ]
        return draft.finish()
    }
}
