import Support

/// Takes out the `#if` branches that a release build leaves out. Where the file does not tell, all branches stay, and
/// each line's branch is noted.
package struct Preprocessor {
    /// One arm of one `#if`.
    struct Branch: Hashable {
        let line: Int
        let arm: Int
    }

    private struct Open {
        let line: Int
        var arm: Int = 0
        /// Nil is undecided.
        var isTaken: Bool?
        /// Whether an earlier arm was.
        var wasTaken: Bool? = false
        /// What an `#ifndef` asks about.
        var absentName: String?
    }

    private static let unset: Set<String> = [
        "DEBUG", "_DEBUG", "DEV", "DEVELOPMENT", "STAGING", "STAGE", "QA", "UAT", "TEST", "TESTING", "MOCK", "FALSE",
        "0",
    ]
    private static let set: Set<String> = ["RELEASE", "NDEBUG", "PROD", "PRODUCTION", "TRUE", "1"]
    private static let dropped: Set<String> = [
        "import", "include", "pragma", "region", "endregion", "undef", "error", "nullable",
    ]

    package private(set) var text: String = ""
    /// For each line that is in an undecided branch, those around it.
    private(set) var branches: [Int: [Branch]] = [:]
    private let flavor: String?
    private var open: [Open] = []
    private var defined: [String: String] = [:]
    /// Those that are defined only under a condition that the build decides.
    private var maybeDefined: Set<String> = []

    /// A condition that is named as `flavor` holds.
    init(_ source: String, flavor: String?) {
        self.flavor = flavor?.uppercased()
        var lines: [String] = []
        for (index, line) in source.lines.enumerated() {
            let kept = read(line.hasSuffix("\\") ? String(line.dropLast()) : line, number: index + 1)
            lines.append(isLeftOut ? "" : kept)
            let undecided = open.filter { $0.isTaken == nil || $0.wasTaken == nil }
            if !undecided.isEmpty, !kept.isEmpty {
                branches[index + 1] = undecided.map { Branch(line: $0.line, arm: $0.arm) }
            }
        }
        text = lines.joined(separator: "\n")
    }

    private var isLeftOut: Bool { open.contains { $0.isTaken == false || $0.wasTaken == true } }

    private mutating func read(_ line: String, number: Int) -> String {
        guard line.utf8.contains(UInt8(ascii: "#")), let directive = line.trimmed.removingPrefix("#")?.trimmed else {
            return line
        }
        let word = String(directive.prefix(while: \.isLetter))
        let rest = directive.dropFirst(word.count).trimmed
        let condition = String(rest.prefix { $0 != "/" })
        switch word {
        case "if", "ifdef", "ifndef":
            guard open.count < Limits.nesting else { return "" }
            let isSet = word == "if" ? truth(of: condition) : truth(of: "defined \(condition)")
            open.append(Open(line: number, isTaken: word == "ifndef" ? isSet.map(!) : isSet))
            if word == "ifndef" { open[open.count - 1].absentName = condition.trimmed }
        case "elseif", "elif", "else":
            guard var last = open.popLast() else { return "" }
            last.wasTaken = either([last.wasTaken, last.isTaken])
            last.isTaken = word == "else" ? true : truth(of: condition)
            last.arm += 1
            open.append(last)
        case "endif":
            _ = open.popLast()
        case "define":
            let name = String(rest.prefix { $0.isLetter || $0.isNumber || $0 == "_" })
            let value = rest.dropFirst(name.count)
            let isIncludeGuard = open.count == 1 && open[0].absentName == name && open[0].arm == 0 && value.isEmpty
            if isIncludeGuard, open[0].isTaken == nil,
                name.uppercased().contains(compiledOnce(/(^|_)(H|HPP|INCLUDED)_*$/))
            {
                open[0].isTaken = true
            }
            // What is defined only under an open condition, or as a default, may be set otherwise.
            if !isLeftOut, open.count(where: { $0.isTaken == nil || $0.wasTaken == nil }) == 0 {
                defined[name] = value.prefix { $0 != "/" }.trimmed
            } else if !isLeftOut {
                maybeDefined.insert(name)
            }
            return value.first == "(" || (value.isEmpty && !line.hasSuffix(" ")) ? "" : "let \(name) = \(value)"
        default:
            return Preprocessor.dropped.contains(word) ? "" : line
        }
        return ""
    }

    /// Nil if the build decides. Brackets that group are not followed.
    private func truth(of condition: String) -> Bool? {
        let plain = condition.replacing(compiledOnce(/defined\s*\(\s*(\w+)\s*\)/)) { "defined \($0.1)" }.replacing(
            compiledOnce(/\(\s*(!?[\w ]+)\)/)
        ) { $0.1 }
        guard !plain.contains("(") else { return nil }
        return either(
            plain.split(separator: "||").map { all($0.split(separator: "&&").map { truth(ofTerm: $0.trimmed) }) })
    }

    private func truth(ofTerm term: String) -> Bool? {
        if term.hasPrefix("!") {
            return truth(ofTerm: term.drop { $0 == "!" }.trimmed).map {
                term.prefix { $0 == "!" }.count % 2 == 1 ? !$0 : $0
            }
        }
        let asked = term.removingPrefix("defined ")?.trimmed
        if asked.flatMap({ defined[$0] }) != nil { return true }
        if maybeDefined.contains(asked ?? term) { return nil }
        let name = (asked ?? defined[term] ?? term).uppercased()
        if name == flavor { return true }
        if Preprocessor.set.contains(name) {
            return !name.hasPrefix("PROD") || flavor.map(Preprocessor.unset.contains) != true
        }
        return Preprocessor.unset.contains(name) || name == "TARGETENVIRONMENTSIMULATOR" ? false : nil
    }
}

/// "Or", where nil is unknown.
func either(_ values: [Bool?]) -> Bool? {
    values.contains(true) ? true : values.contains(nil) || values.isEmpty ? nil : false
}

/// "And", where nil is unknown.
func all(_ values: [Bool?]) -> Bool? { either(values.map { $0.map(!) }).map(!) }
