import Checks
import Model
import Support

extension PinDifference: JSONValue {
    package var json: JSON { JSON(["host": host, "added": added, "dropped": dropped, "notes": notes]) }
}

extension Evaluation {
    package func text(of changes: [PinDifference], _ style: Style, failOn threshold: Severity) -> String {
        findings.isEmpty
            ? changes.lines(style).asLines : text(around: changes.lines(style) + [""], style, failOn: threshold)
    }
}

extension [PinDifference] {
    fileprivate func lines(_ style: Style) -> [String] {
        guard !isEmpty else { return ["The pins that could be read are the same."] }
        func line(_ sign: String, _ pin: Pin, _ ink: Style.Ink) -> String {
            style("  \(sign) \(pin)\(KnownAuthority.of(pin).map { "  " + $0.description } ?? "")", ink)
        }
        return flatMap { difference in
            [style(difference.host, .bold)] + difference.notes.map { style("  " + $0) }
                + difference.added.map { line("+", $0, .green) } + difference.dropped.map { line("-", $0, .red) }
        }
    }
}
