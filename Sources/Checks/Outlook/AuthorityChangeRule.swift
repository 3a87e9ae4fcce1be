import FoundationEssentials
import Model
import Support
import Verdicts

/// An announced change, or a pinned CA's own end, is near and would lock a cohort out.
enum AuthorityChangeRule: EndpointRule {
    static let questions: Questions = .outlook

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap {
            AuthorityEvents.changes(of: $0, at: endpoint, until: endpoint.time + Timeline.notice)
        }.flatMap { event in
            event.lockedOut.map { release in
                Finding(
                    .caChangeAhead, endpoint: endpoint.name, release: release, subject: "\(event.time.day)",
                    cause: event.message,
                    "By \(event.time.day), a change at the CA would lock \(release.title) out of \(endpoint.name.label).",
                    detail: event.message, fix: "Ship a release that pins the CA's coming roots, or keys of your own.")
            }
        }
    }
}
