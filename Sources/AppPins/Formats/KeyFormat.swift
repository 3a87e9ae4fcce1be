import Model
import PKI
import PinReading
import Support
import Verdicts

/// A certificate or a key as the reference: for the certificate's names, or else for every host.
enum KeyFormat: AppFormat {
    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        guard file.mentions("-----BEGIN") || KeyMaterial.looksLikeDER(file) else { return nil }
        let material = try KeyMaterial(file)
        let leaf = material.leafFirst.first.flatMap { $0.traits.contains(.authority) ? nil : $0 }
        var draft = SourceDraft(file: file.name, client: .generic)
        // A chain stands for its leaf: taking its CAs too would pass a new key that the app refuses.
        let pins = (leaf.map { [$0.pin] } ?? material.items.map(\.key.pin)).map(\.base64)
        draft.add(
            pins, hosts: leaf.flatMap { $0.hostNames.isEmpty ? nil : $0.hostNames } ?? ["*"], at: Place(file.name))
        return AppContents(sources: [draft.finish()])
    }
}
