import Model
import SourceScan
import Support
import Verdicts

/// Dart's own HTTP client reads neither Android's network security config nor Apple's Info.plist.
enum IgnoredPlatformPins {
    /// The packages that send a Flutter app's requests through the platform.
    static let platformClients: [String] = ["cronet_http", "cupertino_http", "native_dio_adapter", "ok_http"]

    /// The verdicts stay, since plug-ins and web views do go through the platform.
    static func noted(in sources: [PinSource], ifFlutter usesDartsOwnClient: @autoclosure () -> Bool) -> [PinSource] {
        func isPlatforms(_ source: PinSource) -> Bool {
            [.android, .apple].contains(source.client) && source.constrainsAnything
        }
        let pinsInDart = sources.contains {
            Language(path: $0.file) == .dart && ($0.constrainsAnything || $0.hasUnreadPinning)
        }
        guard sources.contains(where: isPlatforms), !pinsInDart, usesDartsOwnClient() else { return sources }
        return sources.map { source in
            guard isPlatforms(source) else { return source }
            var draft = source.draft
            draft.problems.append(
                SourceProblem(
                    .pinningBypassed, at: source.policies.first(where: \.constrains)?.place ?? Place(source.file),
                    "This is a Flutter app, and Dart's own HTTP client ignores the pins in \(source.file).",
                    fix:
                        "Pin in Dart too, or send its requests through the platform with cronet_http and cupertino_http."
                ))
            return draft.finish()
        }
    }
}
