import Documents
import Model
import PinReading
import SourceScan
import Support
import Verdicts

/// react-native-ssl-public-key-pinning, an Expo plug-in's `domains`, and react-native-ssl-pinning.
enum ReactNativeCode: PinningLibrary {
    static let signs: [String] = ["slPinning", "ssl-pinning", "SSLPinning", "plugins"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        guard reader.code.language == .script else { return [] }
        let calls = reader.calls("initializeSslPinning").map {
            reader.evaluator.value(reader.code.inside($0 + 1))
        }
        let isExpo = reader.code.tokens.contains {
            $0.text.lowercased().replacing("-", with: "").contains("sslpinning")
        }
        let options = reader.live("sslPinning").filter {
            reader.code[$0 + 1].is(":") && !reader.code[$0 + 2].is("false", "boolean", "undefined")
        }
        .map { (place: reader.code.place($0), value: reader.evaluator.value(reader.code.expression(from: $0 + 2))) }
        let perRequest = options.filter { !$0.value.isTableOfPins }.map {
            reader.open(.generic, at: $0.place, "which host this request pins, and to what")
        }
        let ofPlugIn = reader.arguments("domains").filter { isExpo || $0.isTableOfPins }
        // A plug-in of the app's own decides on subdomains in the code that it writes.
        let reachesDown =
            !ofPlugIn.isEmpty
            && reader.tree.code(mentioning: "config-plugins").contains { plugIn in
                plugIn.tokens.contains {
                    $0.kind == .string && $0.text.contains(compiledOnce(/(?i)includeSubdomains\W+(true|yes)/))
                }
            }
        return perRequest
            + (calls + options.map(\.value).filter(\.isTableOfPins) + ofPlugIn).map { table in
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
                        pins.compactMap(\.text),
                        hosts: [(flag?.isTrue ?? (reachesDown && !entry.key.hasPrefix("*")) ? "**." : "") + entry.key],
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
    /// From hosts to their pins.
    fileprivate var isTableOfPins: Bool {
        entries?.isEmpty == false
            && (entries ?? []).allSatisfy { entry in
                Accounting.host(in: entry.key) != nil
                    && Evaluator.strings(entry.value)?.allSatisfy { !PinLiteral.pins(in: $0.text ?? "").isEmpty }
                        == true
            }
    }

    fileprivate var isOpaque: Bool { if case .opaque = value { true } else { false } }
}
