import Documents
import Model
import PKI
import Support
import System
import Verdicts

/// Text in the shape of a pin.
package struct PinLiteral {
    let pin: Pin
    package let place: Place
    /// The constant, key or resource that holds it.
    package var name: String?
    /// Its prefix or its name says that it is a pin. Any other is just a hash, unless it stands near a sign.
    var isCalledPin: Bool
    /// It stands in code with its `sha256/` or `sha1/` prefix, so a reader that took it reports exactly this line.
    var isWhole: Bool = false
    /// The host that a map or a record gives it to.
    package var host: String?
    /// Its key in a map.
    package var key: String?
    /// The conditions under which its code runs.
    var branch: [String] = []

    /// Whether a reader took this very literal. The same pin in another place says nothing of it, since apps share
    /// pins between hosts and platforms.
    package func wasRead(by sources: [PinSource]) -> Bool {
        sources.contains { source in
            source.policies.contains { policy in
                policy.pins.contains {
                    $0.pin == pin
                        && (isWhole ? $0.place == place : $0.place.file == place.file || source.file == place.file)
                }
            }
        }
    }

    /// The pins in one string. Hex counts only if it is the whole string.
    package static func pins(in text: String) -> [(pin: Pin, hasPrefix: Bool)] {
        guard text.utf8.count >= Pin.sha1Length, text.utf8.count < 4096, mayBeIn(text.utf8), !text.contains("-----")
        else {
            return []
        }
        if let bytes = Fingerprint.bytes(text) { return [(Pin(digest: bytes), false)] }
        guard text.utf8.contains(UInt8(ascii: "=")) else { return [] }
        return text.replacing("\\/", with: "/").split {
            !($0.isASCII && ($0.isLetter || $0.isNumber || "+/=".contains($0)))
        }.compactMap { piece in
            let isSHA1 = piece.dropLast(Pin.sha1Length).hasSuffix("sha1/")
            let prefix = piece.dropLast(isSHA1 ? Pin.sha1Length : Pin.sha256Length)
            let hasPrefix = isSHA1 || prefix.hasSuffix("sha256/") || prefix.hasSuffix("sha256//")
            guard hasPrefix || prefix.isEmpty || prefix.hasSuffix("="),
                let bytes = Base64.strict(String(piece.dropFirst(prefix.count))), bytes.count == (isSHA1 ? 20 : 32)
            else { return nil }
            return (Pin(digest: bytes), hasPrefix)
        }
    }

    /// A quick test: the bytes hold base64 of a hash's length, or enough hex digits in a row.
    static func mayBeIn(_ bytes: some Sequence<UInt8>) -> Bool {
        var letters = 0
        var digits = 0
        for byte in bytes {
            switch Unicode.Scalar(byte) {
            case "=" where letters >= Pin.sha1Length - 1: return true
            case "0"..."9", "a"..."f", "A"..."F":
                letters += 1
                digits += 1
                if digits == 2 * Fingerprint.lengths[0] { return true }
            case ":", " ": letters = 0
            default:
                letters = Base64.isLetter(byte) || byte == UInt8(ascii: "\\") ? letters + 1 : 0
                digits = 0
            }
        }
        return false
    }

    /// `sslPins`, `SPKI_HASHES` and `public-key-hash`, and not `spinner` or `pinCode`.
    static func isPinName(_ name: String) -> Bool {
        let words = name.replacing(compiledOnce(/([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])/)) {
            "\($0.1 ?? $0.3 ?? "") \($0.2 ?? $0.4 ?? "")"
        }.lowercased().split { !$0.isLetter }.map(String.init)
        if words.contains(where: ["code", "salt", "user", "secret", "signing", "signature"].contains) { return false }
        return words.contains(where: ["pin", "pins", "pinned", "pinning", "spki", "hpkp"].contains)
            || words.joined().firstMatch(
                of: compiledOnce(/publickeyhash|(ssl|tls|servercert)\w*(hash|fingerprint|thumbprint)/))
                != nil
    }

    /// Those that a release build can use: not in dead code, and not in a constant that nothing live refers to.
    package static func all(in code: Code, tree: SourceTree) -> [PinLiteral] {
        let evaluator = Evaluator(code: code, tree: tree)
        return code.tokens.indices.filter { code[$0].kind == .string }.flatMap { index -> [PinLiteral] in
            guard case let found = pins(in: code[index].text), !found.isEmpty, !evaluator.isDead(index) else {
                return []
            }
            let starts = ([index] + code.brackets(around: index).prefix(3)).map { code.statementStart(of: $0)..<$0 }
            let holder = starts.lazy.compactMap { $0.first { code.assignedValue(at: $0)?.contains(index) == true } }
                .first
            // A literal that is passed to a call is used, whatever becomes of the result.
            if let holder, let value = code.assignedValue(at: holder), Evaluator.strings(evaluator.value(value)) != nil,
                !isUsed(at: holder, in: code, tree: tree)
            {
                return []
            }
            let names = [code.file.fileName] + starts.joined().map { code[$0].text }.filter { $0.utf8.count < 64 }
            // `PIN_HASH` in hex is more often that of a passcode.
            let mayBePasscode =
                Fingerprint.bytes(code[index].text) != nil
                && !names.contains {
                    $0.lowercased().firstMatch(
                        of: compiledOnce(/cert|ssl|tls|key|spki|pinn|pins|server|api|host|backup|root|leaf/))
                        != nil
                }
            let isNamed = !mayBePasscode && (names.contains(where: isPinName) || names.contains("spkis"))
            return found.map {
                PinLiteral(
                    pin: $0, place: code.place(index), name: holder.map { code[$0].text }, isCalledPin: $1 || isNamed,
                    isWhole: $1, host: host(ofValueAt: index, in: code, evaluator: evaluator),
                    key: code[index - 1].is(":") && code[index - 2].kind == .word ? code[index - 2].text : nil,
                    branch: evaluator.openConditions(around: index)
                        + (code.branches[code[index].line] ?? []).map { "\($0)" }
                        + (code.language == nil ? code.blockNames(around: index) : []))
            }
        }
    }

    private static func host(ofValueAt index: Int, in code: Code, evaluator: Evaluator) -> String? {
        for position in [index] + code.brackets(around: index).prefix(2) {
            // The key stands before the value, or before the name of the call that makes it.
            guard let sign = [position - 1, position - 2].first(where: { code[$0].is(":", "to") }),
                let host = evaluator.value(sign - 1..<sign).text.flatMap(Accounting.host)
            else { continue }
            return host
        }
        // A record has one host among its arguments.
        guard
            let open = code.brackets(around: index).prefix(4).first(where: {
                code[$0].is("(") && code[$0 - 1].text.isTypeName
            })
        else { return nil }
        let hosts = code.inside(open).filter { code.parent[$0] == open && code[$0].kind == .string }.compactMap {
            Accounting.host(in: code[$0].text)
        }
        let mentions = code.inside(open).filter { code[$0].text.lowercased().contains("subdomains") }
        guard hosts.count == 1 else { return nil }
        return (mentions.contains { !code[$0 + 2].is("false", "NO") } ? "**." : "") + hosts[0]
    }

    private static func isUsed(at position: Int, in code: Code, tree: SourceTree) -> Bool {
        let name = code[position].text
        let isPrivate = (code.statementStart(of: position)..<position).contains {
            code[$0].is("private", "fileprivate")
        }
        let files = isPrivate || tree.isOneFile ? [code] : tree.code(mentioning: name)
        let uses = files.lazy.flatMap { other in
            (other.uses[name, default: []] + other.templates.filter { other[$0].text.contains(name) })
                .filter { other.file != code.file || $0 != position }.map { (other, $0) }
        }
        // A lone file of constants, a member's assignment and a setting are used where it cannot be seen.
        guard !uses.isEmpty else {
            return code[position - 1].is(".")
                || (tree.isOneFile && !isPrivate && !code.mentions("CertificatePinner", "kTSKPinnedDomains"))
        }
        return uses.contains { !Evaluator(code: $0, tree: tree).isDead($1) }
    }
}

extension Certificate {
    /// Those in a string of source code, where line ends may be escaped.
    package static func all(inLiteral literal: String) -> [Certificate] {
        guard literal.contains("BEGIN CERTIFICATE") else { return [] }
        let text = literal.replacing("\\n", with: "\n").replacing("\\r", with: "").replacing(
            compiledOnce(/-----(BEGIN|END) CERTIFICATE-----/)
        ) { "\n\($0.0)\n" }
        return (try? KeyMaterial(InputFile(name: "", bytes: Array(text.utf8))))?.certificates ?? []
    }
}
