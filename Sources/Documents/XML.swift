import CXML
import Support

/// An XML element, with the place where it is written.
package struct Element: Sendable {
    package let name: String
    package let place: Place
    /// One that has a namespace is named with its prefix, as in `android:name`.
    package var attributes: [String: String]
    package var children: [Element]
    /// Its runs of text. A comment or a child element ends a run.
    package var texts: [String]

    package func children(named name: String) -> [Element] { children.filter { $0.name == name } }
}

extension Element {
    package init(name: String, place: Place) {
        self.init(name: name, place: place, attributes: [:], children: [], texts: [])
    }
}

/// Reads XML with Expat. It never loads or expands an entity that the file declares.
package enum XML {
    package static func root(of file: InputFile) throws(InputError) -> Element {
        let whole = file.parserInput
        // An XML declaration must come first, but editors and templates leave blank lines above it.
        let blank = whole.prefix { " \t\r\n".utf8.contains($0) }
        guard let parser = XML_ParserCreate("UTF-8") else { throw InputError(file: file.name, "out of memory") }
        defer { XML_ParserFree(parser) }
        let reader = Reader(parser, file: file.name, lineOffset: blank.count { $0 == UInt8(ascii: "\n") })
        let bytes = whole.dropFirst(blank.count).map(CChar.init(bitPattern:))
        let status = XML_Parse(parser, bytes, Int32(bytes.count), 1)
        if let refusal = reader.refusal { throw refusal }
        guard status == XML_STATUS_OK, let root = reader.root else {
            let cause = XML_ErrorString(XML_GetErrorCode(parser)).map { String(cString: $0) } ?? "it has no element"
            throw InputError(reader.place, "is not well-formed XML: \(cause)")
        }
        return root
    }
}

/// Builds the elements from the parser's calls.
private final class Reader {
    private let parser: XML_Parser
    private let file: String
    private let lineOffset: Int
    private var open: [Element] = []
    private var text: [UInt8] = []
    private(set) var root: Element?
    private(set) var refusal: InputError?

    init(_ parser: XML_Parser, file: String, lineOffset: Int) {
        self.parser = parser
        self.file = file
        self.lineOffset = lineOffset
        XML_SetUserData(parser, Unmanaged.passUnretained(self).toOpaque())
        XML_SetElementHandler(
            parser, { Reader.of($0)?.start($1, attributes: $2) }, { context, _ in Reader.of(context)?.end() })
        XML_SetCharacterDataHandler(parser) { Reader.of($0)?.text += UnsafeRawBufferPointer(start: $1, count: Int($2)) }
        XML_SetCommentHandler(parser) { context, _ in Reader.of(context)?.endText() }
        XML_SetProcessingInstructionHandler(parser) { context, _, _ in Reader.of(context)?.endText() }
        XML_SetEntityDeclHandler(parser) { context, name, _, _, _, _, _, _, _ in
            Reader.of(context)?.refuse(entity: name)
        }
        XML_SetSkippedEntityHandler(parser) { context, name, _ in Reader.of(context)?.refuse(entity: name) }
    }

    var place: Place { Place(file, line: Int(XML_GetCurrentLineNumber(parser)) + lineOffset) }

    /// Nil once it has refused the file, since the parser may call again after it was stopped.
    private static func of(_ context: UnsafeMutableRawPointer?) -> Reader? {
        context.map { Unmanaged<Reader>.fromOpaque($0).takeUnretainedValue() }.flatMap { $0.refusal == nil ? $0 : nil }
    }

    private func start(_ name: UnsafePointer<CChar>?, attributes: UnsafeMutablePointer<UnsafePointer<CChar>?>?) {
        guard open.count < Limits.nesting, let name, let attributes else { return refuse(tooDeep) }
        endText()
        var element = Element(name: String(String(cString: name).split(separator: ":").last ?? ""), place: place)
        // The defaults from a DOCTYPE follow those that are written.
        for index in stride(from: 0, to: Int(XML_GetSpecifiedAttributeCount(parser)), by: 2) {
            guard let key = attributes[index].map({ String(cString: $0) }), key != "xmlns", !key.hasPrefix("xmlns:")
            else { continue }
            element.attributes[key] = attributes[index + 1].map { String(cString: $0) }
        }
        open.append(element)
    }

    private func end() {
        endText()
        guard let element = open.popLast() else { return }
        if open.isEmpty { root = element } else { open[open.count - 1].children.append(element) }
    }

    private func endText() {
        if !text.isEmpty, !open.isEmpty { open[open.count - 1].texts.append(String(decoding: text, as: UTF8.self)) }
        text.removeAll(keepingCapacity: true)
    }

    private func refuse(entity name: UnsafePointer<CChar>?) {
        refuse("uses the entity &\(name.map { String(cString: $0) } ?? "");, and those are never expanded")
    }

    private func refuse(_ cause: String) {
        refusal = InputError(place, cause)
        XML_StopParser(parser, 0)
    }
}
