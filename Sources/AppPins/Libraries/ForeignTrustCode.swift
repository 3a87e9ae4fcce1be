import Model
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// Code in a language that is not parsed, which starts from an empty store and names one of the tree's certificates.
enum ForeignTrustCode {
    private static let endings: [String] = [".rs", ".go", ".py", ".rb", ".ex", ".zig", ".lua", ".scala", ".pas"]
    private static let signs: [String] = [
        "RootCertStore::empty", "tls_built_in_root_certs(false)", "disable_built_in_roots", "NewCertPool()", "cafile=",
        "cacertfile",
    ]
    /// These put the usual roots back.
    private static let wideners: [String] = ["webpki_roots", "native_certs", "SystemCertPool", "load_default_certs"]

    static func sources(in tree: SourceTree) -> [PinSource] {
        let bundled = tree.certificateFiles()
        let files = signs.flatMap {
            tree.files(mentioning: $0, kind: "foreign") { path in
                endings.contains(where: path.hasEnding) && SourceTree.isShipped(path)
            }
        }
        return files.distinct(by: \.name).compactMap { file in
            let lines = SettingsFile.lines(of: file).prefix { !$0.contains("#[cfg(test)]") }
            let named = bundled.filter { own in lines.contains { $0.contains(own.file.fileName) } }.map(\.certificate)
            guard let line = lines.firstIndex(where: { text in signs.contains(where: text.contains) }),
                !wideners.contains(where: { word in lines.contains { $0.contains(word) } }),
                !named.isEmpty || lines.contains(where: { $0.contains("BEGIN CERTIFICATE") })
            else { return nil }
            var draft = SourceDraft(file: file.name, client: .generic)
            draft.leaveOpen(at: Place(file.name, line: line + 1), "which hosts trust only its own roots")
            draft.nearby = NearbyPins()
            draft.nearby?.certificates = named.distinct.map(NearbyPins.Bundled.init)
            draft.nearby?.namesCertificates = !named.isEmpty
            return draft.finish()
        }
    }
}
