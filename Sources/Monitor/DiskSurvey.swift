import OSSupport
import PKI
import PinCore
import Renewals

/// Reads what is on disk for endpoints: their lineages, installed copies and archived keys. Each path is read once.
struct DiskSurvey {
    private let finder: LineageFinder
    private let builder: ChainBuilder
    private var lineages: [String: [Lineage]] = [:]
    private var chains: [[Certificate]: Chain] = [:]
    private var ownErrors: [InputError] = []

    init(finder: LineageFinder, builder: ChainBuilder) {
        self.finder = finder
        self.builder = builder
    }

    var errors: [InputError] { (finder.errors + ownErrors).distinct }

    /// The lineages at the endpoint's `renewal` path.
    mutating func lineages(of endpoint: Endpoint) -> [Lineage] {
        guard let path = endpoint.renewal else { return [] }
        let all = lineages[path] ?? finder.lineages(at: [path])
        lineages[path] = all
        let own = all.filter { $0.covers(endpoint.host) }
        if own.isEmpty, !all.isEmpty {
            ownErrors.append(
                InputError(file: path, "renews no certificate for \(endpoint.host), whose `renewal` names it"))
        }
        return own
    }

    mutating func files(of endpoint: Endpoint) -> EndpointFiles {
        files(of: endpoint, lineages: lineages(of: endpoint))
    }

    mutating func files(of endpoint: Endpoint, lineages: [Lineage]) -> EndpointFiles {
        var files = EndpointFiles()
        files.lineages = lineages
        for lineage in lineages {
            if let leaf = lineage.leaf { files.issued[leaf] = chain(lineage.certificates) }
        }
        if let folder = endpoint.installTo ?? lineages.lazy.compactMap(\.installTo).first {
            do {
                if let installed = try installed(in: folder), let chain = chain(installed) {
                    files.installed = (folder, chain, DiskSurvey.key(in: folder))
                }
            } catch {
                ownErrors.append(error)
            }
            files.archivedKeys = ([folder] + InstallFolder.pairs(in: folder).prefix(50)).compactMap(DiskSurvey.key)
        }
        files.archivedKeys += lineages.flatMap { [$0.key] + $0.earlier.reversed().map(\.key) }.compactMap(\.self)
        return files
    }

    /// The chain that a server reads from the hook's folder, if there is one yet.
    func installed(in folder: String) throws(InputError) -> [Certificate]? {
        let path = folder.joining(InstallFolder.chainName)
        return Files.exists(path) ? try KeyMaterial(try Files.read(path)).requireCertificates() : nil
    }

    mutating func chain(_ certificates: [Certificate]) -> Chain? {
        chains[certificates] = chains[certificates] ?? (try? builder.chain(from: certificates.map(\.der)))
        return chains[certificates]
    }

    private static func key(in folder: String) -> KeyFile? {
        try? KeyMaterial(try Files.read(folder.joining(InstallFolder.keyName))).keyFile
    }
}

extension LoadedConfig {
    func diskSurvey(schedules: [String] = []) throws(InputError) -> DiskSurvey {
        DiskSurvey(
            finder: LineageFinder(environment: options.environment, paths: schedules), builder: try chainBuilder())
    }

    /// What is on disk for each of `endpoints` that names anything there.
    package func files(of endpoints: [Endpoint]) throws(InputError) -> (
        files: [HostPort: EndpointFiles], errors: [InputError]
    ) {
        let local = endpoints.filter { $0.renewal != nil || $0.installTo != nil }
        guard !local.isEmpty else { return ([:], []) }
        var survey = try diskSurvey()
        return (Dictionary(local.map { ($0.name, survey.files(of: $0)) }) { first, _ in first }, survey.errors)
    }
}
