import FoundationEssentials
import Model
import Support
import Verdicts

/// Something that one of a chain's CAs will do, and whom it locks out.
package struct AuthorityEvent {
    package enum Cause: Sendable {
        case announced(note: String)
        case rootLeaves(Pin)
        case pinnedExpires(name: String)
        case expiresBeforeLeaf(name: String)
    }

    package let cause: Cause
    package let time: Date
    package let lockedOut: [ReleaseInfo]

    /// Their changes, and the end of each CA certificate that ends before the leaf.
    package static func of(_ served: ServedChain, at endpoint: JudgedEndpoint, until end: Date) -> [AuthorityEvent] {
        let known = changes(of: served, at: endpoint, until: end)
        let early = ChainEndRule.ends(of: served, at: endpoint).map { authority, losses in
            AuthorityEvent(
                cause: .expiresBeforeLeaf(name: authority.label), time: authority.notAfter,
                lockedOut: losses.map(\.info).joinedByRelease)
        }
        return known
            + early.filter { event in
                !known.contains { other in
                    other.time == event.time
                        && event.lockedOut.allSatisfy { lost in other.lockedOut.contains { $0.includes(lost) } }
                }
            }
    }

    /// Announced changes that touch the chain, each of its roots' end of trust, and the end of each CA certificate in it that is pinned.
    static func changes(of served: ServedChain, at endpoint: JudgedEndpoint, until end: Date) -> [AuthorityEvent] {
        func newLosses(without pins: Set<Pin>, at date: Date) -> [ReleaseInfo] {
            endpoint.losses(on: HypotheticalChain(served.chain, without: pins), at: date)
                .filter {
                    served.verdicts[$0].map {
                        $0.isLockout || $0.outcome == .refused && $0.cohort.release.roots.areChosen
                    } != true
                }.map(\.info).joinedByRelease
        }
        let authorities = served.chain.signers.keys.filter { $0 != served.leaf }
        let changes = endpoint.catalog.settings.authorityChanges.filter { change in
            authorities.contains { change.leaving.contains($0.pin) }
        }
        let announced = changes.filter { $0.day.start <= end }.map { change in
            AuthorityEvent(
                cause: .announced(note: change.note), time: change.day.start,
                lockedOut: newLosses(without: change.leaving, at: change.day.start))
        }
        let leaving =
            served.chain.isPublic ? NextChains(after: served.chain, at: endpoint, key: .same).afterRootsLeave : []
        let departures = leaving.grouped(by: \.leavingRoot).compactMap { chains -> AuthorityEvent? in
            guard let pin = chains[0].leavingRoot, let day = chains[0].due, day <= end else { return nil }
            let renewed = NextChains(after: served.chain, at: endpoint, key: .same).ofOwnAuthority.flatMap {
                $0.refusals(at: endpoint)
            }
            // Those whom an ordinary renewal may lock out do not wait for this day.
            let today = Set((endpoint.refusals(of: HypotheticalChain(served.chain)) + renewed).map(\.cohort))
            let lost = chains.flatMap { $0.refusals(at: endpoint) }.map(\.cohort).distinct.filter {
                !today.contains($0)
            }
            return AuthorityEvent(
                cause: .rootLeaves(pin), time: day, lockedOut: lost.unaccepted.map(\.info).joinedByRelease)
        }
        let ends = authorities.grouped(by: \.pin).compactMap { twins -> AuthorityEvent? in
            guard let last = twins.max(by: { $0.notAfter < $1.notAfter }), last.notAfter <= end,
                served.verdicts.contains(where: { $0.result.matched.contains(last.pin) }),
                !changes.contains(where: { $0.leaving.contains(last.pin) && $0.day == last.notAfter.day }),
                !leaving.contains(where: { $0.leavingRoot == last.pin })
            else { return nil }
            return AuthorityEvent(
                cause: .pinnedExpires(name: last.label), time: last.notAfter,
                lockedOut: newLosses(without: [last.pin], at: last.notAfter))
        }
        return announced + departures + ends
    }
}
