import AppPins
import Config
import PKI
import Support
import System

/// The files that a config's catalog is read from.
package struct CatalogFiles: Sendable {
    let config: Config
    let options: Options
    let state: String?

    /// Changes when one of them changes, comes or goes, at any depth of a tree. It blocks.
    package var signature: Int {
        let releases = config.apps.flatMap(\.releases)
        let readers =
            releases.flatMap { release in
                release.files.map { SourceReader($0, flavor: release.flavor, ignored: release.ignored) }
            }
            + options.apps.map { SourceReader($0, flavor: options.flavor) }
        let saved = (config.savedFiles + config.apps.flatMap(\.savedFiles)).flatMap { pattern in
            do { return try Files.matching(pattern) } catch { return [pattern.folder] }
        }
        let keys = config.endpoints.flatMap { $0.backupKeys + [$0.nextKey].compactMap(\.self) }
        let signers = releases.compactMap(\.remote?.publicKey).filter { !RemoteEntry.isKey($0) }
        let roots =
            releases.flatMap(\.caFiles) + options.caFiles + config.caFiles
            + SystemStore.paths(environment: options.environment)
        let tables =
            config.apps.compactMap(\.adoption?.path)
            + (config.apps.map(\.devices) + releases.map(\.devices)).compactMap { $0?.path }
        // A tree may hold what the daemon itself writes.
        let state = state?.fileName
        let sources = readers.distinct.flatMap(\.paths).filter { path in
            !path.hasSuffix(".log") && !path.fileName.hasPrefix(StatePlace.lastGoodPrefix)
                && state.map {
                    path.fileName == $0 || path.fileName.hasPrefix($0 + ".") || path.fileName.hasPrefix($0 + "-")
                } != true
        }
        return FileWatch.signature(ofFiles: (sources + saved + keys + signers + roots + tables).distinct)
    }
}
