import FoundationEssentials
import Model
import Support
import Verdicts

/// The ways out of a lockout, quickest first.
struct RecoveryAdvice {
    /// Pins that lapse within this time are worth waiting for.
    private static let nearLapse: Double = 60 * .day

    private let served: ServedChain
    private let endpoint: JudgedEndpoint
    /// The keys on file that have not leaked, each with the verdicts that it would get.
    private let keys: [(file: KeyFile, verdicts: VerdictTable)]

    init(from served: ServedChain, at endpoint: JudgedEndpoint) {
        self.served = served
        self.endpoint = endpoint
        let sound = (endpoint.files.archivedKeys + endpoint.settings.spareKeys).filter {
            !endpoint.fleet.hasLeaked($0.key.pin)
        }
        keys = sound.grouped(by: \.key).map { copies in
            let file = copies.first(where: \.isPrivate) ?? copies[0]
            return (file, endpoint.verdicts(on: HypotheticalChain(served.chain, leaf: .key(file.key))))
        }
    }

    /// With none of the endpoint's files at hand, only its server can tell whether it has a pair to go back to.
    func command(for cohort: Cohort) -> String? {
        guard !cohort.release.isFromPinFlag, endpoint.settings.managedBy == nil,
            endpoint.files.lineages.allSatisfy(\.canBeChanged)
        else { return nil }
        guard endpoint.settings.hasFiles else { return "pinwatch rollback \(endpoint.name.label)" }
        let usable = keys.filter { $0.verdicts[cohort]?.outcome == .connects && $0.file.isPrivate }.map(\.file)
        guard let key = usable.first, !usable.contains(where: { endpoint.hasValidCertificate(for: $0.key) }) else {
            return endpoint.command("rollback")
        }
        return RenewalFix.switching(to: key.path, of: nil, at: endpoint)
    }

    /// Equal for the cohorts of one status that get the same advice.
    func basis(of cohort: Cohort) -> [String] {
        let policies = cohort.release.sources.flatMap { $0.currentPolicies(for: endpoint.host, at: endpoint.time) }
        let pins = policies.flatMap(\.pins).map { declared in
            let isNamed =
                endpoint.fleet.hasLeaked(declared.pin) || endpoint.fleet.authorityName(of: declared.pin) != nil
                || served.chain.signers.keys.contains { $0.pin == declared.pin }
            return isNamed ? declared.level.rawValue + declared.pin.base64 : declared.level.rawValue
        }
        let lapses = policies.compactMap(\.expires).filter { $0.start < endpoint.time + RecoveryAdvice.nearLapse }
        return pins + lapses.map(\.description)
            + keys.filter { $0.verdicts[cohort]?.outcome == .connects }.map(\.file.path)
    }

    func text(for cohort: Cohort) -> String {
        if cohort.info.status == .upcoming {
            return "Do not ship this build until its pins match the chain. The key in use is \(served.leaf.pin)."
        }
        let usable = keys.filter { $0.verdicts[cohort]?.outcome == .connects }.map(\.file)
        // `rollback` finds the best of the pairs by itself.
        let paired = usable.filter { endpoint.hasValidCertificate(for: $0.key) }
        var steps = (paired.prefix(1) + usable.filter { !paired.contains($0) }).prefix(2).map(step)
        let pins = endpoint.pins(of: cohort).filter { !endpoint.fleet.hasLeaked($0.pin) }
        let pinsOwnKey = pins.contains {
            $0.level != .ca && endpoint.fleet.authorityName(of: $0.pin) == nil && $0.pin != served.leaf.pin
        }
        if served.isLive, !endpoint.settings.hasFiles, let command = command(for: cohort) {
            steps.insert("On its server, run `\(command)`.", at: 0)
        }
        if usable.isEmpty, pinsOwnKey {
            let caution = endpoint.fleet.settings.compromisedKeys.isEmpty ? "" : " and that has not leaked"
            steps.append("Use a key that the release pins\(caution): the previous one, or its backup.")
        }
        let authorities = pins.filter { KnownAuthority.of($0.pin)?.status != .retired }.compactMap {
            endpoint.fleet.authorityName(of: $0.pin)
        }.distinct
        if let passed = served.chain.reachedRoots.dropFirst().first(where: { root in
            pins.contains { $0.pin == root.pin }
        }) {
            let nearer = served.chain.reachedRoots[0].label
            steps.append(
                "These users trust \(nearer), so their path ends below \(passed.label). Get a chain that reaches \(passed.label) without it."
            )
        } else if !authorities.isEmpty {
            steps.append("Get a certificate under \(listed(authorities, limit: 3, joiner: "or")).")
        } else if usable.isEmpty, pins.isEmpty || pins.contains(where: { $0.level != .leaf }) {
            steps.append("If it pins a CA, get a certificate from that CA.")
        }
        guard served.isLive else { return steps.joined(separator: " ") }
        let expiries = cohort.release.sources.flatMap { $0.currentPolicies(for: endpoint.host, at: endpoint.time) }.map(
            \.expires)
        if !expiries.contains(nil), let day = expiries.compactMap(\.self).max(),
            day.start < endpoint.time + RecoveryAdvice.nearLapse
        {
            steps.append("Its pins lapse by themselves on \(day).")
        }
        return (steps + ["Failing that, ship an emergency release."]).joined(separator: " ")
    }

    private func step(with key: KeyFile) -> String {
        let canAct = served.isLive && endpoint.files.lineages.allSatisfy(\.canBeChanged)
        if canAct, endpoint.hasValidCertificate(for: key.key) {
            return "Run `\(endpoint.command("rollback"))`. It puts back the key in \(key.path), and needs no CA."
        }
        let command = canAct && key.isPrivate ? ": `\(RenewalFix.switching(to: key.path, of: nil, at: endpoint))`" : ""
        return endpoint.files.archivedKeys.contains(key)
            ? "Put back the key in \(key.path), with a new certificate if its own has expired\(command)."
            : "Get a certificate for the backup key \(key.isPrivate ? "in" : "whose public half is in") \(key.path)\(command)."
    }
}
