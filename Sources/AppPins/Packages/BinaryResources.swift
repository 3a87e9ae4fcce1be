import Documents
import Support

/// An APK's compiled XML and resource table.
struct BinaryResources: CompiledResources {
    private let table: Chunk?

    init(table: InputFile?) throws(InputError) { self.table = try table.map(Chunk.init) }

    func xml(_ file: InputFile) throws(InputError) -> Element {
        let document = try Chunk(file)
        let chunks = try document.children()
        guard document.type == Chunk.Kind.xml, let pool = chunks.first(where: { $0.type == Chunk.Kind.stringPool })
        else {
            throw document.damaged(at: 0)
        }
        let ids = chunks.first { $0.type == Chunk.Kind.attributeIDs }
        var open: [Element] = []
        var work = 0
        for chunk in chunks {
            let body = chunk.headerSize
            if chunk.type == Chunk.Kind.startElement {
                var element = Element(
                    name: try pool.string(try chunk.number(at: body + 4)),
                    place: Place(file.name, line: try chunk.number(at: 8)))
                let first = try chunk.number(at: body + 8, size: 2)
                let size = max(20, try chunk.number(at: body + 10, size: 2))
                for start in (0..<(try chunk.number(at: body + 12, size: 2))).map({ body + first + $0 * size }) {
                    let index = try chunk.number(at: start + 4)
                    let id = try? ids?.number(at: 8 + 4 * index)
                    guard
                        let name = manifestAttributes[id ?? 0]
                            ?? (try? chunk.number(at: start) == 0xffff_ffff ? pool.string(index) : nil)
                    else { continue }
                    element.attributes[name] = try pool.value(
                        type: try chunk.number(at: start + 15, size: 1), data: try chunk.number(at: start + 16))
                    work += name.utf8.count + (element.attributes[name]?.utf8.count ?? 0)
                }
                work += element.name.utf8.count
                open.append(element)
            } else if chunk.type == Chunk.Kind.text, !open.isEmpty {
                open[open.count - 1].texts.append(try pool.string(try chunk.number(at: body)))
                work += open[open.count - 1].texts.last?.utf8.count ?? 0
            } else if chunk.type == Chunk.Kind.endElement, let done = open.popLast() {
                if open.isEmpty { return done }
                open[open.count - 1].children.append(done)
            }
            guard open.count <= Limits.nesting, work <= Limits.fileBytes else { throw chunk.damaged(at: 0) }
        }
        throw document.damaged(at: file.bytes.count)
    }

    func values(of id: Int) throws(InputError) -> [String] {
        guard let chunks = try table?.children(), let pool = chunks.first(where: { $0.type == Chunk.Kind.stringPool })
        else { return [] }
        var values: [String] = []
        for package in chunks where package.type == Chunk.Kind.tablePackage && (try? package.number(at: 8)) == id >> 24
        {
            for variant in try package.children()
            where variant.type == Chunk.Kind.tableType && (try? variant.number(at: 8, size: 1)) == id >> 16 & 0xff {
                guard let offset = try offset(of: id & 0xffff, in: variant) else { continue }
                let entry = try variant.number(at: 16) + offset
                let flags = try variant.number(at: entry + 2, size: 2)
                let value = entry + (try variant.number(at: entry, size: 2))
                if flags & 8 != 0 {
                    values.append(try pool.value(type: flags >> 8, data: try variant.number(at: entry + 4)))
                } else if flags & 1 == 0 {
                    values.append(
                        try pool.value(
                            type: try variant.number(at: value + 3, size: 1), data: try variant.number(at: value + 4)))
                }
            }
        }
        return values
    }

    /// The table of offsets is sparse (flag 1), of 16-bit quarters (flag 2), or of 32-bit numbers.
    private func offset(of entry: Int, in variant: Chunk) throws(InputError) -> Int? {
        let flags = try variant.number(at: 9, size: 1)
        let count = try variant.number(at: 12)
        let start = variant.headerSize
        if flags & 1 != 0 {
            for index in 0..<count where try variant.number(at: start + 4 * index, size: 2) == entry {
                return 4 * (try variant.number(at: start + 4 * index + 2, size: 2))
            }
            return nil
        }
        guard entry < count else { return nil }
        let size = flags & 2 == 0 ? 4 : 2
        let offset = try variant.number(at: start + size * entry, size: size)
        return offset == 1 << (8 * size) - 1 ? nil : size == 2 ? 4 * offset : offset
    }
}
