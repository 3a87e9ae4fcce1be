import Documents
import Model
import PKI
import Support

/// `acme.json`. Traefik has no setting for keys: it renews with the one in that file.
enum Traefik: ACMEClient {
    static let name: String = "Traefik"

    static func usualPlaces(on machine: Machine) -> [String] {
        [
            "/etc/traefik/acme.json", "/etc/traefik/acme/acme.json", "/var/lib/traefik/acme.json",
            "/letsencrypt/acme.json",
        ].map(machine.path)
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        guard file.opens(with: "{"), file.mentions("\"Certificates\"") else {
            return nil
        }
        return try (try JSONDocument.root(of: file).entries ?? []).flatMap { $0.value["Certificates"]?.list ?? [] }.map
        {
            entry in
            guard let name = entry["domain"]?["main"]?.text,
                let chain = entry["certificate"]?.text.flatMap(Base64.tolerant)
            else {
                throw entry.error("a certificate needs domain.main, and its chain in base64")
            }
            var lineage = Lineage(client: Traefik.name, name: name, place: entry.place)
            lineage.certificates = try KeyMaterial(InputFile(name: "\(entry.place)", bytes: chain)).leafFirst
            if let key = entry["key"]?.text {
                lineage.readKey(embeddedIn: InputFile(name: file.name, bytes: Base64.tolerant(key) ?? []))
            }
            lineage.schedule = .timeLeft(30 * .day)
            lineage.keepKey(
                "Traefik renews with the key in \(file.name). Losing that file, or changing the names, makes a new key."
            )
            lineage.fix = "Restore the \(file.name) that holds a pinned key, and restart Traefik."
            return lineage
        }
    }
}
