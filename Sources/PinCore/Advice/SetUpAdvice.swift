import FoundationEssentials

extension Pin {
    /// The SHA-256 of no bytes, which a failed pipeline prints.
    static let ofNothing: String = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="

    /// A hash has some thirty different letters, and almost never six in a row that repeat or count up.
    /// The listed ones are the examples in the Android and OkHttp documentation, whose keys nobody can use.
    var isDummy: Bool {
        let letters = Array(base64.utf8.dropLast(2))
        let steps = zip(letters, letters.dropFirst()).map { Int($1) - Int($0) }
        let tutorial = [
            "7HIpactkIAq2Y49orFOOQKurWxmmSFZhBCoQYcRhJ3Y=", "fwza0LRMXouZHRC8Ei+4PyuldPDcf3UKgO/04cDM1oE=",
            "afwiKY3RxoMmLkuRW1l7QsPZTJPwDS2pdDROQjXw8ig=",
        ]
        return Set(letters).count < (letters.count > 30 ? 14 : 8)
            || [0, 1].contains { steps.contains(Array(repeating: $0, count: 5)) } || tutorial.contains(base64)
    }
}

extension Policy {
    fileprivate func problem(_ code: FindingCode, at own: Place? = nil, _ message: String, fix: String) -> SourceProblem
    {
        SourceProblem(code, at: own ?? place, host: pattern.written, message, fix: fix)
    }

    /// Mistakes in the pins for this pattern. `pooled` has those that its client adds from other entries.
    fileprivate func advice(pooled: [DeclaredPin], client: Client, findsDummies: Bool) -> [SourceProblem] {
        let host = pattern.written
        let make = "Make a key, keep it offline, and add its pin to the next release."
        var problems: [SourceProblem] = []
        for pin in pins where pin.pin.base64 == Pin.ofNothing {
            problems.append(
                problem(
                    .wrongHash, at: pin.place, "A pin for \(host) is the hash of nothing, so it matches no key.",
                    fix: "The command that made it failed. Use `pinwatch pin FILE`."))
        }
        for pin in pins where findsDummies && pin.pin.isDummy {
            problems.append(
                problem(.dummyPin, at: pin.place, "The pin \(pin.pin) is a placeholder, and no backup.", fix: make))
        }
        let real = Set(pooled.map(\.pin).filter { $0.base64 != Pin.ofNothing && !(findsDummies && $0.isDummy) })
        if real.count == 1, !hasUndecidedPins {
            problems.append(
                problem(.noBackupPin, "\(host) has one usable pin, so losing that key locks everyone out.", fix: make))
        }
        if client == .apple, lists.count == 2 {
            problems.append(
                problem(
                    .leafAndCAPins,
                    "\(host) has a leaf list and a CA list. Both must match, so neither backs the other up.",
                    fix: "Keep one list, with a backup in it."))
        }
        if let whole = pins.first(where: { $0.isWholeCertificate == true }) {
            problems.append(
                problem(
                    .certificatePin, at: whole.place,
                    "\(host) is pinned to a whole certificate, which a renewal replaces even with the same key.",
                    fix: "Pin the public key instead."))
        }
        if let keyTypes {
            problems.append(
                problem(
                    .keyTypeLimit,
                    "The pinning code for \(host) hashes only \(listed(keyTypes)) keys, so no other type can match.",
                    fix: "Hash the whole SubjectPublicKeyInfo, whatever its type."))
        }
        let known = real.compactMap(KnownAuthority.of).sorted { $0.name < $1.name }
        if !real.isEmpty, known.count == real.count, !known.contains(where: { $0.isRoot && $0.status != .retired }) {
            let isDead = known.allSatisfy { $0.status == .retired }
            problems.append(
                problem(
                    .intermediatePin,
                    "The pins for \(host) rest on \(isDead ? "retired CAs" : "intermediates, which a CA changes without notice"): \(listed(known.map(\.title), limit: 3)).",
                    fix: "Pin the CA's roots and those of a second CA, or keys of your own."))
        }
        let providers = [
            "cloudfront.net", "amazonaws.com", "azurewebsites.net", "azureedge.net", "herokuapp.com", "googleapis.com",
            "appspot.com", "github.com", "github.io", "apple.com", "google.com",
        ]
        if providers.contains(where: { ("." + pattern.name).hasSuffix("." + $0) }), !known.contains(where: \.isRoot) {
            problems.append(
                problem(
                    .managedKey, "\(host) is a third party's domain, whose keys change without notice.",
                    fix: "Leave it unpinned, or pin the roots that its owner names."))
        }
        return problems
    }
}

extension Fleet {
    /// Mistakes in the pin set-up that the files alone show. With `hosts`, only those that bear on them.
    /// Placeholders are looked for only in an audit, since a served chain shows nothing new about them.
    package func advice(for hosts: [Host]? = nil, endpoints: [Endpoint], isAudit: Bool = false) -> [Finding] {
        var known: [ObjectIdentifier: [SourceProblem]] = [:]
        return releases.filter { !$0.isQuestion }.flatMap { release -> [Finding] in
            let own = release.sources.flatMap { source in
                let problems = known[ObjectIdentifier(source)] ?? source.advice(for: hosts, findsDummies: isAudit)
                known[ObjectIdentifier(source)] = problems
                return problems
            }
            let problems =
                own + release.disagreements.filter { problem in hosts?.contains { $0.name == problem.host } ?? true }
                + release.pinnedLifelines(among: endpoints)
            guard release.takesAdvice || problems.isEmpty else {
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
            let sets = releases.filter(\.takesAdvice).map { (release: $0, pins: $0.pins(for: host, at: time)) }.filter {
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
    var isQuestion: Bool { sources.first?.file == "--pin" }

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
