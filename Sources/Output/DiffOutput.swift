import Model
import Support

extension ActionReport {
    /// A unified diff with no lines around the changes, since those may hold tokens.
    func lines(of difference: FileDifference) -> [(text: String, ink: Style.Ink)] {
        // A command may move from one file to another.
        let earlier = Set(differences.flatMap(\.hunks).flatMap(\.old).flatMap(\.bareWords))
        let moved = earlier.intersection(differences.flatMap(\.hunks).flatMap(\.new).flatMap(\.bareWords))
        func shown(_ lines: [String], beside others: [String]) -> [String] {
            let kept = Set(others.flatMap(\.bareWords))
            return lines.map { secrets.masked($0.decodedCommands).shortened(keeping: kept, moving: moved) }
        }
        return [("--- \(difference.isNew ? "/dev/null" : difference.path)", .bold), ("+++ \(difference.path)", .bold)]
            + difference.hunks.flatMap { hunk -> [(text: String, ink: Style.Ink)] in
                let ranges = [(hunk.oldLine, hunk.old.count), (hunk.newLine, hunk.new.count)].map {
                    "\($1 == 0 ? $0 - 1 : $0),\($1)"
                }
                return [("@@ -\(ranges[0]) +\(ranges[1]) @@", .dim)]
                    + shown(hunk.old, beside: hunk.new).map { ("-" + $0, .red) }
                    + shown(hunk.new, beside: hunk.old).map { ("+" + $0, .green) }
            }
    }
}

extension String {
    private var words: [String] { split(separator: " ", omittingEmptySubsequences: false).map(String.init) }

    fileprivate var bareWords: [String] { decodedCommands.words.map { $0.replacing("'", with: "") } }

    /// acme.sh's commands are shown as they run.
    fileprivate var decodedCommands: String {
        replacing(compiledOnce(/__ACME_BASE64__START_(\S*)__ACME_BASE64__END_/)) { match in
            Base64.tolerant(String(match.1)).map { String(decoding: $0, as: UTF8.self) } ?? "..."
        }
    }

    /// The words that a changed line keeps are the user's, and may hold tokens under any name. Only the first two are
    /// shown, and no variable's value. lego's earlier hook moves to a script, and is shown without its arguments.
    fileprivate func shortened(keeping kept: Set<String>, moving moved: Set<String>) -> String {
        let shown = words.enumerated().map { position, word in
            let bare = word.replacing("'", with: "")
            if position >= 2, kept.contains(bare) { return "..." }
            return moved.contains(bare)
                ? word.replacing(compiledOnce(/^(\W?[A-Z]\w*=).+/)) { $0.1 + Secrets.mask } : word
        }
        return shown.joined(separator: " ").replacing(compiledOnce(/\.\.\.( \.\.\.)+/), with: "...")
            .replacing(compiledOnce(/(\|\| exec [^\s"]\S*) .*/)) { "\($0.1) ..." }.replacing("\t", with: "    ")
    }
}
