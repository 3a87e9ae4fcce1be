import OSSupport
import PKI
import PinCore

extension LoadedConfig {
    /// Where the move of `host` to the key in `target`, or to its `next_key`, stands.
    package func rotation(of host: TypedHost, to target: String?, progress: @escaping Progress) async throws -> (
        Rotation, Evaluation
    ) {
        guard !fleet.releases.isEmpty else {
            throw Failure.usage("there is no app to judge the rotation by: give a config or --app")
        }
        let own = endpoints(for: [host])[0]
        let others = self.endpoints(for: []).filter { $0.name != own.name }
        let (assessments, errors) = try await survey([own] + others, at: options.at, progress: progress)
        let goal = try target.map { try rotationTarget($0, now: assessments[0]) } ?? own.nextKey.map { .key($0.key) }
        let rotation = Rotation(assessments[0], others: Array(assessments.dropFirst()), to: goal)
        return (
            rotation,
            Evaluation(
                time: options.time, fleet: fleet, observations: assessments[0].observations,
                findings: rotation.findings, errors: errors)
        )
    }

    /// A key, request or lone certificate stands for its key. A chain stands for itself, and a bare pin for a key
    /// of the present type.
    private func rotationTarget(_ text: String, now: JudgedEndpoint) throws -> Rotation.Target {
        if !Files.exists(text), let pin = Pin(pasted: text) {
            return .key(
                PublicKey(kind: now.sightings.first?.chain.leaf.key.kind ?? .ec(curve: "P-256"), pin: pin, sha1Pin: pin)
            )
        }
        let material = try KeyMaterial(try Files.read(text), password: options.password)
        return material.certificates.count > 1
            ? .chain(try chainBuilder().chain(from: material.leafFirst.map(\.der))) : .key(material.keyFile.key)
    }
}
