import Model
import Support
import Verdicts

/// A pin is the hash of a served certificate, or of its bare key, where its SubjectPublicKeyInfo was meant.
enum WrongHashRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let certificates = endpoint.chains.flatMap(\.path)
        guard !certificates.isEmpty else { return [] }
        return endpoint.pinningReleases.flatMap { cohort in
            endpoint.pins(of: cohort).compactMap { pin -> Finding? in
                guard pin.isWholeCertificate != true,
                    let certificate = certificates.first(where: {
                        $0.fingerprint == pin.pin || $0.key.bareHash == pin.pin
                    })
                else { return nil }
                return Finding(
                    .wrongHash, severity: cohort.release.adviceSeverity, endpoint: endpoint.name, release: cohort.info,
                    place: pin.place, subject: pin.pin.base64,
                    .pins(.wrongHash(pin.pin, of: certificate)))
            }
        }
    }
}
