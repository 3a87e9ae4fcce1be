import PinCore

extension Lineage: JSONValue {
    private var keyWord: String {
        switch nextKey {
        case .kept: "same"
        case .staged: "staged"
        case .fresh: "new"
        case .unknown: "unknown"
        }
    }

    package var json: JSON {
        let coming: PublicKey? = if case .key(let key) = nextKey.leaf { key } else { nil }
        return JSON([
            "client": client, "name": name, "file": place.file, "line": place.line, "names": hostNames,
            "pin": leaf?.pin,
            "notAfter": leaf?.notAfter, "due": due, "nextKey": keyWord, "nextPin": coming?.pin, "reason": reason,
            "evidence": evidence,
        ])
    }

    fileprivate func lines(_ style: Style) -> [String] {
        let timing =
            failure != nil
            ? "will fail" : schedule == .byHand ? "by hand" : due.map { "due by about \($0.day)" } ?? "date unknown"
        return [
            style(name, .bold) + style(" (\(client), \(place))", .dim),
            "    " + style("next renewal: \(timing); next key: \(keyWord)"),
            "    " + style(reason, .dim), "    " + style(evidence, .dim), "",
        ]
    }
}

extension Report {
    package func text(lineages: [Lineage], _ style: Style) -> String {
        (findings.paragraphs(style) + lineages.flatMap { $0.lines(style) } + [summary(style)]).asLines
    }
}

extension HookDecision: JSONValue {
    package var json: JSON {
        JSON([
            "action": action.rawValue, "name": name, "pin": key, "keyReused": keepsKey, "installTo": folder,
            "forced": isForced,
        ])
    }

    package func line(_ style: Style) -> String {
        let keyNote =
            keepsKey.map { $0 ? "The key was reused." : "The key is new." }
            ?? "There is no earlier key to compare with."
        let outcome =
            switch action {
            case .passed: "passed"
            case .installed: "was installed to \(folder ?? "")"
            case .heldBack: "was held back"
            case .notStopped: "is not safe to serve"
            case .rolledBack: "could not be put in service"
            case .unrelated: "was not installed: it shares no name with the one in \(folder ?? "")"
            }
        return style("The certificate for \(name) \(outcome)\(isForced ? ", by force" : ""). \(keyNote)", .bold)
    }
}

extension Rotation: JSONValue {
    package var json: JSON {
        JSON([
            "host": endpoint.host.name, "port": endpoint.port, "step": step, "safe": isSafe, "current": present,
            "target": target,
            "sharedWith": sharing.map(\.label), "refused": refused, "next": Rotation.steps[step - 1],
        ])
    }

    package func text(report: Report, _ style: Style) -> String {
        let answer =
            target == nil
            ? "No new key is named: give --to KEY, or set `next_key`."
            : step == 5 ? "The switch is made." : isSafe ? "It is safe to switch." : "It is not safe to switch."
        var facts = [("served", listed(present.map(\.base64)))]
        if let target {
            facts += [
                ("new key", target.base64), ("refused", refused.isEmpty ? "nobody" : Audience.title(of: refused)),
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
            ] + report.findings.paragraphs(style)).dropLast().map { $0 + "\n" }.joined()
    }
}
