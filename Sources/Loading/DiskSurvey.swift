import Model
import PKI
import Renewals
import Servers
import Support
import System

/// Reads what is on disk for endpoints: their lineages, installed copies and archived keys. Each path is read once.
package struct DiskSurvey {
    /// The keys of older pairs than these are not offered as a way back.
    private static let mostPairs: Int = 50

    package let finder: LineageFinder
    private let builder: ChainBuilder
    private var found: [String: LineageFinder.Found] = [:]
    private var chains: [[Certificate]: Chain] = [:]

    /// `schedules` are crontabs, units or scripts beside the machine's own.
    package init(_ loaded: LoadedConfig, schedules: [String] = []) throws(InputError) {
        finder = LineageFinder(environment: loaded.options.environment, paths: schedules)
        builder = try loaded.chainBuilder()
    }

    /// What is on disk for each of `endpoints` that names anything there.
    package static func files(of endpoints: [Endpoint], with loaded: LoadedConfig) throws(InputError) -> [HostPort:
        EndpointFiles]
    {
        let local = endpoints.filter { $0.renewal != nil || $0.installTo != nil }
        guard !local.isEmpty else { return [:] }
        var survey = try DiskSurvey(loaded)
        var all: [HostPort: EndpointFiles] = [:]
        for endpoint in local {
            let (lineages, gaps) = survey.lineages(of: endpoint)
            var files = survey.files(of: endpoint, lineages: lineages)
            files.gaps += gaps
            if let folder = endpoint.installTo, files.installed?.chain.leaf.covers(endpoint.host) == false {
                let error = InputError(
                    file: folder.joining(InstallFolder.chainName),
                    "is not for \(endpoint.host), whose `install_to` names it")
                files.gaps.append(Gap(.unreadable(.installFolder, error), endpoint: endpoint.name))
            }
            all[endpoint.name] = files
        }
        return all
    }

    /// The lineages at the endpoint's `renewal` path, and what could not be read there.
    package mutating func lineages(of endpoint: Endpoint) -> (lineages: [Lineage], gaps: [Gap]) {
        guard let path = endpoint.renewal else { return ([], []) }
        let all = found[path] ?? finder.lineages(at: [path])
        found[path] = all
        let own = all.lineages.filter { $0.covers(endpoint.host) }
        var errors = all.errors
        if own.isEmpty, errors.isEmpty || !all.lineages.isEmpty {
            errors.append(
                InputError(file: path, "renews no certificate for \(endpoint.host), whose `renewal` names it"))
        }
        return (own, errors.map { Gap(.unreadable(.renewal, $0), endpoint: endpoint.name) })
    }

    package mutating func files(of endpoint: Endpoint, lineages: [Lineage]) -> EndpointFiles {
        var files = EndpointFiles()
        files.lineages = lineages
        for lineage in lineages {
            if let leaf = lineage.leaf { files.issued[leaf] = chain(lineage.certificates) }
            // The lineage's next key is then unknown, which is the finding.
            if lineage.leaf == nil, lineage.key != nil {
                files.gaps.append(Gap(.noLineage, kind: .minor, endpoint: endpoint.name))
            }
        }
        if let folder = endpoint.installTo ?? lineages.lazy.compactMap(\.installTo).first {
            readInstalled(in: folder, of: endpoint.name, into: &files)
            files.archivedKeys = ([folder] + InstallFolder.pairs(in: folder).prefix(DiskSurvey.mostPairs)).compactMap {
                try? DiskSurvey.key(in: $0)
            }
        }
        files.archivedKeys += lineages.flatMap { [$0.key] + $0.earlier.reversed().map(\.key) }.compactMap(\.self)
            .filter(\.isPrivate)
        return files
    }

    /// The chain in a folder's `fullchain.pem`.
    package mutating func chain(in folder: String) throws(InputError) -> Chain {
        let file = try Files.read(folder.joining(InstallFolder.chainName))
        guard let chain = chain(try KeyMaterial(file).requireCertificates()) else {
            throw InputError(file: file.name, "holds more than the limit of \(Limits.chainCertificates) certificates")
        }
        return chain
    }

    package mutating func chain(_ certificates: [Certificate]) -> Chain? {
        chains[certificates] = chains[certificates] ?? (try? builder.chain(from: certificates.map(\.der)))
        return chains[certificates]
    }

    private mutating func readInstalled(in folder: String, of endpoint: HostPort, into files: inout EndpointFiles) {
        let keyPath = folder.joining(InstallFolder.keyName)
        let wasFilled =
            [folder.joining(InstallFolder.chainName), keyPath].contains(where: Files.exists)
            || !InstallFolder.pairs(in: folder).isEmpty
        guard wasFilled else { return files.gaps.append(Gap(.nothingInstalled(folder: folder), endpoint: endpoint)) }
        do throws(InputError) {
            let chain = try chain(in: folder)
            files.installed = EndpointFiles.InstalledPair(folder: folder, chain: chain, key: nil)
            // A key that only the server may read is as it should be.
            guard !Files.isDenied(keyPath) else {
                return files.gaps.append(Gap(.filesSkipped([keyPath]), endpoint: endpoint))
            }
            files.installed = EndpointFiles.InstalledPair(
                folder: folder, chain: chain, key: try DiskSurvey.key(in: folder))
        } catch {
            files.gaps.append(Gap(.unreadable(.installFolder, error), endpoint: endpoint))
        }
    }

    private static func key(in folder: String) throws(InputError) -> KeyFile {
        let key = try KeyMaterial(try Files.read(folder.joining(InstallFolder.keyName))).keyFile
        guard key.isPrivate else { throw InputError(file: key.path, "holds no private key") }
        return key
    }
}
