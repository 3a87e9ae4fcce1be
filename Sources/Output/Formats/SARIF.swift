import Checks
import Model
import Support
import Wording

extension OutputFormat {
    static let sarif: OutputFormat = OutputFormat(name: "sarif") {
        $0.evaluation.sarif(version: $0.version, root: $0.workingFolder, fallback: $0.configFile).pretty
    }
}

extension Evaluation {
    /// SARIF 2.1.0. A result with no location is not shown, so a finding in no file points at `fallback`.
    /// Paths under `root` are given from there.
    fileprivate func sarif(version: String, root: String, fallback: String) -> JSON {
        func location(_ place: Place?) -> JSON {
            let path = place.flatMap { $0 == .pinFlag ? nil : $0.file } ?? fallback
            let uri = (path.removingPrefix(root + "/") ?? path).percentEncodedPath
            let region = JSON([
                "startLine": place?.line ?? 1, "startColumn": 1, "endLine": place?.line ?? 1, "endColumn": 2,
            ])
            return JSON(["physicalLocation": JSON(["artifactLocation": JSON(["uri": uri]), "region": region])])
        }
        // In SARIF a brace starts a placeholder, and a bracket a link.
        func doublingBraces(_ text: String) -> String { text.replacing("{", with: "{{").replacing("}", with: "}}") }
        func message(_ text: String) -> JSON {
            JSON(["text": doublingBraces(text.printable).replacing("[", with: "\\[").replacing("]", with: "\\]")])
        }
        let rules = findings.grouped(by: \.code).map { same in
            let title = JSON(["text": same[0].code.rawValue.replacing("-", with: " ")])
            return JSON([
                "id": same[0].code.rawValue, "shortDescription": title, "fullDescription": title,
                "help": JSON(["text": doublingBraces(same[0].fix)]),
            ])
        }
        let results = findings.map { finding in
            JSON([
                "ruleId": finding.code.rawValue,
                "level": finding.severity == .critical ? "error" : finding.severity == .warning ? "warning" : "note",
                "message": message("\(finding.message) \(finding.fix)"),
                "locations": [location(finding.place)],
                "partialFingerprints": JSON(["primaryLocationLineHash": finding.id + ":1"]),
            ])
        }
        let notes = errors.map { JSON(["level": "error", "message": message($0.description)]) }
        let run = JSON([
            "tool": JSON(["driver": JSON(["name": "pinwatch", "version": version, "rules": rules])]),
            "results": results,
            "invocations": [JSON(["executionSuccessful": errors.isEmpty, "toolExecutionNotifications": notes])],
        ])
        return JSON(["$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]])
    }
}
