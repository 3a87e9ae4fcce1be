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
        if let source {
            let reference = try SourceReader(source, flavor: loaded.options.flavor).read().sources
            guard reference.contains(where: \.constrainsAnything) else {
                throw InputError(file: source, "declares no pin that can be read, so there is nothing to compare with")
            }
            evidence.reference = reference
        }
        return evaluate(evidence, fleet: loaded.fleet, purpose: .lint, at: time)
    }
}
