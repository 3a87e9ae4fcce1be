import AppPins
import Checks
import Loading
import Model
import Support
import Surveying
import Verdicts

/// Audits the pin set-up, offline.
package enum Lint {
    /// With `source`, the apps must be release builds that hold all its pins.
    package static func run(_ loaded: LoadedConfig, against source: String?) throws -> Evaluation {
        guard !loaded.catalog.releases.isEmpty else {
            throw Failure.usage("there is nothing to lint: give a SOURCE or a config")
        }
        let reference = try source.map { try Lint.reference(at: $0, flavor: loaded.options.flavor) }
        let files = try DiskSurvey.files(
            of: loaded.catalog.settings.endpoints.filter { !$0.renewals.isEmpty }, with: loaded)
        return evaluate(
            auditOf: loaded.catalog, files: files.mapValues(\.ofLineages), reference: reference, at: loaded.options.time
        )
    }

    static func reference(at path: String, flavor: String?) throws(InputError) -> [PinSource] {
        let sources = try SourceReader(path, flavor: flavor).read().sources
        guard sources.contains(where: \.constrainsAnything) else {
            throw InputError(file: path, "declares no pin that can be read, so there is nothing to compare with")
        }
        return sources
    }
}
