import Model
import Support
import Verdicts

/// What one build adds and drops for one host pattern, against another.
package struct PinDifference: Sendable {
    package let host: String
    package let place: Place
    package let added: [Pin]
    package let dropped: [Pin]
    /// Changes of reach, expiry or enforcement.
    package let notes: [String]

    package static func between(_ old: [PinSource], _ new: [PinSource]) -> [PinDifference] {
        let before = old.flatMap(\.policies).filter(\.hasPinList)
        let after = new.flatMap(\.policies).filter(\.hasPinList)
        let was = Dictionary(grouping: before, by: \.pattern.written)
        let now = Dictionary(grouping: after, by: \.pattern.written)
        return (before + after).grouped(by: \.pattern.written).compactMap { same in
            let sides = [was, now].map { $0[same[0].pattern.written] ?? [] }
            let pins = sides.map { $0.flatMap(\.pins).map(\.pin).distinct }
            let settings = sides.map { side in
                side.map {
                    "\($0.pattern.includesSubdomains ? "with" : "without") subdomains, \($0.expires.map { "until \($0)" } ?? "no expiry")\($0.enforcement == .reportOnly ? ", report only" : "")"
                }.distinct
            }
            let notes =
                sides[1].isEmpty
                ? ["no longer pinned"]
                : sides[0].isEmpty
                    ? ["newly pinned"]
                    : settings[0] == settings[1] ? [] : ["was \(listed(settings[0])); is \(listed(settings[1]))"]
            let difference = PinDifference(
                host: same[0].pattern.written, place: same[0].place, added: pins[1].filter { !pins[0].contains($0) },
                dropped: pins[0].filter { !pins[1].contains($0) }, notes: notes)
            return difference.added.isEmpty && difference.dropped.isEmpty && notes.isEmpty ? nil : difference
        }
    }
}
