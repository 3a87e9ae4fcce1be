import Support

/// A command line that names a command and fits its declaration.
package struct Invocation: Sendable {
    package let command: CommandSpec
    package fileprivate(set) var operands: [String] = []
    fileprivate var values: [String: [String]] = [:]

    package func has(_ flag: Flag) -> Bool { values[flag.name] != nil }
    package func all(_ flag: Flag) -> [String] { values[flag.name] ?? [] }
    package subscript(flag: Flag) -> String? { values[flag.name]?.last }

    /// The flag's values as `read` takes them. `expected` completes "needs ...".
    package func all<Value>(_ flag: Flag, _ expected: String, _ read: (String) -> Value?) throws(Failure) -> [Value] {
        try all(flag).map { text throws(Failure) in
            guard let value = read(text) else { throw .usage("--\(flag.name) needs \(expected), not \(text.quoted)") }
            return value
        }
    }

    package func required(_ flag: Flag) throws(Failure) -> String {
        guard let value = self[flag] else { throw .usage("\(command.name) needs \(flag.usage)") }
        return value
    }
}

package enum Request: Sendable {
    case run(Invocation)
    case help(String)
    case version
}

extension CommandTable {
    package func parse(_ arguments: [String]) throws(Failure) -> Request {
        guard let first = arguments.first else { throw .usage("give a command; see `\(program) --help`") }
        if ["--version", "-V", "version"].contains(first) { return .version }
        if ["--help", "-h", "help"].contains(first) {
            return .help(command(named: arguments.dropFirst()).map(help) ?? overview)
        }
        guard let command = command(named: arguments[...]) else {
            let family = commands.filter { $0.words[0] == first }
            if !family.isEmpty, arguments.contains("--help") { return .help(family.map(help).joined(separator: "\n")) }
            guard family.isEmpty else {
                throw .usage("\(first) needs \(listed(family.map { $0.words[1] }, joiner: "or"))")
            }
            let hint = nearestSpelling(of: first, among: commands.map { $0.words[0] } + ["--help", "--version"])
            throw .usage(
                "unknown command \(first.quoted); \(hint.map { "did you mean \($0)?" } ?? "see `\(program) --help`")")
        }
        let rest = arguments.dropFirst(command.words.count)
        if rest.prefix(while: { $0 != "--" }).contains(where: { $0 == "--help" || $0 == "-h" }) {
            return .help(help(for: command))
        }
        do { return .run(try invocation(of: command, rest)) } catch {
            throw .usage(
                "\(error)\(error.description.hasSuffix("?") ? "" : "; see `\(program) \(command.name) --help`")")
        }
    }

    /// A subcommand goes before a command that has only its first word.
    private func command(named arguments: ArraySlice<String>) -> CommandSpec? {
        commands.filter { arguments.starts(with: $0.words) }.max { $0.words.count < $1.words.count }
    }

    private func invocation(of command: CommandSpec, _ arguments: ArraySlice<String>) throws(Failure) -> Invocation {
        var invocation = Invocation(command: command)
        var rest = arguments
        while let word = rest.popFirst() {
            if word == "--" {
                invocation.operands += rest
                break
            }
            let isForeign =
                command.isCalledByPrograms && !invocation.operands.isEmpty
                && !command.flags.contains { word.prefix { $0 != "=" } == "--" + $0.name }
            guard word.hasPrefix("-"), word != "-", !isForeign else {
                invocation.operands.append(word)
                continue
            }
            let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
            let flag = try self.flag(named: parts[0], of: command)
            guard flag.isRepeatable || !invocation.has(flag) else { throw .usage("--\(flag.name) is given twice") }
            let value = try value(of: flag, attached: parts.dropFirst().first, rest: &rest)
            invocation.values[flag.name, default: []].append(
                command.isCalledByPrograms ? rejoined(value, rest: &rest) : value)
        }
        guard invocation.operands.count >= command.operandCount.lowerBound else {
            throw .usage("\(command.name) needs \(command.operands)")
        }
        if let extra = invocation.operands.dropFirst(command.operandCount.upperBound).first {
            throw .usage("unexpected argument \(extra.quoted)")
        }
        return invocation
    }

    /// lego runs its hook without a shell, and cuts it at every space, quotes or not.
    private func rejoined(_ value: String, rest: inout ArraySlice<String>) -> String {
        guard let quote = value.first, "'\"".contains(quote), !value.contains(" ") else { return value }
        if value.count > 1, value.last == quote { return String(value.dropFirst().dropLast()) }
        guard let end = rest.firstIndex(where: { $0.last == quote }) else { return value }
        defer { rest = rest[(end + 1)...] }
        return String(([value] + rest[...end]).joined(separator: " ").dropFirst().dropLast())
    }

    private func flag(named word: String, of command: CommandSpec) throws(Failure) -> Flag {
        if let flag = command.flags.first(where: { "--" + $0.name == word }) { return flag }
        let name = String(word.drop { $0 == "-" })
        let names = command.flags.map(\.name) + ["help"]
        let hint = nearestSpelling(of: name, among: names) ?? names.first { name.count > 2 && $0.hasPrefix(name) }
        throw .usage("unknown flag \(word.quoted) for \(command.name)\(hint.map { "; did you mean --\($0)?" } ?? "")")
    }

    private func value(of flag: Flag, attached: String?, rest: inout ArraySlice<String>) throws(Failure) -> String {
        guard let placeholder = flag.value else {
            guard attached == nil else { throw .usage("--\(flag.name) takes no value") }
            return ""
        }
        guard let value = attached ?? (rest.first?.hasPrefix("--") == true ? nil : rest.popFirst()), !value.isEmpty
        else {
            throw .usage("--\(flag.name) needs \(placeholder)")
        }
        guard !flag.choices.isEmpty else { return value }
        guard flag.choices.contains(value.lowercased()) else {
            throw .usage("--\(flag.name) takes \(listed(flag.choices, limit: 10, joiner: "or")), not \(value.quoted)")
        }
        return value.lowercased()
    }
}
