import PinCore

/// The forms that monitoring and CI systems read.
extension Report {
    /// A monitoring plug-in's output. A `|` would start its performance data, so none stays in a message.
    package func nagios(exitCode: Int32) -> String {
        let groups = FindingGroup.groups(of: findings).filter { $0.first.severity > .info }
        let word = ["OK", "WARNING", "CRITICAL", "UNKNOWN"][Int(exitCode)]
        let lead = exitCode == 3 ? errors.first?.description : groups.first?.headline
        let lines =
            (["PINWATCH \(word) - \(lead ?? summary(.plain).drop { $0 != " " }.trimmed)"]
            + groups.map { "\($0.first.severity): \($0.headline) \($0.fixes[0])" })
            .map { $0.printable.replacing("|", with: "/") }
        let unknown = observations.lazy.flatMap(\.verdicts).count { $0.outcome == .unknown }
        let data =
            [Severity.critical, .warning].map { level in "\(level)=\(groups.count { $0.first.severity == level });;;0" }
            + ["unknown=\(unknown);;;0"]
        return ([lines[0] + " | " + data.joined(separator: " ")] + lines.dropFirst()).asLines
    }

    /// One case for each release at each endpoint, so that a fix shows as a pass, and one for each other finding.
    package func junit(failOn threshold: Severity) -> String {
        func verdict(_ findings: [Finding]) -> (tag: String, text: String)? {
            guard let first = findings.first else { return nil }
            return (
                first.severity >= threshold ? "failure" : "skipped",
                findings.map { "\($0.message) \($0.fix)" }.joined(separator: " ")
            )
        }
        var cases: [(group: String, name: String, result: (tag: String, text: String)?)] = []
        let lockouts = Dictionary(grouping: findings.filter { $0.code == .lockout }) {
            [$0.hostLabel, $0.audience?.name]
        }
        for same in observations.grouped(by: \.observation.endpoint) {
            let label = same[0].observation.endpoint.label
            for own in same.flatMap(\.verdicts).grouped(by: \.audience) {
                let open = own.first { $0.outcome != .connects }.map {
                    ($0.outcome == .unknown ? "error" : "skipped", $0.judgement.detail)
                }
                cases.append(
                    (label, own[0].audience.name, verdict(lockouts[[label, own[0].audience.name]] ?? []) ?? open))
            }
        }
        let rest = findings.filter { $0.severity > .info && ($0.code != .lockout || observations.isEmpty) }
        cases += rest.grouped(by: \.id).map {
            ($0[0].hostLabel ?? $0[0].place?.file ?? "pinwatch", "\($0[0].code.rawValue) \($0[0].id)", verdict($0))
        }
        cases += errors.map { ("input", $0.place.description, ("error", $0.description)) }
        if cases.isEmpty { cases = [("pinwatch", "no problem found", nil)] }
        let counts = [("failures", "failure"), ("errors", "error"), ("skipped", "skipped")].map { name, tag in
            " \(name)=\"\(cases.count { $0.result?.tag == tag })\""
        }
        let body = cases.map { group, name, result in
            let inside =
                result.map { "<\($0.tag) message=\"\($0.text.markupEscaped)\">\($0.text.markupEscaped)</\($0.tag)>" }
                ?? ""
            return
                "    <testcase classname=\"\(group.markupEscaped)\" name=\"\(name.markupEscaped)\">\(inside)</testcase>"
        }
        let head = [
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>", "<testsuites>",
            "  <testsuite name=\"pinwatch\" tests=\"\(cases.count)\"\(counts.joined())>",
        ]
        return (head + body + ["  </testsuite>", "</testsuites>"]).asLines
    }

    /// SARIF 2.1.0. A result with no location is not shown, so a finding in no file points at `fallback`.
    /// Paths under `root` are given from there.
    package func sarif(version: String, root: String, fallback: String) -> JSON {
        func location(_ place: Place?) -> JSON {
            let path = place.flatMap { $0.file == "--pin" ? nil : $0.file } ?? fallback
            let uri = (path.removingPrefix(root + "/") ?? path).percentEncoded
            let region = JSON([
                "startLine": place?.line ?? 1, "startColumn": 1, "endLine": place?.line ?? 1, "endColumn": 2,
            ])
            return JSON(["physicalLocation": JSON(["artifactLocation": JSON(["uri": uri]), "region": region])])
        }
        let rules = findings.grouped(by: \.code).map { same in
            let title = JSON(["text": same[0].code.rawValue.replacing("-", with: " ")])
            return JSON([
                "id": same[0].code.rawValue, "shortDescription": title, "fullDescription": title,
                "help": JSON(["text": same[0].fix]),
            ])
        }
        let results = findings.map { finding in
            JSON([
                "ruleId": finding.code.rawValue,
                "level": finding.severity == .critical ? "error" : finding.severity == .warning ? "warning" : "note",
                "message": JSON([
                    "text": "\(finding.message) \(finding.fix)".printable.replacing("[", with: "\\[").replacing(
                        "]", with: "\\]")
                ]),
                "locations": [location(finding.place)],
                "partialFingerprints": JSON(["primaryLocationLineHash": finding.id + ":1"]),
            ])
        }
        let notes = errors.map { JSON(["level": "error", "message": JSON(["text": $0.description])]) }
        let run = JSON([
            "tool": JSON(["driver": JSON(["name": "pinwatch", "version": version, "rules": rules])]),
            "results": results,
            "invocations": [JSON(["executionSuccessful": errors.isEmpty, "toolExecutionNotifications": notes])],
        ])
        return JSON(["$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]])
    }
}
