import Documents
import FoundationEssentials
import Model
import PKI
import Support
import Verdicts

/// The file that `inspect --save` writes: the policies of one build, or of a whole config, without the packages.
/// Users keep these for years, so a member is never renamed, and a new one is optional.
package struct SavedPins: Codable, Sendable {
    package struct Entry: Codable, Sendable {
        private enum CodingKeys: String, CodingKey {
            case info = "audience"
            case tolerate, roots, sources, compiled, devices, isMeantUnpinned
        }

        package let info: ReleaseInfo
        package let tolerate: Double
        /// The release's own roots, as base64 DER.
        package let roots: [Data]
        let sources: [SourceDraft]
        fileprivate let compiled: [CompiledCode]?
        package let devices: DeviceSettings?
        package let isMeantUnpinned: Bool?

        /// `file` is the one that it was saved in.
        package func packages(savedIn file: String) -> [CompiledCode] {
            (compiled ?? []).map { code in
                var adjusted = code
                adjusted.identity = "\(file) \(info.name) \(code.identity)"
                return adjusted
            }
        }

        package var pinSources: [PinSource] { sources.map { $0.finish() } }
    }

    private enum CodingKeys: String, CodingKey {
        case format = "pinwatchPins"
        case saved, isWholeConfig, releases, compromisedKeys
    }

    private struct Header: Decodable {
        let pinwatchPins: Int
    }

    private var format: Int = 1
    package let saved: String
    package let isWholeConfig: Bool
    package let releases: [Entry]
    package var compromisedKeys: [Pin]?

    /// Roots that are no release's own are left to whoever reads the file.
    package init(
        _ releases: [Release], isWholeConfig: Bool, searchingFor keys: [SoughtKey], at time: Date
    ) throws(InputError) {
        saved = time.iso
        self.isWholeConfig = isWholeConfig
        self.releases = try releases.map { release throws(InputError) in
            let releaseRoots = release.roots.isReleasesOwn ? release.roots.certificates.map { Data($0.der) } : []
            return Entry(
                info: release.info, tolerate: release.tolerate, roots: releaseRoots,
                sources: release.sources.map(\.draft),
                compiled: release.packages.isEmpty
                    ? nil
                    : try release.packages.map { code throws(InputError) in try PackageSearch.saving(code, keys: keys)
                    },
                devices: release.devices.isEmpty ? nil : release.devices,
                isMeantUnpinned: release.filesWithoutPins.isEmpty || release.hasLostPins ? nil : true
            )
        }
    }

    /// Nil if the file is something else.
    package init?(_ file: InputFile) throws(InputError) {
        guard file.searchable[...].find("\"pinwatchPins\"") != nil else { return nil }
        let data = Data(try file.text().utf8)
        guard let number = (try? JSONDecoder().decode(Header.self, from: data))?.pinwatchPins, number >= 1 else {
            let place = try YAML.document(in: file).entries?.first { $0.key == "pinwatchPins" }?.place
            throw SavedPins.damage(at: place ?? Place(file.name), "\"pinwatchPins\" is no format number")
        }
        guard number == 1 else { throw InputError(file: file.name, "was saved by a newer pinwatch; upgrade this one") }
        let decoder = JSONDecoder()
        let reader: CertificateReader = { (try? KeyMaterial(InputFile(name: "", bytes: $0)))?.certificates.first }
        decoder.userInfo[.certificateReader] = reader
        do { self = try decoder.decode(SavedPins.self, from: data) } catch {
            // Only libyaml can tell the line.
            let (place, cause) = SavedPins.explain(error, in: try YAML.document(in: file))
            throw SavedPins.damage(at: place, cause)
        }
        guard Date(iso: saved) != nil, !releases.isEmpty, !releases.contains(where: \.sources.isEmpty) else {
            throw InputError(file: file.name, "is a file of saved pins with no date or no release")
        }
    }

    private static func damage(at place: Place, _ cause: String) -> InputError {
        InputError(place, "the saved pins are damaged: \(cause); save them again with `pinwatch inspect --save`")
    }

    private static func explain(_ error: any Error, in document: Node) -> (place: Place, cause: String) {
        func at(_ path: [any CodingKey]) -> Place {
            path.reduce(document) { node, key in
                key.intValue.flatMap { node.list?.dropFirst($0).first } ?? node[key.stringValue] ?? node
            }.place
        }
        switch error as? DecodingError {
        case .keyNotFound(let key, let context):
            return (at(context.codingPath), "\(key.stringValue.quoted) is missing")
        case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
            let name = context.codingPath.last { $0.intValue == nil }?.stringValue
            return (at(context.codingPath), name.map { "\($0.quoted) has a wrong value" } ?? "they are not valid JSON")
        default:
            return (document.place, "a bundled certificate cannot be read")
        }
    }

    package var text: String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.prettyPrinted, .sortedKeys, .withoutEscapingSlashes]
        return String(decoding: (try? encoder.encode(self)) ?? Data(), as: UTF8.self) + "\n"
    }

    /// A hash of all but its date.
    package var contents: String { fingerprint(of: [text.replacing(saved, with: "")]) }

    func soleBuild(savedIn file: String) throws(InputError) -> AppContents {
        guard releases.count == 1 else {
            throw InputError(
                file: file, "was saved with other releases; name that file in the config's `releases_from`")
        }
        var contents = AppContents(
            id: releases[0].info.app, version: releases[0].info.version, sources: releases[0].pinSources)
        contents.builds = releases[0].devices?.builds ?? []
        contents.packages = releases[0].packages(savedIn: file)
        return contents
    }
}
