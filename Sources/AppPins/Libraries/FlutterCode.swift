import Documents
import FoundationEssentials
import Model
import PinReading
import SourceScan
import Support
import Verdicts

/// The Flutter plug-ins compare the SHA-256 of the whole leaf, written in hex.
enum FlutterCode: PinningLibrary {
    static let signs: [String] = ["allowedSHAFingerprints"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let hosts = (reader.arguments("serverURL") + reader.arguments("baseUrl")).map {
            $0.text.flatMap { URLComponents(string: $0)?.host }
        }
        return reader.arguments("allowedSHAFingerprints").map { list in
            let digests = Evaluator.strings(list)?.map {
                [UInt8](hex: ($0.text ?? "").filter(\.isHexDigit)) ?? []
            }
            guard let digests, digests.allSatisfy({ $0.count == 32 }), hosts.count == 1, let host = hosts[0] else {
                return reader.open(.generic, at: list.place, "which host is pinned to which certificate's fingerprint")
            }
            var draft = SourceDraft(file: reader.code.file, client: .generic)
            draft.add([], level: .leaf, hosts: [host], at: list.place) {
                $0.pins = digests.map { DeclaredPin(certificate: Pin(digest: $0), level: .leaf, place: list.place) }
            }
            return draft.finish()
        }
    }
}
