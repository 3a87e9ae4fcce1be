import Checks
import Model
import Planning
import Support

extension Rotation: JSONValue {
    package var json: JSON {
        JSON([
            "host": endpoint.host.name, "port": endpoint.port, "step": step.rawValue, "safe": isSafe,
            "current": present,
            "target": target,
            "sharedWith": sharing.map(\.label), "refused": refused, "next": step.advice, "waitEnds": endOfWait,
            "readyBackup": readyBackup?.key.pin,
        ])
    }

    package func text(_ style: Style) -> String {
        let step = step
        let answer =
            target == nil
            ? "No new key is named: give --to KEY, or set `next_key`."
            : step == .dropOldPin
                ? (isSafe ? "The switch is made." : "The switch is made, and is not safe.")
                : isSafe ? "It is safe to switch." : "It is not safe to switch."
        var facts = [("served", listed(present.map(\.base64)))]
        if let target {
            facts += [
                ("new key", target.base64), ("refused", refused.isEmpty ? "nobody" : ReleaseInfo.title(of: refused)),
            ]
        }
        facts.append(
            ("shared with", sharing.isEmpty ? "no other watched host" : listed(sharing.map(\.label), limit: 20)))
        if step == .wait {
            let unknown =
                "not known; an `adoption` table with several days, on which those releases lose users, would tell"
            facts.append(
                (
                    "wait ends",
                    endOfWait.map { "about \($0), if those releases go on losing users at the same rate" } ?? unknown
                ))
        }
        if let backup = readyBackup {
            let key = backup.isPrivate ? backup.path.shellWord : "PRIVATE-KEY.pem"
            facts.append(
                (
                    "no wait",
                    "everyone takes the backup key \(backup.key.pin) today: pinwatch rotate switch \(endpoint.label) --key \(key)"
                ))
        }
        let steps = Step.allCases.map {
            style("  \($0 == step ? ">" : " ") \($0.rawValue). \($0.advice)", $0 == step ? .bold : .dim)
        }
        let headline = style(
            "\(endpoint.label) is at step \(step.rawValue) of \(Step.allCases.count). \(answer)", isSafe ? .green : .red
        )
        return
            ([headline, ""] + style.table(facts.map { [($0, .dim), ($1, .plain)] }, indent: "    ") + [""] + steps + [
                ""
            ] + evaluation.findings.paragraphs(style, at: evaluation.time)).dropLast().asLines
    }
}
