import Model
import Support

extension ActionReport: JSONValue {
    package var json: JSON {
        JSON([
            "schema": 1, "action": action, "result": result.rawValue, "summary": summary, "steps": steps, "pins": keys,
            "changes": differences.map { JSON(["file": $0.path, "diff": $0.lines.map(\.text).asLines]) },
        ])
    }

    package func text(_ style: Style) -> String {
        let diff = differences.flatMap { $0.lines.map { style($0.text, $0.ink) } + [""] }
        let ink: Style.Ink = result == .refused ? .red : result == .incomplete ? .yellow : .green
        return (diff + [style(summary, ink)] + steps.map { "    " + style($0) }).asLines
    }
}

extension FileDifference {
    /// A unified diff with no lines around the changes, since those may hold tokens.
    fileprivate var lines: [(text: String, ink: Style.Ink)] {
        [("--- \(isNew ? "/dev/null" : path)", .bold), ("+++ \(path)", .bold)]
            + hunks.flatMap { hunk -> [(text: String, ink: Style.Ink)] in
                let ranges = [(hunk.oldLine, hunk.old.count), (hunk.newLine, hunk.new.count)].map {
                    "\($1 == 0 ? $0 - 1 : $0),\($1)"
                }
                return [("@@ -\(ranges[0]) +\(ranges[1]) @@", .dim)] + hunk.old.map { ("-" + $0.withoutSecrets, .red) }
                    + hunk.new.map { ("+" + $0.withoutSecrets, .green) }
            }
    }
}

extension String {
    /// A crontab's line may set a DNS provider's token before its command.
    fileprivate var withoutSecrets: String {
        replacing(/(\b[A-Z][A-Za-z0-9_]*(?i:token|secret|password|key|auth)(?:_ID)?=|--hmac[= ])("[^"]*"|'[^']*'|\S+)/)
        { match in
            match.1.hasPrefix("Le_") ? String(match.0) : "\(match.1)..."
        }
        .replacing("\t", with: "    ")
    }
}
