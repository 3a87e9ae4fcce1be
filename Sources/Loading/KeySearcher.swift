import AppPins
import Model
import Support
import System
import Verdicts

/// Searches the releases' packages for the keys of endpoints, each key once for as long as the config is loaded.
/// Its work blocks.
package final class KeySearcher: Sendable {
    private struct Memory {
        var hits: [Pin: [KeyHit]] = [:]
        /// The keys that each endpoint has had. A package that pins an earlier key is locked out by the present one.
        var earlier: [HostPort: [SoughtKey]] = [:]
        /// The endpoints whose keys have been read from the state file.
        var recalled: Set<HostPort> = []
    }

    private static let mostEarlierKeys: Int = 64

    private let packages: [CompiledCode]
    private let state: StateAccess
    private let memory: Locked<Memory> = Locked(Memory())

    init(releases: [Release], state: StateAccess) {
        packages = releases.flatMap(\.packages).filter { $0.isTree != true || $0.saved?.hashes.isEmpty == false }
            .grouped(by: \.identity).map { same in
                var code = same[0]
                code.ignored = code.ignored.filter { path in same.allSatisfy { $0.ignored.contains(path) } }
                return code
            }
        self.state = state
    }

    /// One for these releases, with the same state file.
    package func searching(_ releases: [Release]) -> KeySearcher { KeySearcher(releases: releases, state: state) }

    package var hasPackages: Bool { !packages.isEmpty }

    package func searched(_ seen: [EndpointEvidence]) -> [EndpointEvidence] {
        guard hasPackages else { return seen }
        let (all, failure) = hits(of: seen.map { ([$0.endpoint], $0.chains, [$0.files]) })
        return zip(seen, all).map { evidence, hits in
            var searched = evidence
            searched.files.keyHits = hits
            if let failure {
                searched.files.gaps.append(Gap(.unreadable(.earlierKeys, failure), endpoint: searched.endpoint.name))
            }
            return searched
        }
    }

    /// `others` are further files of its endpoints, which may tell the keys in use.
    package func searched(_ candidate: Candidate, beside others: [EndpointFiles] = []) -> Candidate {
        var own = candidate
        own.files = searched(
            candidate.files, beside: others, of: candidate.endpoints, new: [candidate.chain],
            key: candidate.chain.leaf.pin, replaced: candidate.replaced)
        return own
    }

    package func searched(_ request: RequestedKey, beside others: [EndpointFiles] = []) -> RequestedKey {
        var own = request
        own.files = searched(
            request.files, beside: others, of: request.endpoints, new: [], key: request.key.pin,
            replaced: request.replaced)
        return own
    }

    /// Unless the chain in use is given, whatever else tells its key must be readable.
    private func searched(
        _ files: EndpointFiles, beside others: [EndpointFiles], of endpoints: [Endpoint], new: [Chain], key: Pin,
        replaced: Chain?
    ) -> EndpointFiles {
        guard hasPackages else { return files }
        let (all, failure) = hits(of: [(endpoints, [replaced].compactMap(\.self) + new, [files] + others)])
        let errors = others.flatMap(\.gaps).compactMap(\.error) + [failure].compactMap(\.self)
        var searched = files
        let inUse =
            replaced.map { [$0.leaf.pin] }
            ?? ([files] + others).flatMap { $0.lineages.compactMap(\.leaf?.pin) + $0.installed.map(\.chain.leaf.pin) }
        let opaque = inUse.contains(key) ? [] : packages.filter(\.isOpaque)
        searched.keyHits =
            all[0]
            + opaque.map {
                KeyHit(
                    in: $0, entry: $0.package.fileName,
                    failure: $0.isEncrypted ? "is encrypted" : "was saved with only some of its hashes")
            }
        if replaced == nil { searched.gaps += errors.map { Gap(.unreadable(.earlierKeys, $0)) } }
        return searched
    }

    /// The keys that are known of these endpoints with no probe.
    package func keys(of endpoints: [Endpoint], files: [HostPort: EndpointFiles]) throws(InputError) -> [SoughtKey] {
        let remembered = try state.rememberedKeys(of: endpoints.map(\.name))
        return endpoints.flatMap {
            KeySearcher.keys(of: [$0], chains: [], files: files[$0.name] ?? EndpointFiles())
                + (remembered[$0.name] ?? [])
        }
    }

    /// The failure is that of the state file, which has the endpoints' earlier keys.
    private func hits(of subjects: [(endpoints: [Endpoint], chains: [Chain], files: [EndpointFiles])]) -> (
        hits: [[KeyHit]], failure: InputError?
    ) {
        memory.withLock { memory in
            let names = subjects.flatMap(\.endpoints).map(\.name).filter { !memory.recalled.contains($0) }
            var failure: InputError?
            do throws(InputError) {
                memory.earlier.merge(try state.rememberedKeys(of: names), uniquingKeysWith: +)
                memory.recalled.formUnion(names)
            } catch {
                failure = error
            }
            let sought = subjects.map { endpoints, chains, files in
                let keys =
                    (files.flatMap { KeySearcher.keys(of: endpoints, chains: chains, files: $0) }
                    + endpoints.flatMap { memory.earlier[$0.name] ?? [] }).distinct(by: \.identity)
                for endpoint in endpoints {
                    memory.earlier[endpoint.name] = Array(keys.prefix(KeySearcher.mostEarlierKeys))
                }
                return keys
            }
            let new = sought.joined().distinct(by: \.identity).filter { memory.hits[$0.identity] == nil }
            for code in new.isEmpty ? [] : packages {
                for (key, hits) in zip(new, PackageSearch.hits(of: new, in: code)) {
                    memory.hits[key.identity, default: []] += hits
                }
            }
            let hits = sought.map { keys in
                keys.flatMap { memory.hits[$0.identity] ?? [] }.distinct {
                    [$0.code, $0.entry, $0.hashes.first?.base64]
                }
            }
            return (hits, failure)
        }
    }

    private static func keys(of endpoints: [Endpoint], chains: [Chain], files: EndpointFiles) -> [SoughtKey] {
        let all =
            chains + files.installed.map(\.chain)
            + files.issued.values.sorted { $0.leaf.fingerprint.base64 < $1.leaf.fingerprint.base64 }
        let certificates =
            all.flatMap { $0.served + $0.paths.flatMap(\.certificates) }
            + files.lineages.flatMap(\.earlier).flatMap(\.certificates)
        return certificates.distinct.map(SoughtKey.init)
            + (endpoints.flatMap(\.spareKeys) + files.archivedKeys).map { SoughtKey($0.key.pin, label: $0.path) }
    }
}
