import Documents
import Model
import PKI
import Renewals
import Support

/// A certificate request in a file, or in a CertificateRequest of cert-manager.
package struct RequestFile: Sendable {
    package let name: String
    package let request: CertificateRequest

    /// Nil if the file holds none, or a certificate too.
    package init?(_ file: InputFile) throws(InputError) {
        if Manifests.looksLikeManifest(file) {
            let objects = try Manifests.objects(in: file)
            guard objects.count == 1, objects[0].objectName.kind == "CertificateRequest" else { return nil }
            try self.init(object: objects[0])
            return
        }
        guard file.mentions("REQUEST") || !file.mentions("-----BEGIN"), let material = try? KeyMaterial(file),
            material.certificates.isEmpty, let request = material.requests.first
        else { return nil }
        guard material.requests.count == 1 else {
            throw InputError(
                file: file.name, "holds \(material.requests.count) certificate requests; give one at a time")
        }
        self.init(name: file.name, request: request)
    }

    package init(object: Node) throws(InputError) {
        let name = object.place.file
        guard let bytes = object["spec"]?["request"]?.text.flatMap(Base64.tolerant),
            let request = try KeyMaterial(InputFile(name: name, bytes: bytes)).requests.first
        else { throw object.error("spec.request holds no certificate request") }
        self.init(name: name, request: request)
    }

    package init(name: String, request: CertificateRequest) {
        self.name = name
        self.request = request
    }

    package func require(key file: InputFile, password: String?) throws(InputError) {
        guard try KeyMaterial(file, password: password).keyFile.key == request.key else {
            throw InputError(file: file.name, "is not the key of the request in \(name)")
        }
    }
}
