import Checks
import Model
import Support

extension Lineage: JSONValue {
    package var json: JSON {
        let coming: PublicKey? = if case .key(let key) = nextKey.leaf { key } else { nil }
        return JSON([
            "client": client, "name": name, "file": place.file, "line": place.line, "names": hostNames,
            "pin": leaf?.pin,
            "notAfter": leaf?.notAfter, "due": due, "nextKey": nextKey.word, "nextPin": coming?.pin, "reason": reason,
            "evidence": evidence, "namespace": object?.namespace,
        ])
    }

    fileprivate func lines(_ style: Style) -> [String] {
        let timing =
            failure != nil
            ? "will fail" : schedule == .byHand ? "by hand" : due.map { "due by about \($0.day)" } ?? "date unknown"
        return [
            style((object?.namespace.map { $0 + "/" } ?? "") + name, .bold) + style(" (\(client), \(place))", .dim),
            "    " + style("next renewal: \(timing); next key: \(nextKey.word)"),
            "    " + style(reason, .dim), "    " + style(evidence, .dim), "",
        ]
    }
}

extension Evaluation {
    package func text(lineages: [Lineage], _ style: Style, failOn threshold: Severity) -> String {
        text(around: lineages.flatMap { $0.lines(style) }, style, failOn: threshold)
    }
}
