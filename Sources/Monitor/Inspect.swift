import AppPins
import OSSupport
import PinCore

/// What some sources declare. One that cannot be read is an error in the report, and the others are still shown.
package struct Inspection {
    package private(set) var builds: [(path: String, id: String?, version: String?, sources: [PinSource])] = []
    package let report: Evaluation
    private let options: Options

    package init(_ paths: [String], isDebuggable: Bool, options: Options) {
        var errors: [InputError] = []
        for path in paths {
            do {
                let contents = try SourceReader(path, isDebuggable: isDebuggable, flavor: options.flavor).read()
                builds.append((path, contents.id, contents.version, contents.sources))
            } catch {
                errors.append(error)
            }
        }
        let findings = builds.flatMap(\.sources).flatMap(\.problems).map { Finding($0, audience: nil) }
        (report, self.options) = (
            Evaluation(
                time: options.time, fleet: Fleet(releases: [], roots: .system), findings: findings, errors: errors),
            options
        )
    }

    package var sources: [PinSource] { builds.flatMap(\.sources) }

    /// All the sources together, as one build.
    package func saved(version: String?) throws -> String {
        if let error = report.errors.first { throw error }
        guard let version = version ?? builds.lazy.compactMap(\.version).first else {
            throw Failure.usage("the files do not tell their version: give --release VERSION")
        }
        let release = Release(
            audience: ReleaseInfo(app: builds.lazy.compactMap(\.id).first ?? builds[0].path.fileName, version: version),
            sources: sources, roots: .system)
        return SavedPins([release], defaultRoots: .system, isWholeConfig: false, at: options.time).text
    }
}

extension LoadedConfig {
    /// Every release of the config, for machines that do not have the packages.
    package func saved() throws -> String {
        if let error = errors.first { throw error }
        guard !fleet.releases.isEmpty else {
            throw Failure.usage("there is nothing to save: give a SOURCE or a config")
        }
        return SavedPins(fleet.releases, defaultRoots: fleet.roots, isWholeConfig: true, at: options.time).text
    }
}
