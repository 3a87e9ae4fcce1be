import Model
import Support

extension ActionReport: JSONValue {
    package var json: JSON {
        JSON([
            "schema": 1, "action": action, "result": result.rawValue, "summary": summary, "steps": steps, "pins": keys,
            "changes": differences.map { JSON(["file": $0.path, "diff": lines(of: $0).map(\.text).asLines]) },
        ])
    }

    package func text(_ style: Style) -> String {
        let diff = differences.flatMap { lines(of: $0).map { style($0.text, $0.ink) } + [""] }
        let ink: Style.Ink = result == .refused ? .red : result == .incomplete ? .yellow : .green
        return (diff + [style(summary, ink)] + steps.map { "    " + style($0) }).asLines
    }
}
