import Support

/// One DEX file, read in place by the layout in Android's "Dalvik executable format". An offset that points outside
/// the file reads as zero, so damage gives no answer and never a crash.
final class DexFile {
    struct Method: Hashable {
        let owner: String
        let name: String
        let parameters: [String]
        let result: String
    }

    struct Field: Hashable {
        let owner: String
        let name: String
    }

    /// A method that has code.
    struct Body {
        let file: DexFile
        let index: Int
        let flags: Int
        let isClassFinal: Bool
        /// Where its code item starts.
        let offset: Int

        var method: Method { file.method(index) }
        var registers: Int { file.short(offset) }
        var incoming: Int { file.short(offset + 2) }
        /// In units of two bytes.
        var length: Int { min(file.word(offset + 12), max(0, file.bytes.count - offset) / 2) }
        var isStatic: Bool { flags & DexFile.staticFlag != 0 }
        var canBeOverridden: Bool {
            flags & (DexFile.staticFlag | DexFile.finalFlag | DexFile.privateFlag) == 0 && !isClassFinal
        }

        subscript(position: Int) -> Int { file.short(offset + 16 + 2 * position) }
    }

    /// What a class defines.
    struct Definition {
        var superclass: String = ""
        var bodies: [Body] = []
        /// Its static fields in order, each with whether it is final.
        var statics: [(index: Int, isFinal: Bool)] = []
        /// Where the array of their first values starts.
        var valuesOffset: Int = 0
        /// How many fields and methods were read.
        var members: Int = 0
    }

    /// Each table's place in the header, and the size of its items.
    private enum Table: Int {
        case strings = 0x38, types = 0x40, prototypes = 0x48, fields = 0x50, methods = 0x58, classes = 0x60

        var itemSize: Int {
            self == .classes ? 32 : self == .prototypes ? 12 : self == .fields || self == .methods ? 8 : 4
        }
    }

    private static let privateFlag: Int = 0x2
    private static let staticFlag: Int = 0x8
    private static let finalFlag: Int = 0x10
    /// No host or pin is longer, and no name that matters.
    private static let longestString: Int = 4096

    let name: String
    let bytes: [UInt8]
    private lazy var classPositions: [Int: Int] = Dictionary(
        (0..<count(.classes)).map { (word(item($0, of: .classes)), $0) }
    ) { first, _ in first }

    init(_ file: InputFile) {
        name = file.name
        bytes = file.bytes
    }

    /// Its header gives a greater size than it has.
    var isCutShort: Bool { bytes.starts(with: "dex\n".utf8) && word(0x24) == 0x70 && word(0x20) > bytes.count }
    var classCount: Int { count(.classes) }

    func byte(_ offset: Int) -> Int { offset >= 0 && offset < bytes.count ? Int(bytes[offset]) : 0 }
    func short(_ offset: Int) -> Int { byte(offset) | byte(offset + 1) << 8 }
    func word(_ offset: Int) -> Int { short(offset) | short(offset + 2) << 16 }

    /// Reads an unsigned LEB128, and moves past it.
    func number(_ offset: inout Int) -> Int {
        var value = 0
        for shift in stride(from: 0, to: 35, by: 7) {
            value |= (byte(offset) & 0x7F) << shift
            offset += 1
            if byte(offset - 1) < 0x80 { break }
        }
        return value
    }

    func string(_ index: Int) -> String { String(decoding: stringBytes(index), as: UTF8.self) }
    func type(_ index: Int) -> String { string(word(item(index, of: .types))) }

    func field(_ index: Int) -> Field {
        Field(owner: type(short(item(index, of: .fields))), name: string(word(item(index, of: .fields) + 4)))
    }

    func method(_ index: Int) -> Method {
        let start = item(index, of: .methods)
        let prototype = item(short(start + 2), of: .prototypes)
        let list = word(prototype + 8)
        let parameters = list == 0 ? [] : (0..<min(word(list), 255)).map { type(short(list + 4 + 2 * $0)) }
        return Method(
            owner: type(short(start)), name: string(word(start + 4)), parameters: parameters,
            result: type(word(prototype + 4)))
    }

    /// The positions of the strings that start with `prefix`. Strings, types and methods are sorted.
    func strings(startingWith prefix: String) -> Range<Int> {
        let start = firstIndex(in: .strings) { !stringBytes($0).lexicographicallyPrecedes(prefix.utf8) }
        return
            start..<((start..<count(.strings)).first { !stringBytes($0).starts(with: prefix.utf8) } ?? count(.strings))
    }

    /// Nil if this file never names it.
    func index(of method: Method) -> Int? {
        guard let owner = index(ofType: method.owner) else { return nil }
        let first = firstIndex(in: .methods) { short(item($0, of: .methods)) >= owner }
        return (first..<count(.methods)).prefix { short(item($0, of: .methods)) == owner }.first {
            stringBytes(word(item($0, of: .methods) + 4)).elementsEqual(method.name.utf8) && self.method($0) == method
        }
    }

    func definition(of type: String) -> Definition? {
        index(ofType: type).flatMap { classPositions[$0] }.map { definition(at: $0) }
    }

    func definition(at position: Int, withNames: Bool = true) -> Definition {
        let start = item(position, of: .classes)
        var definition = Definition(superclass: withNames ? type(word(start + 8)) : "", valuesOffset: word(start + 28))
        guard case var offset = word(start + 24), offset != 0 else { return definition }
        let counts = (0..<4).map { _ in number(&offset) }
        for (list, count) in counts.enumerated() {
            var index = 0
            for _ in 0..<min(count, 1 << 16, max(0, bytes.count - offset)) {
                definition.members += 1
                index += number(&offset)
                let flags = number(&offset)
                if list == 0 { definition.statics.append((index, flags & DexFile.finalFlag != 0)) }
                guard list >= 2, case let code = number(&offset), code != 0 else { continue }
                definition.bodies.append(
                    Body(
                        file: self, index: index, flags: flags, isClassFinal: word(start + 4) & DexFile.finalFlag != 0,
                        offset: code))
            }
        }
        return definition
    }

    private func index(ofType name: String) -> Int? {
        let text = firstIndex(in: .strings) { !stringBytes($0).lexicographicallyPrecedes(name.utf8) }
        let index = firstIndex(in: .types) { word(item($0, of: .types)) >= text }
        return index < count(.types) && type(index) == name ? index : nil
    }

    private func stringBytes(_ index: Int) -> ArraySlice<UInt8> {
        guard index < count(.strings), case var offset = word(item(index, of: .strings)) else { return [] }
        _ = number(&offset)
        return bytes.dropFirst(offset).prefix(DexFile.longestString).prefix { $0 != 0 }
    }

    private func count(_ table: Table) -> Int { min(word(table.rawValue), bytes.count / table.itemSize) }
    private func item(_ index: Int, of table: Table) -> Int { word(table.rawValue + 4) + index * table.itemSize }

    private func firstIndex(in table: Table, where isReached: (Int) -> Bool) -> Int {
        var range = 0..<count(table)
        while !range.isEmpty {
            let middle = range.lowerBound + range.count / 2
            range = isReached(middle) ? range.lowerBound..<middle : middle + 1..<range.upperBound
        }
        return range.lowerBound
    }
}
