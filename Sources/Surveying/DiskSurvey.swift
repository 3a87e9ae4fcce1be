import Kubernetes
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import System
import Verdicts

/// Reads what is on disk for endpoints: their lineages, installed copies and archived keys. Each path is read once.
package struct DiskSurvey {
    /// The keys of older pairs than these are not offered as a way back.
    private static let mostPairs: Int = 50

    package let finder: LineageFinder
    private let builder: ChainBuilder
    private let password: String?
    private let cluster: ClusterListing?
    private var found: [String: LineageFinder.Found] = [:]
    private var chains: [[Certificate]: Chain] = [:]

    /// `schedules` are crontabs, units or scripts beside the machine's own.
    package init(_ loaded: LoadedConfig, schedules: [String] = []) throws(InputError) {
        // An endpoint's `renewal` may name the crontab or the unit that runs its client.
        let named = loaded.catalog.settings.endpoints.flatMap(\.renewals).filter {
            ![".conf", ".json", ".yml"].contains(where: $0.hasSuffix)
        }
        finder = LineageFinder(environment: loaded.options.environment, paths: (schedules + named).distinct)
        builder = try loaded.chainBuilder()
        password = loaded.options.password
        cluster = loaded.cluster
    }

    /// What is on disk for each of `endpoints` that has anything there.
    package static func files(of endpoints: [Endpoint], with loaded: LoadedConfig) throws(InputError) -> [HostPort:
        EndpointFiles]
    {
        guard !endpoints.isEmpty else { return [:] }
        var survey = try DiskSurvey(loaded)
        let local = LocalLineages(survey.finder, environment: loaded.options.environment)
        var all: [HostPort: EndpointFiles] = [:]
        for endpoint in endpoints where endpoint.hasFiles || loaded.cluster != nil || !local.isEmpty {
            var (lineages, gaps) = survey.lineages(of: endpoint)
            lineages = (lineages + local.lineages(of: endpoint)).distinct(by: \.identity)
            if lineages.isEmpty, gaps.isEmpty, loaded.catalog.pins(endpoint.host) { gaps = local.gaps(of: endpoint) }
            guard endpoint.hasFiles || !lineages.isEmpty || !gaps.isEmpty else { continue }
            var files = survey.files(of: endpoint, lineages: lineages)
            files.gaps += gaps
            let isNameChecked = loaded.catalog.releases.allSatisfy {
                $0.policiesWithoutValidation(for: endpoint.host).isEmpty
            }
            for target in endpoint.installTargets where isNameChecked {
                guard
                    files.installed.first(where: { $0.folder == target.path })?.chain.leaf.covers(endpoint.host)
                        == false
                else { continue }
                let error = InputError(
                    file: target.chainPath, "is not for \(endpoint.host), whose `install_to` names it")
                files.gaps.append(Gap(.unreadable(.installFolder, error), endpoint: endpoint.name))
            }
            all[endpoint.name] = files
        }
        return all
    }

    /// The lineages at the endpoint's `renewal` paths or in the cluster, and what could not be read there.
    package mutating func lineages(of endpoint: Endpoint) -> (lineages: [Lineage], gaps: [Gap]) {
        var lineages: [Lineage] = []
        var errors: [InputError] = []
        if let cluster, let listed = cluster.lineages(of: endpoint) {
            lineages = listed
            errors = cluster.errors
        }
        for path in endpoint.renewals {
            let all = found[path] ?? finder.lineages(at: [path])
            found[path] = all
            let covering = all.lineages.filter { $0.covers(endpoint.host) }
            lineages += covering
            errors += all.errors
            if covering.isEmpty, all.errors.isEmpty || !all.lineages.isEmpty {
                errors.append(
                    InputError(file: path, "renews no certificate for \(endpoint.host), whose `renewal` names it"))
            }
        }
        return (
            lineages.distinct(by: \.identity), errors.map { Gap(.unreadable(.renewal, $0), endpoint: endpoint.name) }
        )
    }

    /// The installed copies that belong to one of `others` are left out.
    package mutating func files(of endpoint: Endpoint, lineages: [Lineage], beside others: [Lineage] = [])
        -> EndpointFiles
    {
        var files = EndpointFiles()
        files.lineages = lineages.map { lineage in
            var adjusted = lineage
            if let folder = lineage.installTo, !endpoint.installTargets.isEmpty {
                adjusted.lacksHook = !endpoint.installTargets.contains { Files.isSame($0.path, folder) }
            }
            return adjusted
        }
        for lineage in lineages {
            if let leaf = lineage.leaf { files.issued[leaf] = chain(lineage.certificates) }
            files.gaps += [lineage.guardState.gap].compactMap(\.self).map { Gap($0, endpoint: endpoint.name) }
            // The lineage's next key is then unknown, which is the finding.
            if lineage.leaf == nil, lineage.key != nil {
                files.gaps.append(Gap(.noLineage, kind: .minor, endpoint: endpoint.name))
            }
        }
        var versions: [Lineage.Version] = []
        for target in DiskSurvey.targets(of: endpoint, lineages: lineages) {
            readInstalled(in: target, of: endpoint.name, into: &files)
            // A kept pair's own path still holds that key after the next installation.
            versions += (target.pairs.dropFirst(2).prefix(DiskSurvey.mostPairs) + target.pairs.prefix(1)).map { pair in
                Lineage.Version(
                    certificates: KeyMaterial.ifUsable(at: pair.chain, password: password)?.certificates ?? [],
                    key: keyIfUsable(at: pair.key))
            }
        }
        files.installed.removeAll { pair in
            !lineages.isEmpty && !lineages.contains { $0.mayHaveIssued(pair.chain.leaf, among: others) }
        }
        versions += lineages.flatMap {
            [Lineage.Version(certificates: $0.certificates, key: $0.key)] + $0.earlier.reversed()
        }
        files.archivedKeys = versions.compactMap(\.key).filter(\.isPrivate)
        let pins = Set(files.archivedKeys.map(\.key.pin))
        files.archivedChains = versions.map(\.certificates).filter { $0.first.map { pins.contains($0.pin) } == true }
        return files
    }

    /// Those that the config names, or else those on the hooks' command lines.
    package static func targets(of endpoint: Endpoint, lineages: [Lineage]) -> [InstallTarget] {
        endpoint.installTargets.isEmpty
            ? lineages.compactMap(\.installTo).distinct.map { InstallTarget($0) } : endpoint.installTargets
    }

    /// The chain that the server reads; if that cannot be read, the last that the hook put there.
    package mutating func lastChain(in target: InstallTarget) -> Chain? {
        for pair in target.pairs {
            if let chain = chainIfUsable(at: pair.chain) { return chain }
        }
        return nil
    }

    package mutating func chain(at path: String) throws(InputError) -> Chain {
        guard let chain = chain(try material(at: path).requireCertificates()) else {
            throw InputError(file: path, "holds more than the limit of \(Limits.chainCertificates) certificates")
        }
        return chain
    }

    package mutating func chain(_ certificates: [Certificate]) -> Chain? {
        chains[certificates] = chains[certificates] ?? (try? builder.chain(from: certificates.map(\.der)))
        return chains[certificates]
    }

    package func key(at path: String) throws(InputError) -> KeyFile {
        let key = try material(at: path).keyFile
        guard key.isPrivate else { throw InputError(file: key.path, "holds no private key") }
        return key
    }

    package mutating func chainIfUsable(at path: String) -> Chain? {
        KeyMaterial.ifUsable(at: path, password: password).flatMap {
            $0.certificates.isEmpty ? nil : chain($0.certificates)
        }
    }

    package func keyIfUsable(at path: String) -> KeyFile? {
        KeyMaterial.ifUsable(at: path, password: password).flatMap { $0.keyFile.isPrivate ? $0.keyFile : nil }
    }

    private func material(at path: String) throws(InputError) -> KeyMaterial {
        try KeyMaterial(try Files.read(path), password: password)
    }

    private mutating func readInstalled(
        in target: InstallTarget, of endpoint: HostPort, into files: inout EndpointFiles
    ) {
        guard target.wasFilled else {
            return files.gaps.append(Gap(.nothingInstalled(folder: target.path), endpoint: endpoint))
        }
        // A key that only the server may read is as it should be.
        let isClosed = Files.isDenied(target.keyPath)
        if isClosed { files.gaps.append(Gap(.filesSkipped([target.keyPath]), endpoint: endpoint)) }
        guard !isClosed || target.format == .pair else { return }
        do throws(InputError) {
            let chain = try chain(at: target.chainPath)
            files.installed.append(
                EndpointFiles.InstalledPair(folder: target.path, chain: chain, key: keyIfUsable(at: target.keyPath)))
            if !isClosed { _ = try key(at: target.keyPath) }
        } catch {
            files.gaps.append(Gap(.unreadable(.installFolder, error), endpoint: endpoint))
        }
    }
}
