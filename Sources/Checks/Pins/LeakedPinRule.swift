import Model
import Verdicts

/// A release pins a key in `compromised_keys`.
enum LeakedPinRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard !apps.catalog.settings.compromisedKeys.isEmpty else { return [] }
        return apps.catalog.releases.flatMap { release in
            apps.findings(in: release) { flaws(in: $0, catalog: apps.catalog) }.map {
                $0.noteOnly(if: release.info.status == .retired)
            }
        }
    }

    private static func flaws(in source: PinSource, catalog: ReleaseCatalog) -> [Finding] {
        source.policies.flatMap { policy in
            policy.pins.filter { catalog.hasLeaked($0.pin) }.map { pin in
                Finding(
                    .compromisedKey, at: pin.place, host: policy.pattern.written,
                    key: pin.pin.base64, .leaked(pin.pin))
            }
        }
    }
}
