import Documents
import Support

/// An app bundle's compiled XML and resource table. The field numbers are those of aapt2's `Resources.proto`.
struct ProtoResources: CompiledResources {
    private let table: ProtoMessage?

    init(table: InputFile?) throws(InputError) {
        self.table = try table.map { file throws(InputError) in try ProtoMessage(file.bytes[...], file: file.name) }
    }

    func xml(_ file: InputFile) throws(InputError) -> Element {
        try element(try ProtoMessage(file.bytes[...], file: file.name), file: file.name, depth: 1)
    }

    private func element(_ node: ProtoMessage, file: String, depth: Int) throws(InputError) -> Element {
        guard let source = try node.one(1), depth <= Limits.nesting else {
            throw InputError(file: file, "holds no element, or nests them too deep")
        }
        var element = Element(name: source.text(3) ?? "", place: Place(file, line: try node.one(3)?.number(1)))
        for attribute in try source.all(4) {
            guard
                let name = manifestAttributes[attribute.number(5) ?? 0]
                    ?? (attribute.text(1) == nil ? attribute.text(2) : nil)
            else { continue }
            element.attributes[name] = try attribute.one(6)?.item() ?? attribute.text(3) ?? ""
        }
        for child in try source.all(5) {
            if try child.one(1) != nil {
                element.children.append(try self.element(child, file: file, depth: depth + 1))
            } else {
                element.texts.append(child.text(2) ?? "")
            }
        }
        return element
    }

    func values(of id: Int) throws(InputError) -> [String] {
        var messages = [table].compactMap(\.self)
        for (field, part) in [(2, id >> 24), (3, id >> 16 & 0xff), (3, id & 0xffff)] {
            messages = try messages.map { message throws(InputError) in try message.all(field, id: part) }.flatMap(
                \.self)
        }
        let variants = try messages.map { entry throws(InputError) in try entry.all(6) }.flatMap(\.self)
        return try variants.map { variant throws(InputError) in try variant.one(2)?.one(4)?.item() }.compactMap(\.self)
    }
}
