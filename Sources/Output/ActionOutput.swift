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
                return [("@@ -\(ranges[0]) +\(ranges[1]) @@", .dim)]
                    + hunk.old.shown(beside: hunk.new).map { ("-" + $0, .red) }
                    + hunk.new.shown(beside: hunk.old).map { ("+" + $0, .green) }
            }
    }
}

extension [String] {
    /// The words that a changed line keeps are the user's, and may hold tokens. Only the first two are shown.
    fileprivate func shown(beside others: [String]) -> [String] {
        func words(_ line: String) -> [String] {
            line.decodedCommands.split(separator: " ", omittingEmptySubsequences: false).map(String.init)
        }
        let kept = Set(others.flatMap(words).map { $0.replacing("'", with: "") })
        return map { line in
            let shown = words(line).enumerated().map {
                $0 >= 2 && kept.contains($1.replacing("'", with: "")) ? "..." : $1
            }
            return shown.joined(separator: " ").replacing(/\.\.\.( \.\.\.)+/, with: "...").withoutSecrets
        }
    }
}

extension String {
    /// acme.sh's commands are shown as they run.
    fileprivate var decodedCommands: String {
        replacing(/__ACME_BASE64__START_(\S*)__ACME_BASE64__END_/) { match in
            Base64.tolerant(String(match.1)).map { String(decoding: $0, as: UTF8.self) } ?? "..."
        }
    }

    /// A line may start with a DNS provider's token, and lego's earlier hook moves to a script with its arguments.
    fileprivate var withoutSecrets: String {
        replacing(/(\|\| exec [^\s"]\S*) .*/) { "\($0.1) ..." }
            .replacing(
                /(\b[A-Z][A-Za-z0-9_]*(?i:token|secret|password|key|auth)(?:_ID)?=|--hmac[= ])("[^"]*"|'[^']*'|\S+)/
            ) { match in
                match.1.hasPrefix("Le_") ? String(match.0) : "\(match.1)..."
            }
            .replacing("\t", with: "    ")
    }
}
