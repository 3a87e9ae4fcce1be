import Support

/// A file of variables, read as systemd reads an `EnvironmentFile=` (src/basic/env-file.c, version 257). It is no
/// shell script: nothing in it is expanded or run.
package struct EnvironmentFile: Sendable {
    package private(set) var variables: [String: String] = [:]
    /// The lines that systemd ignores for their names, such as `export NAME=value`.
    package private(set) var ignored: [Place] = []
    private var rest: ArraySlice<Unicode.Scalar>
    private var line: Int = 1

    package init(_ file: InputFile) throws(InputError) {
        rest = Array(try file.text().unicodeScalars)[...]
        while case _ = take(while: { $0.isBlank || $0.isLineEnd }), let first = rest.first {
            let place = Place(file.name, line: line)
            let isComment = first == "#" || first == ";"
            let name = take { !$0.isLineEnd && (isComment || $0 != "=") }.trimmed
            guard next(if: "=") else { continue }
            let value = value()
            if name.wholeMatch(of: compiledOnce(/[A-Za-z_][A-Za-z0-9_]*/)) != nil {
                variables[name] = value
            } else {
                ignored.append(place)
            }
        }
    }

    /// Any number of quoted pieces, and then bare text, in which quotes are plain characters.
    private mutating func value() -> String {
        var value = ""
        while case _ = take(while: \.isBlank), let quote = rest.first, quote == "'" || quote == "\"" {
            rest.removeFirst()
            value += quote == "'" ? take { $0 != quote } : doubleQuoted()
            _ = next(if: quote)
        }
        while case let piece = take(while: { !$0.isLineEnd && $0 != "\\" }), !piece.isEmpty || rest.first == "\\" {
            guard next(if: "\\") else {
                let blanks = piece.unicodeScalars.reversed().prefix(while: \.isBlank).count
                return value + String(piece.unicodeScalars.dropLast(blanks))
            }
            value += piece + (next().flatMap { $0.isLineEnd ? nil : String($0) } ?? "")
        }
        return value
    }

    private mutating func doubleQuoted() -> String {
        var text = take { $0 != "\"" && $0 != "\\" }
        while next(if: "\\"), let escaped = next() {
            if escaped != "\n" { text += "\"\\`$".unicodeScalars.contains(escaped) ? String(escaped) : "\\\(escaped)" }
            text += take { $0 != "\"" && $0 != "\\" }
        }
        return text
    }

    private mutating func take(while belongs: (Unicode.Scalar) -> Bool) -> String {
        var text = ""
        while rest.first.map(belongs) == true, let scalar = next() { text.unicodeScalars.append(scalar) }
        return text
    }

    private mutating func next() -> Unicode.Scalar? {
        if rest.first == "\n" { line += 1 }
        return rest.popFirst()
    }

    private mutating func next(if wanted: Unicode.Scalar) -> Bool { rest.first == wanted && next() != nil }
}

extension Unicode.Scalar {
    fileprivate var isBlank: Bool { self == " " || self == "\t" }
    fileprivate var isLineEnd: Bool { self == "\n" || self == "\r" }
}
