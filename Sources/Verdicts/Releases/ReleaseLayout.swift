import Model
import Support

/// All that bears on a release's verdicts, except the values of its key pins and the places where things are written.
/// A verdict depends on a pin's value only if that key is in the chain, so releases with one layout whose pins hit a
/// chain alike reach the same verdict on it.
struct ReleaseLayout: Hashable {
    private struct Source: Hashable {
        let client: Client
        let policies: [Policy]
        let baseAnchors: Anchors?
        let blindSpot: String?
        let unreadable: String?
        let crash: SourceProblem?
        let baseNeedsTransparency: Bool?
        let isBackported: Bool?
    }

    private static let blankPin: Pin = Pin(digest: [])

    private let sources: [Source]
    private let roots: String
    private let hasOwnRoots: Bool
    private let fileWithLostPins: String?
    private let builds: [BuildTarget]
    private let negotiates: [KeyTypeName]
    private let platforms: [Platform]

    /// With no policies, it is the layout for a host that none of them matches.
    init(of release: Release, places: PlaceList, hasPolicies: Bool = true) {
        func blanked(_ place: Place) -> Place { Place("", line: places.numbers[place]) }
        func blanked(_ given: Anchors?) -> Anchors? {
            guard var anchors = given else { return nil }
            anchors.place = blanked(anchors.place)
            return anchors
        }
        func blanked(_ given: Policy) -> Policy {
            var policy = given
            policy.place = blanked(given.place)
            policy.anchors = blanked(given.anchors)
            policy.pins = given.pins.map { own in
                var pin = DeclaredPin(
                    own.isWholeCertificate == true ? own.pin : ReleaseLayout.blankPin, level: own.level,
                    place: Place(""))
                pin.isWholeCertificate = own.isWholeCertificate
                return pin
            }
            return policy
        }
        sources = release.sources.map { source in
            Source(
                client: source.client, policies: hasPolicies ? source.policies.map(blanked) : [],
                baseAnchors: blanked(source.baseAnchors),
                blindSpot: source.blindSpot, unreadable: source.unreadable, crash: source.crash,
                baseNeedsTransparency: source.draft.baseNeedsTransparency, isBackported: source.draft.isBackported)
        }
        roots = release.roots.label
        hasOwnRoots = release.roots.isReleasesOwn
        fileWithLostPins = release.hasLostPins ? release.filesWithoutPins[0] : nil
        builds = release.devices.builds
        negotiates = release.devices.negotiates
        platforms = release.platforms
    }
}

/// The places of a release's policies and anchors. Releases with one layout have theirs in the same order.
struct PlaceList: Sendable {
    let all: [Place]
    let numbers: [Place: Int]

    init(of release: Release) {
        let ofBases = release.sources.compactMap(\.baseAnchors?.place)
        all = (ofBases + release.sources.flatMap { $0.policies.map(\.place) + $0.statedAnchors.map(\.place) }).distinct
        numbers = Dictionary(uniqueKeysWithValues: zip(all, 0...))
    }
}
