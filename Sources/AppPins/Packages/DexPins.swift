import Documents
import Model
import PKI
import Support
import Verdicts

/// Pins among the strings of compiled code. Which hosts they are for cannot be seen.
func dexSources(in archive: Archive) throws(InputError) -> [PinSource] {
    var draft = SourceDraft(file: archive.name, client: .okHttp)
    for entry in archive.entries where entry.hasSuffix(".dex") {
        var window: [UInt8] = []
        try archive.stream(entry) { piece in
            window = window.suffix(52) + piece
            var rest = window[...]
            while let mark = rest.find("sha256/") {
                rest = rest[mark.upperBound...]
                let text = rest.prefix(44)
                if text.count == 44, let digest = Base64.strict(String(decoding: text, as: UTF8.self)),
                    digest.count == 32
                {
                    draft.loosePins.insert(Pin(digest: digest))
                }
            }
        }
    }
    guard !draft.loosePins.isEmpty else { return [] }
    draft.leaveOpen(
        at: Place(archive.name), "which hosts its code pins to \(listed(draft.loosePins.map(\.base64).sorted()))",
        fix: "Add the source file with the CertificatePinner to the release's `pins`, or write those pins there.")
    return [draft.finish()]
}
