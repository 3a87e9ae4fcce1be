import Loading
import Model
import PKI
import Planning
import Support
import Surveying
import System
import Verdicts

/// Tells where the move of a host to another key stands.
package struct Rotate {
    private let loaded: LoadedConfig

    package init(_ loaded: LoadedConfig) { self.loaded = loaded }

    /// `target` is a file or a pin. With none, it is the endpoint's `next_key`.
    package func run(host: TypedHost, to target: String?, progress: @escaping Progress) async throws -> Rotation {
        guard !loaded.catalog.releases.isEmpty else {
            throw Failure.usage("there is no app to judge the rotation by: give a config or --app")
        }
        let catalog = await loaded.catalogWithRemoteSets()
        let configured = loaded.endpoints(for: [host], in: catalog)[0]
        let others = loaded.endpoints(for: [], in: catalog).filter { $0.name != configured.name }
        let seen = try await Observer.survey([configured] + others, with: loaded, progress: progress)
        let goal =
            try target.map { try self.target($0, replacing: seen[0].chains) } ?? configured.nextKey.map { .key($0.key) }
        return Rotation(
            of: seen[0], others: Array(seen.dropFirst()), to: goal, catalog: catalog, at: loaded.options.time)
    }

    /// A key or a request stands for its key, and a bare pin for a sound key of the present type.
    private func target(_ text: String, replacing served: [Chain]) throws -> Rotation.Target {
        if !Files.exists(text), let pin = Pin(pasted: text) {
            guard
                !loaded.catalog.releases.flatMap(\.sources).flatMap(\.policies).contains(where: { policy in
                    policy.keyTypes != nil && policy.pins.contains { $0.pin == pin }
                })
            else {
                throw Failure.usage("a release takes that pin only for some types of key, so give --to the key's file")
            }
            let kind = served.map(\.leaf.key).first { !$0.isBreakable }?.kind ?? .ec(curve: "P-256")
            return .key(PublicKey(kind: kind, pin: pin, sha1Pin: pin))
        }
        let input = try Files.read(text)
        let material = try KeyMaterial(input, password: loaded.options.password)
        guard let leaf = material.leafFirst.first else { return .key(material.keyFile.key) }
        let file = try ChainFile(input, key: nil, password: loaded.options.password)
        let builder = try loaded.chainBuilder()
        let chain = try file.chain(from: builder)
        guard file.certificates.count == 1, chain.paths.isEmpty else {
            return .chain(chain, loadErrors: file.loadErrors)
        }
        // A self-signed certificate only carries its key. Any other lone one is taken with the served intermediates.
        if leaf.isSelfSigned, leaf.isCurrent(at: loaded.options.time) { return .key(leaf.key) }
        let completed = served.compactMap { try? builder.chain(from: ([leaf] + $0.served.dropFirst()).map(\.der)) }
        return .chain(completed.first { !$0.paths.isEmpty } ?? chain, loadErrors: file.loadErrors)
    }
}
