import Documents
import Model
import PinReading
import SourceScan
import Support
import Verdicts

/// react-native-ssl-public-key-pinning, an Expo plug-in's `domains`, and react-native-ssl-pinning.
enum ReactNativeCode: PinningLibrary {
    static let signs: [String] = ["slPinning", "ssl-pinning"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        guard reader.code.language == .script else { return [] }
        let calls = reader.calls("initializeSslPinning").map {
            reader.evaluator.value(reader.code.inside($0 + 1))
        }
        let isExpo = reader.code.tokens.contains {
            $0.text.lowercased().replacing("-", with: "").contains("sslpinning")
        }
        let perRequest = reader.live("sslPinning").filter {
            reader.code[$0 + 1].is(":") && !reader.code[$0 + 2].is("false", "boolean", "undefined")
        }.map {
            reader.open(.generic, at: reader.code.place($0), "which host this request pins, and to what")
        }
        return perRequest
            + (calls + (isExpo ? reader.arguments("domains") : [])).map { table in
                var draft = SourceDraft(file: reader.code.file, client: .generic)
                if table.entries == nil { draft.leaveOpen(at: table.place, "which hosts are pinned") }
                for entry in table.entries ?? [] {
                    let flag = entry.value["includeSubdomains"]
                    guard let pins = Evaluator.strings(entry.value["publicKeyHashes"] ?? entry.value),
                        !entry.key.holdsBuildVariable, flag?.isOpaque != true
                    else {
                        draft.leaveOpen(at: entry.place, "which pins \(entry.key.quoted) gets")
                        continue
                    }
                    draft.add(
                        pins.compactMap(\.text), hosts: [(flag?.isTrue == true ? "**." : "") + entry.key],
                        at: entry.place
                    ) { policy in
                        policy.expires = entry.value["expirationDate"]?.text.flatMap(Day.init(leading:))
                    }
                }
                return draft.finish()
            }
    }
}

extension Node {
    fileprivate var isOpaque: Bool { if case .opaque = value { true } else { false } }
}
