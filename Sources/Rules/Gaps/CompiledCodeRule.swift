import Model
import Support
import Verdicts

/// Says how far a package's compiled code was looked at, where that showed nothing.
enum CompiledCodeRule: FleetRule {
    static let questions: Questions = .inputs

    static func findings(in run: Run) -> [Finding] {
        let hasKeys = run.purpose.restsOnVerdicts || run.purpose == .daemonReview
        let ofReleases = run.fleet.releases.filter { !run.hasHits(in: $0) }.flatMap { release in
            release.packages.map { (Optional(release.info), $0) }
        }
        return (ofReleases + run.evidence.loosePackages.map { (nil, $0) }).map { release, code in
            let how =
                if code.isEncrypted {
                    "is encrypted, so it could be neither read nor searched"
                } else if let saved = code.saved {
                    "was not read. When it was saved, it was searched for \(saved.keys.isEmpty ? "hashes in base64 and certificate files only" : "the keys \(listed(saved.keys.map(\.base64)))")"
                } else if hasKeys { "was searched for the keys at hand, and not read" } else {
                    "was not searched, since no chain was given"
                }
            return Finding(
                .codeNotRead, release: release, place: Place(code.package), subject: code.package,
                "The package's compiled code \(how).",
                fix: code.isEncrypted
                    ? "Give the build from before the store encrypted it, or its source tree."
                    : "Nothing, unless the app pins in code. Then add its source tree to the release's `pins`."
            ).reporting(Gap(.codeNotRead, release: release))
        }
    }
}

extension Run {
    /// Whether one of the release's packages holds a key that nothing explains.
    func hasHits(in release: Release) -> Bool {
        guard !release.packages.isEmpty else { return false }
        let found =
            (evidence.endpoints + evidence.otherEndpoints).map { ($0.files.keyHits, $0.endpoint.host) }
            + evidence.candidates.flatMap { candidate in candidate.endpoints.map { (candidate.files.keyHits, $0.host) }
            }
        let ofRequests = evidence.requestedKeys.flatMap { request in
            request.endpoints.map { (request.keyHits, $0.host) }
        }
        return (found + ofRequests).contains { !release.unexplained(among: $0, at: $1, matched: nil).isEmpty }
    }
}
