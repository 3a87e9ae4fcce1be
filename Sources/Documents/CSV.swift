import Support

package enum CSV {
    /// The rows that are not blank or comments. The separator is whichever of comma, semicolon, tab and bar the
    /// last row has first among them, since a title may stand above the header.
    package static func rows(in file: InputFile) throws(InputError) -> [(cells: [String], place: Place)] {
        let text = try file.text()
        let sample = (text.lines.last { $0.contains(where: \.isNumber) } ?? "").replacing(/"[^"]*"/, with: "")
        let separator = ["\t", ";", "|"].first { (mark: Character) in sample.contains(mark) } ?? ","
        var rows: [(cells: [String], place: Place)] = []
        var cells = [""]
        var isQuoted = false
        var line = 1
        var start = 1
        var previous: Character?
        for character in text + "\n" {
            if character == "\"" {
                if !isQuoted, previous == "\"" { cells[cells.count - 1].append(character) }
                isQuoted.toggle()
            } else if character == separator, !isQuoted {
                cells.append("")
            } else if character.isNewline, !isQuoted {
                if cells.contains(where: { !$0.trimmed.isEmpty }), !cells[0].hasPrefix("#") {
                    rows.append((cells.map(\.trimmed), Place(file.name, line: start)))
                }
                cells = [""]
                start = line + 1
            } else {
                cells[cells.count - 1].append(character)
            }
            if character.isNewline { line += 1 }
            previous = character
        }
        guard !isQuoted else { throw InputError(Place(file.name, line: start), "a quote is never closed") }
        return rows
    }
}
