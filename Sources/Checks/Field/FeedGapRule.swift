import Model
import Support

/// A Certificate Transparency source could not be asked about a host.
enum FeedGapRule {
    static func findings(for gaps: [Gap]) -> [Finding] {
        gaps.compactMap { gap in
            guard case .feedUnavailable(let feed, _) = gap.cause else { return nil }
            return Finding(
                .ctUnavailable, endpoint: gap.endpoint, subject: feed, cause: feed,
                .gap(gap.cause)
            ).reporting(gap)
        }
    }
}
