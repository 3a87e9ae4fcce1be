import FoundationEssentials

extension Fleet {
    /// Mistakes in the pin set-up that the files alone show. With `hosts`, only those that bear on them.
    /// Placeholders are looked for only in an audit, since a served chain shows nothing new about them.
    package func advice(for hosts: [Host]? = nil, endpoints: [Endpoint], isAudit: Bool = false) -> [Finding] {
        var known: [ObjectIdentifier: [SourceProblem]] = [:]
        return releases.filter { !$0.isFromPinFlag }.flatMap { release -> [Finding] in
            let own = release.sources.flatMap { source in
                let problems = known[ObjectIdentifier(source)] ?? source.advice(for: hosts, findsDummies: isAudit)
                known[ObjectIdentifier(source)] = problems
                return problems
            }
            let problems =
                own + release.disagreements.filter { problem in hosts?.contains { $0.name == problem.host } ?? true }
                + release.pinnedLifelines(among: endpoints)
            guard release.canStillChange || problems.isEmpty else {
                let codes = listed(problems.map(\.code.rawValue).distinct)
                return [
                    Finding(
                        problems[0].code, severity: .info, audience: release.audience, place: problems[0].place,
                        subject: "old", cause: "old",
                        "\(release.audience.name) can no longer be changed, and has flaws in its pins: \(codes).",
                        fix: "Nothing, until its users have moved on.")
                ]
            }
            return problems.map { Finding($0, audience: release.audience) }
        }
        .merged
    }

    /// Two apps pin one host, both to CAs or both to keys of their own, and share no pin.
    package func appsDriftingApart(at time: Date) -> [Finding] {
        exactHosts.compactMap { host in
            let sets = releases.filter(\.canStillChange).map { (release: $0, pins: $0.pins(for: host, at: time)) }
                .filter {
                    !$0.pins.isEmpty
                }
            func isOfCAs(_ pins: [DeclaredPin]) -> Bool {
                pins.allSatisfy { $0.level == .ca || KnownAuthority.of($0.pin) != nil }
            }
            guard let first = sets.first,
                let other = sets.first(where: {
                    $0.release.audience.app != first.release.audience.app && isOfCAs($0.pins) == isOfCAs(first.pins)
                        && Set($0.pins.map(\.pin)).isDisjoint(with: first.pins.map(\.pin))
                })
            else { return nil }
            let problem = SourceProblem(
                .pinsDisagree, at: other.pins[0].place, host: host.name,
                "\(first.release.audience.name) and \(other.release.audience.name) share no pin for \(host), so a change may suit only one.",
                fix: "Give both apps one list.")
            return Finding(problem, audience: other.release.audience)
        }
    }
}

extension PinSource {
    fileprivate func advice(for hosts: [Host]?, findsDummies: Bool) -> [SourceProblem] {
        guard crash == nil else { return [] }
        let wanted = hosts.map { Set($0.flatMap(policies).map(\.pattern)) }
        return policies.filter { !$0.pins.isEmpty && wanted?.contains($0.pattern) != false }.flatMap { policy in
            let pooled = policy.pattern.exactHost.map { self.policies(for: $0).flatMap(\.pins) } ?? policy.pins
            return policy.advice(pooled: pooled, client: client, findsDummies: findsDummies)
        }
    }
}

extension Release {
    /// `--pin` asks a question about a key. It is no set-up that anybody ships.
    var isFromPinFlag: Bool { sources.first?.file == "--pin" }

    fileprivate var disagreements: [SourceProblem] {
        guard sources.count > 1 else { return [] }
        return exactHosts.distinct.compactMap { host in
            let stacks = sources.map { $0.policies(for: host).flatMap(\.pins) }.filter { !$0.isEmpty }
            guard
                let other = stacks.dropFirst().first(where: {
                    Set($0.map(\.pin)).isDisjoint(with: stacks[0].map(\.pin))
                })
            else { return nil }
            return SourceProblem(
                .pinsDisagree, at: other[0].place, host: host.name,
                "\(stacks[0][0].place.file) and \(other[0].place.file) share no pin for \(host), and a chain must satisfy both.",
                fix: "Keep the pins in one place.")
        }
    }

    /// Hosts that must stay reachable during a lockout, and are pinned.
    fileprivate func pinnedLifelines(among endpoints: [Endpoint]) -> [SourceProblem] {
        let lifelines =
            sources.flatMap { $0.reportHosts.map { ($0, "report") } }
            + endpoints.compactMap { endpoint in endpoint.role.map { (endpoint.host.name, $0.rawValue) } }
        return lifelines.compactMap { name, role in
            guard let policy = Host(canonical: name).flatMap({ policies(for: $0).first(where: \.hasPinList) }) else {
                return nil
            }
            return SourceProblem(
                .pinnedLifeline, at: policy.place, host: name,
                "The \(role) endpoint \(name) is pinned, so a lockout cuts it off too.",
                fix: "Move it to a domain that is not pinned.")
        }
    }
}
