import PinCore

extension Rotation: JSONValue {
    package var json: JSON {
        JSON([
            "host": endpoint.host.name, "port": endpoint.port, "step": step, "safe": isSafe, "current": present,
            "target": target,
            "sharedWith": sharing.map(\.label), "refused": refused, "next": Rotation.steps[step - 1],
        ])
    }

    package func text(report: Evaluation, _ style: Style) -> String {
        let answer =
            target == nil
            ? "No new key is named: give --to KEY, or set `next_key`."
            : step == 5 ? "The switch is made." : isSafe ? "It is safe to switch." : "It is not safe to switch."
        var facts = [("served", listed(present.map(\.base64)))]
        if let target {
            facts += [
                ("new key", target.base64), ("refused", refused.isEmpty ? "nobody" : ReleaseInfo.title(of: refused)),
            ]
        }
        facts.append(
            ("shared with", sharing.isEmpty ? "no other watched host" : listed(sharing.map(\.label), limit: 20)))
        let steps = Rotation.steps.enumerated().map {
            style("  \($0 + 1 == step ? ">" : " ") \($0 + 1). \($1)", $0 + 1 == step ? .bold : .dim)
        }
        let headline = style("\(endpoint.label) is at step \(step) of 5. \(answer)", isSafe ? .green : .red)
        return
            ([headline, ""] + style.table(facts.map { [($0, .dim), ($1, .plain)] }, indent: "    ") + [""] + steps + [
                ""
            ] + report.findings.paragraphs(style)).dropLast().asLines
    }
}
