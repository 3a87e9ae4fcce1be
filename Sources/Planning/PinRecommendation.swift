import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// The fewest pins that accept the present chains of an endpoint, and every next one within a year.
package struct PinRecommendation: Sendable {
    package enum Reason: Sendable {
        case keyInUse
        /// The ACME client has it on disk, and the next renewal brings it.
        case comingKey
        case spareKey(path: String)
        /// With no cause, only a present chain needs it.
        case root([NextChain.Cause], authority: String)
        /// Today's devices pass it on their way to another of the pins. One that comes to trust it will stop there.
        case youngRoot
        case spareRoot(authority: String)
    }

    package struct Entry: Sendable {
        package let pin: Pin
        /// Nil for a leaf's key.
        package let rootName: String?
        package var reason: Reason

        /// No chain that is foreseen needs it.
        package var isBackup: Bool {
            switch reason {
            case .spareKey, .youngRoot, .spareRoot: true
            case .keyInUse, .comingKey, .root: false
            }
        }
    }

    package enum Obstacle: Sendable {
        case noChain
        case next(NextChain.Cause)
    }

    package let endpoint: HostPort
    /// Empty if no set will do.
    package private(set) var entries: [Entry] = []
    package private(set) var obstacle: Obstacle?
    /// The pins are roots only because nothing shows that the key is kept.
    package private(set) var isKeyUndescribed: Bool = false
    /// The devices that refuse some of the chains, whatever is pinned.
    package private(set) var refusing: [Device] = []

    package init(at judged: JudgedEndpoint) {
        endpoint = judged.name
        let present = judged.presentChains
        let next = present.flatMap { NextChains(after: $0, at: judged).all }.filter {
            $0.due ?? judged.time <= judged.time + KnownAuthority.lasting
        }
        let plans = present.map { RenewalPlan(of: $0, at: judged) }
        if present.isEmpty {
            obstacle = .noChain
        } else if let untrusted = next.first(where: {
            $0.isOrdered && !PinRecommendation.isTrusted($0, at: judged.time)
        }) {
            obstacle = .next(untrusted.cause)
        } else if plans.allSatisfy({ $0.keepsKey(at: judged.settings) }),
            !present.contains(where: { judged.catalog.hasLeaked($0.leaf.pin) })
        {
            entries = PinRecommendation.ownKeys(of: present, plans: plans, at: judged)
        } else if let unknown = next.first(where: { $0.root == nil }) {
            obstacle = .next(unknown.cause)
        } else {
            isKeyUndescribed = plans.contains { $0.nextKey == nil }
            addRoots(of: present, next: next, at: judged)
            addSpareRoot(beside: present, plan: plans[0], at: judged.time)
        }
        refusing = NextChainRisk.devicesRefusing(next, at: judged)
    }

    /// Whether some store has a root of it, or it is the user's own affair.
    private static func isTrusted(_ next: NextChain, at time: Date) -> Bool {
        next.chain?.chain(at: time).paths.isEmpty == false
    }

    private static func ownKeys(of present: [Chain], plans: [RenewalPlan], at judged: JudgedEndpoint) -> [Entry] {
        let coming = plans.compactMap { if case .key(let key) = $0.nextKey { key.pin } else { nil } }
        let all =
            present.map { Entry(pin: $0.leaf.pin, rootName: nil, reason: .keyInUse) }
            + coming.map { Entry(pin: $0, rootName: nil, reason: .comingKey) }
            + judged.settings.spareKeys.filter { !$0.key.isBreakable }.map {
                Entry(pin: $0.key.pin, rootName: nil, reason: .spareKey(path: $0.path))
            }
        return all.distinct(by: \.pin).filter { !judged.catalog.hasLeaked($0.pin) }
    }

    /// A chain's lowest root is on every device's path, now and after any update of its store. A higher one is not.
    private mutating func addRoots(of present: [Chain], next: [NextChain], at judged: JudgedEndpoint) {
        let uses =
            present.compactMap { chain in chain.lowestRoot.map { (root: $0, next: NextChain?.none, chain: chain) } }
            + next.compactMap { own in
                own.root.flatMap { root in
                    own.chain.map { (root: root, next: NextChain?.some(own), chain: $0.chain(at: judged.time)) }
                }
            }
        let apps = judged.concernedApps
        let known = (judged.catalog.cohorts + judged.catalog.assumed.cohorts).filter { apps.contains($0.info.app) }
            .compactMap(\.device).distinct
        let devices = known.isEmpty ? Platform.usualDevices : known
        var needed = Set(uses.map(\.root.pin))
        for same in uses.grouped(by: \.root.pin) {
            let (pin, name) = same[0].root
            let isPassed = same.allSatisfy { use in
                let others = use.chain.certificates.map(\.pin).filter { $0 != pin && needed.contains($0) }
                guard use.chain.isPublic,
                    case let survey = DeviceSurvey(use.chain, on: devices, roots: judged.catalog.roots, at: judged.time)
                else { return false }
                // A chain that was seen has the phones' roots only if some app runs on phones.
                guard use.next != nil || survey.rows.contains(where: { $0.root != nil }) else { return false }
                return survey.rows.allSatisfy { $0.root == nil || !$0.pinnable.isDisjoint(with: others) }
            }
            if isPassed { needed.remove(pin) }
            let causes = same.compactMap(\.next)
            entries.append(
                Entry(
                    pin: pin, rootName: name,
                    reason: isPassed
                        ? .youngRoot
                        : .root(
                            causes.map(\.cause).distinct,
                            authority: listed(causes.compactMap(\.authority).distinct, joiner: "or"))))
        }
    }

    /// Where every pin is on one chain, a root of the provider's, or else of a CA that anybody can move to.
    private mutating func addSpareRoot(beside present: [Chain], plan: RenewalPlan, at time: Date) {
        let pins = Set(entries.map(\.pin))
        guard plan.authority != .private, present.contains(where: { pins.isSubset(of: $0.certificates.map(\.pin)) })
        else { return }
        let owners = pins.compactMap { KnownAuthority.of($0)?.owner }
        let usable = IssuingRoute.all.filter { !pins.contains($0.root.pin) && $0.root.isLastingRoot(at: time) }
        let ofProvider = plan.provider.flatMap { $0.hasOwnKey ? nil : $0.practice.authorities } ?? []
        let routes =
            ofProvider.isEmpty
            ? usable.filter { !owners.contains($0.root.owner) } : usable.filter { ofProvider.contains($0.authorityID) }
        guard let route = routes.first(where: { $0.takes(present[0].leaf.key.kind) }) ?? routes.first else { return }
        entries.append(
            Entry(pin: route.root.pin, rootName: route.root.title, reason: .spareRoot(authority: route.authorityName)))
    }
}

extension RenewalPlan {
    /// Where nothing tells, backup keys on file or an uploaded key show that the user holds it, and chooses the next.
    fileprivate func keepsKey(at settings: Endpoint) -> Bool {
        if let provider, !provider.hasOwnKey { return false }
        if case .staged = lineage?.nextKey { return false }
        return nextKey.map { $0 != .fresh } ?? (provider != nil || lineage == nil && !settings.spareKeys.isEmpty)
    }
}
