import FoundationEssentials
import Model
import Support
import Verdicts

/// A cut in certificates' lifetimes is near, and this endpoint's renewal will not survive it.
enum LifetimeCutRule: EndpointRule {
    static let questions: Questions = .outlook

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
                    .lifetimeCut, endpoint: endpoint.name, subject: "\(cut.day)", cause: "\(cut.day) \(harm.detail)",
                    "From \(cut.day), new certificates for \(endpoint.name.label) last \(cut.maxDays) days at most.",
                    detail: harm.detail, fix: harm.fix)
            }
        }
    }

    private static func harm(of cut: LifetimeCut, to chain: Chain, plan: RenewalPlan, at endpoint: JudgedEndpoint) -> (
        detail: String, fix: String
    )? {
        let longestWait = Double(cut.maxDays - 1) * .day
        let adapt = "Renew at a part of the lifetime, not after a fixed number of days; newer ACME clients do."
        switch plan.timeline.schedule {
        case .byHand:
            return ("It is renewed by hand, which will be needed more often.", "Automate the renewal, reusing the key.")
        case .afterIssue(let age) where age > longestWait:
            return ("It is renewed \(age.spanInWords) after issue, so it will expire first.", adapt)
        case .timeLeft(let left) where left > longestWait:
            return ("It is renewed with \(left.spanInWords) left, so every run will order a new one.", adapt)
        default:
            break
        }
        if plan.nextKey == nil, plan.authority == .public {
            return (
                "Nothing shows that it is renewed automatically.",
                "Automate the renewal, and name its file as the endpoint's `renewal`."
            )
        }
        guard plan.nextKey == .fresh,
            case let lost = endpoint.losses(on: HypotheticalChain(chain, leaf: .fresh), at: cut.day.start),
            !lost.isEmpty
        else { return nil }
        return (
            "Each renewal makes a new key, which \(lost.title) would refuse, and renewals will come sooner.",
            plan.lineage.map { RenewalFix.text(for: $0, at: endpoint) } ?? "Upload a certificate for a key of your own."
        )
    }
}
