import FoundationEssentials
import Model
import Support
import Verdicts

/// An announced change, or a pinned CA's own end, is near and would lock a cohort out.
enum AuthorityChangeRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap {
            AuthorityEvent.changes(of: $0, at: endpoint, until: endpoint.time + Timeline.notice)
        }.flatMap { event in
            // One whom the next renewal may lock out has been told of the same pins.
            let told = NextChainRule.risks(at: endpoint).flatMap { $0.losses(in: endpoint.catalog) }.map(\.info)
            return event.lockedOut.filter { release in !told.contains(where: release.isSameRelease) }.map { release in
                Finding(
                    .caChangeAhead, endpoint: endpoint.name, release: release, subject: "\(event.time.day)",
                    cause: "\(event.cause)",
                    .renewal(.authorityChange(event.cause, on: event.time.day, command: endpoint.recommendation)))
            }
        }
    }
}
