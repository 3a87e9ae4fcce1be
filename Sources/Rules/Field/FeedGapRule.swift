import Model

/// A Certificate Transparency source could not be asked about a host.
enum FeedGapRule: FleetRule {
    static let questions: Questions = .logs

    static func findings(in run: Run) -> [Finding] {
        run.evidence.gaps.compactMap { gap in
            guard case .feedUnavailable(let feed, let cause) = gap.cause else { return nil }
            return Finding(
                .ctUnavailable, endpoint: gap.endpoint, subject: feed, cause: feed,
                "\(feed) could not tell what was issued\(gap.endpoint.map { " for \($0.host)" } ?? "").",
                detail: "The cause: \(cause).",
                fix: "Nothing is lost: the next poll goes on from the same place."
            ).reporting(gap)
        }
    }
}
