import Documents
import Support
import Verdicts

/// An AAR. Its XML is plain text, and its classes are searched.
enum AndroidLibraryFormat: AppFormat {
    private struct Resources: AndroidResources {
        let archive: Archive

        func file(_ reference: String) throws(InputError) -> InputFile? {
            guard let name = reference.removingPrefix("@raw/"),
                let entry = archive.entries.first(where: { $0.prefix { $0 != "." } == "res/raw/" + name })
            else { return nil }
            return try archive.read(entry)
        }

        func debugCompanion() -> Element? { nil }
    }

    static func contents(of archive: Archive) throws(InputError) -> AppContents? {
        guard archive.has("AndroidManifest.xml"), case let file = try archive.read("AndroidManifest.xml"),
            file.opens(with: "<"), file.bytes.first != UInt8(Chunk.Kind.xml)
        else { return nil }
        var contents = AppContents(id: try XML.root(of: file).attributes["package"])
        for entry in archive.entries where entry.hasPrefix("res/xml") && entry.hasSuffix(".xml") {
            guard case let root = try XML.root(of: try archive.read(entry)), AndroidConfig.recognises(root) else {
                continue
            }
            contents.sources.append(
                try AndroidConfig.source(from: root, resources: Resources(archive: archive), isDebuggable: false))
        }
        return contents
    }
}
