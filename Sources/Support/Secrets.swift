import FoundationEssentials

/// The values to mask wherever pinwatch quotes a command, its output or a diff.
package struct Secrets: Sendable {
    package static let mask: String = "***"
    /// A shorter value, such as `1` or `yes`, is a setting.
    private static let shortestValue: Int = 4
    private static let shortestPart: Int = 8
    private static let secretWords: [String] = ["token", "secret", "passw", "passphrase", "credential", "hmac"]
    private static let secretEndings: [String] = ["pass", "pwd", "key", "keys", "key_id", "auth", "webhook_url", "dsn"]

    private var values: Set<String> = []

    package init() {}

    package func adding(_ more: some Sequence<String>) -> Secrets {
        var all = self
        all.values.formUnion(more.flatMap(Secrets.forms))
        return all
    }

    /// With the values of those whose names say that they are secret.
    package func adding(variables: [String: String]) -> Secrets {
        adding(variables.filter { Secrets.isSecret(name: $0.key) }.values)
    }

    /// The text without these values, and without whatever is written as a secret.
    package func masked(_ text: String) -> String {
        let longestFirst = values.sorted { ($1.utf8.count, $0) < ($0.utf8.count, $1) }
        let bytes = longestFirst.reduce(Array(text.utf8)) { $0.replacing($1.utf8, with: Secrets.mask.utf8) }
        return Secrets.maskingByShape(String(decoding: bytes, as: UTF8.self))
    }

    /// What a program printed may hold secrets of its own. So this also drops the arguments in a shell's trace, and any
    /// long word of letters and digits.
    package func masked(output: String) -> String {
        masked(output).replacing(compiledOnce(/(?m)^(\++ [^\s=]+[ =]).+/)) { $0.1 + Secrets.mask }
            .replacing(compiledOnce(/"([\w.-]+)" *: *"[^"]*"/)) {
                Secrets.isSecret(name: String($0.1)) ? "\"\($0.1)\": \(Secrets.mask)" : String($0.0)
            }
            .replacing(compiledOnce(/[A-Za-z0-9]{16,}/)) {
                $0.0.contains(where: \.isNumber) ? Secrets.mask : String($0.0)
            }
    }

    /// A program may print a value in pieces: a shell's trace breaks it at quotes, and curl shows a URL's path alone.
    private static func forms(of value: String) -> [String] {
        let url = value.contains("://") ? URLComponents(string: value) : nil
        let ofURL = [url?.percentEncodedPassword, url?.percentEncodedPath, url?.percentEncodedQuery].compactMap(\.self)
        let words = value.split { $0.isWhitespace || "'\"\\".contains($0) }.map(String.init)
        return [value].filter { $0.count >= shortestValue } + (ofURL + words).filter { $0.count >= shortestPart }
    }

    private static func isSecret(name: String) -> Bool {
        let plain = name.lowercased().replacing("-", with: "_")
        // acme.sh's settings and the shell's own variables only end like secrets.
        guard !plain.hasPrefix("le_"), !["pwd", "oldpwd"].contains(plain),
            !["_file", "_path", "_dir", "_directory", "reuse_key", "new_key"].contains(where: plain.hasSuffix)
        else { return false }
        return secretWords.contains(where: plain.contains) || secretEndings.contains(where: plain.hasSuffix)
    }

    private static func maskingByShape(_ text: String) -> String {
        text.replacing(
            compiledOnce(/(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\z)/), with: mask
        )
        .replacing(compiledOnce(/(?s)\A[A-Za-z0-9+\/=\s]*-----END [A-Z ]*PRIVATE KEY-----/), with: mask)
        .replacing(compiledOnce(/:\/\/[^\s\/]+@/), with: "://\(mask)@")
        .replacing(compiledOnce(/(?i)((?:authorization|cookie|x-[a-z-]*(?:key|token)|private-token): *)[^'"\r\n]+/)) {
            $0.1 + mask
        }
        .replacing(compiledOnce(/(\s(?:-u|--user)[ =]['"]?[^\s:]+:)[^\s'"]+/)) { $0.1 + mask }
        .replacing(compiledOnce(/(--[a-z.-]*(?:token|secret|password|hmac|api-key) +)(?:"[^"]*"|'[^']*'|[^\s-]\S*)/)) {
            $0.1 + mask
        }
        .replacing(compiledOnce(/([\w.-]+)=("[^"]*"|'[^']*'|[^\s'"]+)/)) {
            maskingValue(of: String($0.1), String($0.2))
        }
    }

    /// A harmless name may have a URL or a command as its value, with more names in it.
    private static func maskingValue(of name: String, _ value: String) -> String {
        guard !isSecret(name: name) else { return "\(name)=\(mask)" }
        return "\(name)="
            + value.replacing(compiledOnce(/([\w.-]+)=([^\s'"&]+)/)) {
                isSecret(name: String($0.1)) ? "\($0.1)=\(mask)" : String($0.0)
            }
    }
}
