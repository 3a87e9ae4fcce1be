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
    }

    private static let mostEarlierKeys: Int = 64

    private let packages: [CompiledCode]
    private let state: StateAccess
    private let memory: Locked<Memory> = Locked(Memory())

    init(releases: [Release], state: StateAccess) {
        packages = releases.flatMap(\.packages).grouped(by: \.identity).map { same in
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
        return zip(seen, hits(of: seen.map { ([$0.endpoint], $0.chains, $0.files) })).map { evidence, hits in
            var own = evidence
            own.files.keyHits = hits
            return own
        }
    }

    package func searched(_ candidate: Candidate) -> Candidate {
        guard hasPackages else { return candidate }
        var own = candidate
        own.files.keyHits =
            hits(of: [(candidate.endpoints, [candidate.replaced, candidate.chain].compactMap(\.self), candidate.files)]
            )[0]
        return own
    }

    package func searched(_ request: RequestedKey, files: EndpointFiles = EndpointFiles()) -> RequestedKey {
        guard hasPackages else { return request }
        var own = request
        own.keyHits = hits(of: [(request.endpoints, [request.replaced].compactMap(\.self), files)])[0]
        return own
    }

    /// The keys that are known of these endpoints with no probe.
    package func keys(of endpoints: [Endpoint], files: [HostPort: EndpointFiles]) -> [SoughtKey] {
        let remembered = state.rememberedKeys(of: endpoints.map(\.name))
        return endpoints.flatMap {
            KeySearcher.keys(of: [$0], chains: [], files: files[$0.name] ?? EndpointFiles())
                + (remembered[$0.name] ?? [])
        }
    }

    private func hits(of subjects: [(endpoints: [Endpoint], chains: [Chain], files: EndpointFiles)]) -> [[KeyHit]] {
        memory.withLock { memory in
            let newEndpoints = subjects.flatMap(\.endpoints).map(\.name).filter { memory.earlier[$0] == nil }
            memory.earlier.merge(state.rememberedKeys(of: newEndpoints)) { own, _ in own }
            let sought = subjects.map { endpoints, chains, files in
                let keys =
                    (KeySearcher.keys(of: endpoints, chains: chains, files: files)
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
            return sought.map { keys in
                keys.flatMap { memory.hits[$0.identity] ?? [] }.distinct {
                    [$0.code, $0.entry, $0.hashes.first?.base64]
                }
            }
        }
    }

    private static func keys(of endpoints: [Endpoint], chains: [Chain], files: EndpointFiles) -> [SoughtKey] {
        let all = chains + files.installed.map(\.chain) + files.issued.values
        let certificates =
            all.flatMap { $0.served + $0.paths.flatMap(\.certificates) }
            + files.lineages.flatMap(\.earlier).flatMap(\.certificates)
        return certificates.distinct.map(SoughtKey.init)
            + (endpoints.flatMap(\.spareKeys) + files.archivedKeys).map { SoughtKey($0.key.pin, label: $0.path) }
    }
}
