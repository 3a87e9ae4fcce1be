import Model
import PKI
import PinReading
import Support
import System
import Verdicts

/// Every certificate and hash in the files of a tree that ship, whatever their language.
package struct Inventory {
    /// A file with more than this many is a list of checksums or of test vectors.
    private static let mostInFile: Int = 200
    /// Of a hash, with any prefix and name that stand close before it.
    private static let wordLengths: ClosedRange<Int> = 33...160
    private static let skippedEndings: [String] = [
        ".md", ".rst", ".adoc", ".lock", ".lockfile", "-lock.json", "-lock.yaml", ".resolved", ".sum", ".pbxproj",
        ".svg", ".png",
        ".jpg", ".jpeg", ".webp", ".gif", ".pdf", ".ttf", ".otf", ".patch", ".strings", ".po",
        "verification-metadata.xml",
    ]

    /// By file: those that may be pins which no reader has accounted for, and all others.
    private var unexplained: [String: [Pin]] = [:]
    private var held: [String: [Pin]] = [:]
    private let root: String

    /// `live` are the literals that its code can use, and `sources` what was read.
    package init(_ tree: SourceTree, live: [PinLiteral], sources: [PinSource]) throws(InputError) {
        root = tree.root
        let read = Set(sources.flatMap(\.policies).flatMap(\.pins).map(\.pin))
        let inCode = Dictionary(grouping: live, by: \.place.file)
        // A bundler copies scripts and settings, so a pin that only another stack declares explains nothing in its output.
        let ofScripts = sources.filter { Language(path: $0.file) == .script || $0.file.hasEnding(".json") }
        let readInScripts = Set(ofScripts.flatMap(\.policies).flatMap(\.pins).map(\.pin))
        for path in tree.paths
        where SourceTree.isShipped(path) && !Inventory.skippedEndings.contains(where: path.hasEnding) {
            let isLarge = Files.size(path) > Limits.literalFileBytes
            let isBundle =
                tree.code(at: path).map(SourceTree.isBuilt)
                ?? (SourceTree.isPacked(path) || isLarge && Language(path: path) == .script)
            if isBundle {
                let hashes = Pin.all(inBase64: try Files.read(path, limit: Limits.entryBytes).bytes[...]).distinct
                let open = hashes.filter { !readInScripts.contains($0) }
                if !open.isEmpty, hashes.count <= Inventory.mostInFile {
                    unexplained[tree.relativePath(of: path)] = open
                }
            }
            guard !isLarge else { continue }
            let file = try Files.read(path, mayBeEmpty: true)
            let certificates = Inventory.certificates(in: file)
            let arrays = tree.code(at: path).map(Inventory.byteArrays) ?? []
            let hashes =
                SourceTree.isCode(path) ? inCode[path, default: []].map(\.pin) + arrays : Inventory.hashes(in: file)
            if certificates.count >= Limits.fewestInBundle { holders.append(tree.relativePath(of: path)) }
            guard hashes.count <= Inventory.mostInFile, certificates.count < Limits.fewestInBundle else { continue }
            // A CA's certificate says nothing by itself, since it may only add trust.
            let leaves = certificates.filter { !$0.traits.contains(.authority) }
            let isHarmless = tree.filesThatRefuseNothing.contains(path)
            let open =
                isHarmless
                ? []
                : (hashes + leaves.filter { !read.contains($0.fingerprint) }.map(\.pin)).filter { !read.contains($0) }
            let name = tree.relativePath(of: path)
            let rest = (hashes + certificates.flatMap { [$0.pin, $0.fingerprint] }).filter { !open.contains($0) }
            let isStore =
                [".bks", ".jks", ".store", ".truststore"].contains(where: path.hasEnding)
                || path.folder.fileName == "raw" && file.bytes.starts(with: [0, 0, 0])
            let isInBase64 = open.contains { file.bytes[...].find($0.base64) != nil }
            if isStore || !arrays.isEmpty || isInBase64 || certificates.contains(where: { !read.contains($0.pin) }) {
                holders.append(name)
            }
            if !open.isEmpty { unexplained[name] = (unexplained[name, default: []] + open).distinct }
            if !rest.isEmpty { held[name] = rest.distinct }
        }
    }

    /// The files with a certificate, a key store or a hash that nothing accounts for, and that could be a pin.
    package private(set) var holders: [String] = []

    /// In the form of a saved package, so that it is searched and saved as one is. Nil if it is empty.
    package var code: CompiledCode? {
        guard !unexplained.isEmpty || !held.isEmpty else { return nil }
        var code = CompiledCode(package: root)
        code.isTree = true
        code.saved = CompiledCode.Saved(keys: [], hits: [])
        code.saved?.hashes = unexplained
        code.saved?.held = held
        return code
    }

    private static func certificates(in file: InputFile) -> [Certificate] {
        if KeyMaterial.looksLikeDER(file) { return KeyMaterial.readableCertificates(inDER: file) }
        guard file.bytes[...].find("BEGIN CERTIFICATE") != nil else { return [] }
        // In code, PEM is broken by quotes and escapes.
        return file.decoded.split(separator: "BEGIN CERTIFICATE-----").dropFirst().prefix(Limits.fewestInBundle)
            .compactMap { block in
                let body = block.prefix { $0 != "-" }.replacing("\\n", with: "").replacing("\\r", with: "").replacing(
                    compiledOnce(/["']\s*\+\s*["']/), with: "")
                return KeyMaterial.firstCertificate(
                    inPEM: String(
                        decoding: body.utf8.filter { Base64.isLetter($0) || $0 == UInt8(ascii: "=") }, as: UTF8.self))
            }
    }

    /// Lists of 32 bytes, in any base, with or without casts.
    private static func byteArrays(in code: Code) -> [Pin] {
        code.tokens.indices.filter { code[$0].is("[", "{", "(") && (63...320).contains(code.inside($0).count) }
            .compactMap { open in
                let bytes = code.arguments(at: open).compactMap { item -> UInt8? in
                    guard let position = item.first(where: { code[$0].text.first?.isNumber == true }),
                        case let text = code[position].text.lowercased(),
                        let value = text.removingPrefix("0x").flatMap({ Int($0, radix: 16) }) ?? Int(text), value < 256
                    else { return nil }
                    return UInt8(truncatingIfNeeded: code[position - 1].is("-") ? -value : value)
                }
                return bytes.count == 32 && code.arguments(at: open).count == 32 ? Pin(digest: bytes) : nil
            }
    }

    private static func hashes(in file: InputFile) -> [Pin] {
        guard PinLiteral.mayBeIn(file.bytes), !file.bytes.prefix(512).contains(0),
            file.bytes[...].find("-----BEGIN") == nil
        else { return [] }
        var found: [Pin] = []
        for line in SettingsFile.lines(of: file) where found.count <= mostInFile {
            for bytes in line.utf8.split(whereSeparator: { !Base64.isLetter($0) && !"=:\\".utf8.contains($0) })
            where wordLengths.contains(bytes.count) && found.count <= mostInFile {
                let word = String(decoding: bytes, as: UTF8.self)
                let pins = PinLiteral.pins(in: word)
                found +=
                    (pins.isEmpty
                    ? PinLiteral.pins(in: String(word.drop { $0 != "=" && $0 != ":" }.dropFirst())) : pins).map(\.pin)
            }
        }
        return found
    }
}
