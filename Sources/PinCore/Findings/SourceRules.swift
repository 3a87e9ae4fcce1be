import FoundationEssentials

extension Finding {
    package init(_ problem: SourceProblem, audience: ReleaseInfo?) {
        self.init(
            problem.code, audience: audience, place: problem.place, subject: "\(problem.place.file) \(problem.message)",
            problem.message, fix: problem.fix)
        host = problem.host
    }
}

extension Fleet {
    /// What is wrong with the releases' files, whatever is served. With `hosts`, only what bears on those.
    package func sourceFindings(for hosts: [Host]? = nil, at time: Date) -> [Finding] {
        let crashing = releases.filter { $0.sources.contains { $0.crash != nil } }.map(\.audience)
        let accepted = accepted(among: crashing)
        return releases.flatMap { release in
            let problems = release.sources.flatMap { source in
                let all = source.problems + source.expiryProblems(at: time) + leakedPins(in: source)
                guard let hosts else { return all }
                let names = Set(hosts.flatMap(source.matching).map(\.pattern.written))
                return all.filter { $0.code == .neverMatches || $0.host.map(names.contains) ?? true }
            }
            return (problems + release.missingPins).map { problem in
                var finding = Finding(problem, audience: release.audience)
                let isFelt = [.configRejected, .pinsUnreadable, .pinsMissing, .compromisedKey].contains(problem.code)
                let isLost = accepted.contains(release.audience) || release.audience.status == .retired
                if isFelt ? isLost && problem.code != .pinsUnreadable : !release.canStillChange {
                    finding.severity = .info
                }
                return finding
            }
        }
        .merged
    }

    /// Patterns that no watched host matches: nobody is looking at the servers that they pin.
    package func unwatchedPatterns(hosts: [Host], ignored: [Host]) -> [Finding] {
        let excused = ignored.map { HostPattern(name: $0.name, reach: .exact) }
        var watched: [ObjectIdentifier: Set<HostPattern>] = [:]
        return releases.filter { $0.audience.status != .retired }.flatMap { release in
            release.sources.flatMap { source -> [Finding] in
                let seen =
                    watched[ObjectIdentifier(source)] ?? Set(hosts.flatMap(source.matching).map(\.pattern) + excused)
                watched[ObjectIdentifier(source)] = seen
                return source.policies.filter { $0.constrains && $0.pattern.flaw == nil && !seen.contains($0.pattern) }
                    .map { policy in
                        let name = policy.pattern.written
                        let problem = SourceProblem(
                            .unwatchedPattern, at: policy.place, host: name,
                            "No watched host matches \(name), so its pins were not checked.",
                            fix: "List the hosts that the app uses under `endpoints` in the config.")
                        return Finding(problem, audience: release.audience)
                    }
            }
        }
        .merged
    }

    private func leakedPins(in source: PinSource) -> [SourceProblem] {
        guard !compromisedKeys.isEmpty else { return [] }
        return source.policies.flatMap { policy in
            policy.pins.filter { compromisedKeys.contains($0.pin) }.map { pin in
                SourceProblem(
                    .compromisedKey, at: pin.place, host: policy.pattern.written,
                    "The pinned key \(pin.pin) is listed as leaked.", fix: "Ship a release without this pin.")
            }
        }
    }
}

extension Release {
    fileprivate var missingPins: [SourceProblem] {
        // A config that only sets cleartext rules is no fault beside a package or tree that pins elsewhere.
        sources.grouped(by: \.file).filter {
            $0[0].policies.isEmpty && $0[0].baseAnchors == nil
                || !sources.contains { $0.constrainsAnything || $0.blindSpot != nil }
        }.compactMap { file in
            let isEmpty = file.allSatisfy { source in
                !source.constrainsAnything && source.unreadable == nil && source.crash == nil && source.blindSpot == nil
            }
            guard isEmpty else { return nil }
            return SourceProblem(
                .pinsMissing, at: Place(file[0].file), "\(file[0].file) declares no pin and no restricting anchor.",
                fix: "Point pinwatch at the file that holds the pins, or restore them if the build lost them.")
        }
    }
}

extension PinSource {
    /// Long enough to ship a release and have most users take it.
    private static let expiryNotice: Double = 60 * .day

    package func expiryProblems(at time: Date) -> [SourceProblem] {
        policies.compactMap { policy in
            guard policy.hasPinList, let day = policy.expires, day.start < time + PinSource.expiryNotice else {
                return nil
            }
            let hasLapsed = time >= client.lapse(of: day)
            return SourceProblem(
                hasLapsed ? .pinSetExpired : .pinSetExpiring, at: policy.place, host: policy.pattern.written,
                hasLapsed
                    ? "The pin set expired on \(day), and its pins are no longer enforced."
                    : "The pin set expires on \(day), and its pins will no longer be enforced.",
                fix: "Ship a release with a later expiry date.")
        }
    }
}
