import AppPins
import Loading
import Model
import Rules
import Support
import System
import Verdicts

/// What some sources declare. One that cannot be read is a gap, and the others are still shown.
package struct Inspection {
    package private(set) var builds: [(path: String, id: String?, version: String?, sources: [PinSource])] = []
    package let evaluation: Evaluation

    package init(_ paths: [String], isDebuggable: Bool, options: Options) {
        var evidence = Evidence()
        for path in paths {
            do {
                let contents = try SourceReader(path, isDebuggable: isDebuggable, flavor: options.flavor).read()
                builds.append((path, contents.id, contents.version, contents.sources))
                evidence.looseSources += contents.sources
            } catch {
                evidence.gaps.append(Gap(.unreadable(.pins, error)))
                evidence.looseSources.append(.unreadable(error))
            }
        }
        evaluation = evaluate(
            evidence, fleet: Fleet(releases: [], settings: Fleet.Settings(roots: .system)), purpose: .inspect,
            at: options.time)
    }

    package var sources: [PinSource] { builds.flatMap(\.sources) }

    /// All the sources together, as one build.
    package func saved(version: String?) throws -> String {
        if let error = evaluation.errors.first { throw error }
        guard let version = version ?? builds.lazy.compactMap(\.version).first else {
            throw Failure.usage("the files do not tell their version: give --release VERSION")
        }
        let info = ReleaseInfo(app: builds.lazy.compactMap(\.id).first ?? builds[0].path.fileName, version: version)
        return SavedPins(
            [Release(info: info, sources: sources, roots: .system)], defaultRoots: .system, isWholeConfig: false,
            at: evaluation.time
        ).text
    }

    /// Every release of the config, for machines that do not have the packages. Those machines know of no remote
    /// set, so the devices that took one are saved too, with its present pins or as unknown.
    package static func saved(_ loaded: LoadedConfig) async throws -> String {
        let fleet = await RemoteSets.fetch(for: loaded).fleet(of: loaded)
        if let error = fleet.settings.gaps.lazy.compactMap(\.error).first { throw error }
        guard !fleet.releases.isEmpty else {
            throw Failure.usage("there is nothing to save: give a SOURCE or a config")
        }
        return SavedPins(fleet.releases, defaultRoots: fleet.roots, isWholeConfig: true, at: loaded.options.time).text
    }
}
