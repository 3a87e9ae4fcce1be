import FoundationEssentials
import Model
import Support
import Verdicts

/// A cut in certificates' lifetimes is near, and this endpoint's renewal will not survive it.
enum LifetimeCutRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served in
            let plan = RenewalPlan(of: served.chain, at: endpoint)
            let timeline = plan.timeline
            return timeline.cuts.compactMap { cut -> Finding? in
                guard cut.day.start <= endpoint.time + Timeline.notice, cut.day.start > served.leaf.notBefore,
                    Double(cut.maxDays) * .day < timeline.lifetime(at: cut.day.start - 1),
                    let harm = harm(of: cut, to: served.chain, plan: plan, at: endpoint)
                else { return nil }
                return Finding(
                    .lifetimeCut, endpoint: endpoint.name, subject: "\(cut.day)", cause: "\(cut.day) \(harm.kind)",
                    .renewal(.lifetimeCut(cut, harm)))
            }
        }
    }

    private static func harm(of cut: LifetimeCut, to chain: Chain, plan: RenewalPlan, at endpoint: JudgedEndpoint)
        -> RenewalFact.CutHarm?
    {
        let longestWait = Double(cut.maxDays - 1) * .day
        switch plan.timeline.schedule {
        case .byHand: return .byHand
        case .afterIssue(let age) where age > longestWait: return .afterIssue(age)
        case .timeLeft(let left) where left > longestWait: return .timeLeft(left)
        default: break
        }
        if plan.nextKey == nil, plan.authority == .public { return .notAutomatic }
        guard plan.nextKey == .fresh,
            case let already = Set(endpoint.losses(on: HypotheticalChain(chain))),
            case let lost = endpoint.losses(on: HypotheticalChain(chain, leaf: .fresh), at: cut.day.start).filter({
                !already.contains($0)
            }),
            !lost.isEmpty
        else { return nil }
        return .newKeys(users: lost.title, plan.lineage.map { RenewalFix(for: $0, at: endpoint) })
    }
}

extension RenewalFact.CutHarm {
    /// Equal for the endpoints that it harms alike, whatever their fixes.
    fileprivate var kind: String { if case .newKeys(let users, _) = self { users } else { "\(self)" } }
}
