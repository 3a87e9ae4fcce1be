import Model
import Support
import System

/// Kubernetes objects, in manifests or as kubectl prints them.
enum CertManager: ACMEClient {
    static let name: String = "cert-manager"

    static func usualPlaces(on machine: Machine) -> [String] { [] }

    /// `joining` makes the lineages, once the other files have been read too.
    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        guard Manifests.looksLikeManifest(file) else { return nil }
        let objects = try Manifests.objects(in: file)
        machine.manifests.withLock { $0 += objects }
        return []
    }

    static func joining(_ lineages: [Lineage], on machine: Machine) -> [Lineage] {
        let objects = machine.manifests.withLock { objects in
            defer { objects = [] }
            return objects
        }
        let found = CertManagerObjects(objects).lineages()
        machine.errors.withLock { $0 += found.errors }
        return lineages + found.lineages.map { $0.found(at: $0.place.file) }
    }
}
