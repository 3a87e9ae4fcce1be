import Checks
import Model
import Support
import Verdicts
import Wording

extension OutputFormat {
    static let junit: OutputFormat = OutputFormat(name: "junit") { $0.evaluation.junit(failOn: $0.threshold) }
}

extension Evaluation {
    /// One case for each release at each endpoint, so that a fix shows as a pass, and one for each other finding.
    fileprivate func junit(failOn threshold: Severity) -> String {
        func verdict(_ findings: [Finding]) -> (tag: String, text: String)? {
            guard let first = findings.first else { return nil }
            return (
                first.severity >= threshold ? "failure" : "skipped",
                findings.map { "\($0.message) \($0.fix)" }.joined(separator: " ")
            )
        }
        var cases: [(group: String, name: String, result: (tag: String, text: String)?)] = []
        let lockouts = Dictionary(grouping: findings.filter { $0.code == .lockout }) {
            [$0.hostLabel, $0.release?.name]
        }
        for same in observations.grouped(by: \.observation.endpoint) {
            let label = same[0].observation.endpoint.label
            for own in same.flatMap(\.verdicts).byRelease.map(\.all) {
                let open = own.first { $0.outcome != .connects }.map {
                    ($0.outcome == .unknown ? "error" : "skipped", $0.result.detail)
                }
                cases.append(
                    (label, own[0].release.name, verdict(lockouts[[label, own[0].release.name]] ?? []) ?? open))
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
}
