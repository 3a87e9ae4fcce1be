import Documents
import Model
import PKI
import PinReading
import Support
import System
import Verdicts

/// Pins in JSON, string resources and other settings, which code reads at run time.
package struct SettingsFile {
    /// How many lines above a literal its key may stand.
    private static let keyDistance: Int = 12
    private static let mostLiterals: Int = 1000
    private static let longestKey: Int = 60

    package private(set) var literals: [PinLiteral] = []
    /// Where it turns on a Cordova or Capacitor plug-in that pins.
    package private(set) var namesPlugIn: Place?
    private let file: InputFile

    package init(_ file: InputFile) {
        self.file = file
        let lines = SettingsFile.lines(of: file)
        for (index, line) in lines.enumerated()
        where PinLiteral.mayBeIn(line.utf8) && literals.count < SettingsFile.mostLiterals {
            let above = lines[max(0, index - SettingsFile.keyDistance)..<index]
            read(
                line, at: Place(file.name, line: index + 1),
                under: above.flatMap(SettingsFile.pieces).compactMap(SettingsFile.key))
        }
        guard SettingsFile.isPlugInConfig(file.name) else { return }
        let plugIn =
            compiledOnce(
                /(?i)"ssl_?pinning"\s*:\s*(\{|true)|<preference[^>]*pinn(ing|ed)[^>]*value="(?!false)|<(plugin|pin)\b[^>]*(pinning|sslcertificatechecker|sha256)/
            )
        namesPlugIn = lines.firstIndex { $0.utf8.count < 1000 && $0.contains(plugIn) }.map {
            Place(file.name, line: $0 + 1)
        }
    }

    /// With those that are comments left empty. None for pinwatch's own files, which are no part of an app.
    package static func lines(of file: InputFile) -> [String] {
        guard !file.mentions("\"pinwatchPins\""), !file.mentions("stands_for"),
            !file.name.fileName.hasPrefix("pinwatch")
        else { return [] }
        let text = file.decoded
        return (file.mentions("<!--") ? withoutXMLComments(text) : text).lines.map { isComment($0) ? "" : $0 }
    }

    static func isPlugInConfig(_ path: String) -> Bool {
        ["config.xml", "capacitor.config.json"].contains(path.fileName)
    }

    private mutating func read(_ line: String, at place: Place, under outer: [String]) {
        var keys = outer
        for piece in SettingsFile.pieces(of: line) {
            keys += [SettingsFile.key(in: piece)].compactMap(\.self)
            guard case let pins = PinLiteral.pins(in: piece), !pins.isEmpty else { continue }
            // Lock files have "pins" too, with commit ids in hex.
            let isHex = Fingerprint.bytes(piece) != nil
            let isNamed =
                keys.suffix(isHex ? 1 : 4).contains(where: PinLiteral.isPinName)
                || (!isHex && PinLiteral.isPinName(file.name.fileName))
            literals += pins.filter { $0.hasPrefix || isNamed }.map {
                PinLiteral(pin: $0.pin, place: place, name: keys.last, isCalledPin: true)
            }
        }
    }

    private static func isComment(_ line: String) -> Bool {
        ["#", "//"].contains(where: line.drop(while: \.isWhitespace).hasPrefix)
    }

    private static func pieces(of line: String) -> [String] {
        line.utf8.split(whereSeparator: "\"'<>".utf8.contains).map { String(decoding: $0, as: UTF8.self).trimmed }
    }

    /// The name that a piece is, or that it sets.
    private static func key(in piece: String) -> String? {
        let name = piece.prefix(longestKey + 1).prefix {
            $0.isASCII && ($0.isLetter || $0.isNumber || "_.-".contains($0))
        }
        let isKey =
            (3...longestKey).contains(name.count)
            && piece.dropFirst(name.count).first { $0 != " " }.map("=:".contains) != false
        return isKey && !PinLiteral.mayBeIn(piece.prefix(name.count + 1).utf8)
            && !["string", "item", "name", "key", "array", "false", "translatable"].contains(name) ? String(name) : nil
    }

    /// Their line breaks stay.
    private static func withoutXMLComments(_ text: String) -> String {
        var rest = Array(text.utf8)[...]
        var kept: [UInt8] = []
        while let open = rest.find("<!--"), let close = rest[open.upperBound...].find("-->") {
            kept +=
                rest[..<open.lowerBound] + rest[open.upperBound..<close.lowerBound].filter { $0 == UInt8(ascii: "\n") }
            rest = rest[close.upperBound...]
        }
        return String(decoding: kept + rest, as: UTF8.self)
    }

    /// Its policies, if it is JSON or YAML that gives every pin its hosts, or the gap of its plug-in.
    package var source: PinSource? {
        var draft = SourceDraft(file: file.name, client: .generic)
        if let namesPlugIn {
            draft.leaveOpen(at: namesPlugIn, "what this plug-in pins")
            return draft.finish()
        }
        guard !literals.isEmpty, let root = document else { return nil }
        let pairs = SettingsFile.pairs(in: root, table: [])
        // One host in two tables is two environments, and only the app knows which it takes.
        guard Set(pairs.map(\.pin)) == Set(literals.map(\.pin)),
            pairs.grouped(by: \.host).allSatisfy({ Set($0.map(\.table)).count == 1 })
        else { return nil }
        for same in pairs.grouped(by: \.host) {
            let hostPins = same.distinct(by: \.pin).compactMap { pair in literals.first { $0.pin == pair.pin } }
            draft.add([], hosts: [same[0].host], at: hostPins[0].place) {
                $0.pins = hostPins.map { DeclaredPin($0.pin, level: .any, place: $0.place) }
            }
        }
        return draft.finish()
    }

    private var document: Node? {
        if [".yaml", ".yml"].contains(where: file.name.hasEnding) { return try? YAML.document(in: file) }
        return file.opens(with: "{") || file.opens(with: "[") ? try? JSONDocument.root(of: file) : nil
    }

    /// From hosts to pins, from pins to hosts, or records that have both.
    private static func pairs(in node: Node, table: [String]) -> [(host: String, pin: Pin, table: [String])] {
        func texts(_ node: Node) -> [String] { Evaluator.strings(node)?.compactMap(\.text) ?? [] }
        func pins(_ texts: [String]) -> [Pin] {
            texts.filter { Fingerprint.bytes($0) == nil }.flatMap(PinLiteral.pins).map(\.pin).filter { !$0.isSHA1 }
        }
        func product(_ hosts: [String], _ pins: [Pin], record: Node) -> [(host: String, pin: Pin, table: [String])] {
            let reach =
                record.entries?.contains { $0.key.lowercased().contains("subdomains") && $0.value.text == "true" }
                    == true ? "**." : ""
            return hosts.compactMap(Accounting.host).flatMap { host in pins.map { (reach + host, $0, table) } }
        }
        guard let entries = node.entries else { return (node.list ?? []).flatMap { pairs(in: $0, table: table) } }
        let named = entries.filter {
            $0.key.lowercased().firstMatch(of: compiledOnce(/host|domain|pattern|url/)) != nil
        }.flatMap {
            texts($0.value)
        }
        let unhosted = pins(entries.filter { Accounting.host(in: $0.key) == nil }.flatMap { texts($0.value) })
        // A record with several addresses does not say which of them its pins are for.
        let isRecord = entries.count { texts($0.value).contains { Accounting.host(in: $0) != nil } } == 1
        return (isRecord ? product(named, unhosted, record: node) : [])
            + entries.flatMap { entry in
                let values = texts(entry.value) + (entry.value.entries ?? []).flatMap { texts($0.value) }
                let direct =
                    product([entry.key], pins(values), record: entry.value)
                    + product(texts(entry.value), pins([entry.key]), record: entry.value)
                return direct.isEmpty ? pairs(in: entry.value, table: table + [entry.key]) : direct
            }
    }
}
