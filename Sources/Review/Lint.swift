import AppPins
import Loading
import Model
import Rules
import Support
import Verdicts

/// Audits the pin set-up, offline.
package enum Lint {
    /// With `source`, the apps must be release builds that hold all its pins.
    package static func run(_ loaded: LoadedConfig, against source: String?) throws -> Evaluation {
        guard !loaded.fleet.releases.isEmpty else {
            throw Failure.usage("there is nothing to lint: give a SOURCE or a config")
        }
        let time = loaded.options.time
        var evidence = Evidence(endpoints: loaded.fleet.settings.endpoints.map { EndpointEvidence($0, at: time) })
        evidence.reference = try source.map { try reference(at: $0, flavor: loaded.options.flavor) }
        return evaluate(evidence, fleet: loaded.fleet, purpose: .lint, at: time)
    }

    static func reference(at path: String, flavor: String?) throws(InputError) -> [PinSource] {
        let sources = try SourceReader(path, flavor: flavor).read().sources
        guard sources.contains(where: \.constrainsAnything) else {
            throw InputError(file: path, "declares no pin that can be read, so there is nothing to compare with")
        }
        return sources
    }
}
