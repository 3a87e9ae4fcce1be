import AppPins
import Config
import FoundationEssentials
import Model
import Support
import System
import Transfer

/// The releases that a centre serves, or while it does not, the last that it served.
package struct CentreCopy: Sendable {
    /// A hook is waiting, so a centre that hangs gets no longer than this.
    private static let timeout: Double = 5

    /// Stands for a file's name in messages.
    package let name: String
    let pins: Result<SavedPins, InputError>
    /// Set if they are not the centre's present ones, or could not be kept.
    private(set) var gap: Gap?

    /// It blocks.
    init(_ entry: CentreEntry, options: Options, config: Config, configPath: String?) {
        let address = entry.address
        let copies = [
            options.state ?? config.state ?? configPath ?? "pinwatch",
            LoadedConfig.statePath(for: options, config: config, path: configPath),
        ]
        .compactMap { $0.map { "\($0).releases-\(fingerprint(of: [address.url])).json" } }
        let path = entry.copy ?? copies.first(where: Files.exists) ?? copies[copies.count - 1]
        name = "the releases of \(address.label)"
        let kept = Result { () throws(InputError) in try CentreCopy.pins(in: try Files.read(path)) }
        let fetched: SavedPins
        do {
            let reply = try address.get(
                timeout: min(options.timeout, CentreCopy.timeout), environment: options.environment)
            fetched = try CentreCopy.pins(in: InputFile(name: "its answer", bytes: try reply.requireSuccess()))
        } catch {
            pins = kept.mapError { [name] _ in
                InputError(file: name, "could not be fetched (\(error)), and \(path) holds no copy of them")
            }
            if case .success(let copy) = kept {
                gap = Gap(.centreUnavailable(centre: address.label, cause: "\(error)", copyFrom: copy.saved))
            }
            return
        }
        pins = .success(fetched)
        guard !config.isForeign else { return }
        do throws(InputError) {
            try Files.makeFolder(path.folder)
            try Files.write(Array(fetched.text.utf8), to: path, mode: 0o600)
        } catch {
            if case .success(let copy) = kept, copy.contents == fetched.contents { return }
            gap = Gap(.notWritten(error, purpose: "the last good copy of \(name)"))
        }
    }

    /// Equal for two that give the same releases and the same gap.
    package var identity: [String?] {
        let contents: String? = if case .success(let read) = pins { read.contents } else { nil }
        return [contents, gap.map { "\($0.cause)" }]
    }

    private static func pins(in file: InputFile) throws(InputError) -> SavedPins {
        guard let pins = try SavedPins(file) else { throw InputError(file: file.name, "holds no saved pins") }
        return pins
    }
}

extension LoadedConfig {
    /// Whether a centre now gives something else than when this was loaded. It blocks.
    package func centresHaveChanged() -> Bool {
        config.centres.map { CentreCopy($0, options: options, config: config, configPath: configPath).identity }
            != centreIdentities
    }
}
