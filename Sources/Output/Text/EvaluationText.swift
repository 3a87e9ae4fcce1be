import Checks
import Model
import Support
import Verdicts
import Wording

extension Evaluation {
    /// The worst news first, then `remarks`, then what was seen. Unless `isVerbose`, a long run shows only the first few
    /// chains that have a problem.
    package func text(
        _ style: Style, failOn threshold: Severity = .warning, isVerbose: Bool = false, remarks: [String] = []
    ) -> String {
        let all = observations.grouped {
            Alike(served: $0.chain?.served, error: $0.observation.error, notes: $0.verdicts.map(\.note))
        }
        let troubled = all.filter { $0[0].isUndecided || $0[0].verdicts.contains { $0.outcome != .connects } }
        let shown = isVerbose || all.count <= Evaluation.mostShown ? all : Array(troubled.prefix(Evaluation.mostShown))
        var lines = (remarks.isEmpty ? [] : remarks + [""]) + shown.flatMap { self.lines(for: $0, style) + [""] }
        if shown.count < all.count {
            lines += [style("\(all.count - shown.count) more not shown; --verbose lists all.", .dim), ""]
        }
        return text(
            around: lines, style, failOn: threshold, isBrief: !isVerbose, closing: caveats.map { style($0, .dim) })
    }

    /// The findings, `body` and the summary. The first word agrees with the exit code: it is that of a problem which
    /// fails the run, or else the summary's.
    func text(
        around body: [String], _ style: Style, failOn threshold: Severity, isBrief: Bool = false, closing: [String] = []
    ) -> String {
        let paragraphs = findings.paragraphs(style, at: time, isBrief: isBrief)
        let status = status(failOn: threshold)
        let summary = summary(style, failOn: threshold)
        guard status.rawValue != worst.rawValue else { return (paragraphs + body + [summary] + closing).asLines }
        let all = [summary, ""] + paragraphs + body + closing
        return (all.last == "" ? all.dropLast() : all[...]).asLines
    }

    /// `CRITICAL: 1 critical, 2 warnings; 3 releases judged at 2 endpoints.`
    package func summary(_ style: Style, failOn threshold: Severity = .warning) -> String {
        let groups = FindingGroup.groups(of: findings).map(\.first.severity)
        let counts = [
            counted(groups.count { $0 == .critical }, "critical finding"),
            counted(groups.count { $0 == .warning }, "warning"),
            counted(errors.count, "error"),
            counted(observations.map(\.verdicts.unknownReleaseCount).reduce(0, +), "unknown outcome"),
        ]
        .filter { !$0.hasPrefix("0 ") }
        let endpoints = counted(Set(observations.map(\.observation.endpoint)).count, "endpoint")
        let scope =
            catalog.releases.isEmpty
            ? "\(endpoints) validated, but no app was given, so no pin was checked"
            : "\(counted(catalog.releases.count, "release")) judged at \(endpoints)"
        let status = status(failOn: threshold)
        let ink: Style.Ink = status == .ok ? .green : status == .critical ? .red : .yellow
        let parts =
            [counts.isEmpty ? "no problem found" : counts.joined(separator: ", ")]
            + (observations.isEmpty ? [] : [scope])
            + (subject == .key ? ["only the key was judged"] : [])
        return style(status.rawValue.uppercased(), ink) + ": " + parts.joined(separator: "; ") + "."
    }

    private static let mostShown: Int = 12

    private struct Alike: Hashable {
        let served: [Certificate]?
        let error: String?
        let notes: [String]
    }

    private var caveats: [String] {
        guard !observations.isEmpty else { return [] }
        let releaseRoots = catalog.releases.filter { $0.roots.label != catalog.roots.label }.map {
            "\($0.roots.label) for \($0.info.name)"
        }
        let declared = catalog.cohorts.compactMap(\.device)
        let isPublic = observations.contains { $0.chain?.isPublic == true }
        let assumed = catalog.assumed.cohorts.filter { isPublic || $0.release.roots.includesSystem }.compactMap(
            \.device)
        let roots = catalog.roots.label + (catalog.roots.includesSystem ? ", which is not a phone's" : "")
        let devices = [
            declared.isEmpty ? nil : "Judged on \(declared.title)",
            assumed.isEmpty ? nil : "Also tried on \(assumed.title)",
        ]
        .compactMap { $0.map { "\($0), with their roots as known on \(DeviceStore.tableDate)." } }
        let proxies = observations.compactMap(\.observation.proxy).distinct
        return [
            "As of \(time.iso). Roots: \(roots)\(releaseRoots.isEmpty ? "" : "; " + listed(releaseRoots))."
        ]
            + devices + proxies.map { "The proxy \($0) chose one address for each host that was reached through it." }
    }

    private func lines(for same: [JudgedObservation], _ style: Style) -> [String] {
        let first = same[0]
        let addresses = same.compactMap(\.observation.address).distinct
        let hosts = same.map(\.observation.endpoint.label).distinct
        var lines = [style(listed(hosts, limit: 3), .bold) + style(addresses.isEmpty ? "" : " at \(listed(addresses))")]
        guard let leaf = first.chain?.leaf else {
            return lines + ["    " + style(first.observation.error ?? "", .yellow)]
        }
        let issuer = first.chain?.issuer?.label ?? leaf.names.issuer
        lines.append("    " + style("\(leaf.key.kind) \(leaf.pin), from \(issuer), until \(leaf.notAfter.day)", .dim))
        let rows = first.verdicts.grouped { [$0.release.app, $0.outcome.rawValue, $0.note] }.map { alike in
            [
                (alike[0].outcome.rawValue, alike[0].outcome.ink),
                (ReleaseInfo.title(of: alike.map(\.release)), .plain),
                (alike[0].note, .dim),
            ]
        }
        return lines + style.table(rows, indent: "    ")
    }
}

extension Verdict {
    /// Why it came out as it did, in a word or two.
    var note: String {
        (result.reason?.rawValue ?? (result.pinned ? "pin matched" : "not pinned"))
            + (result.isSent ? "" : ", on the server's other certificate")
    }
}
