import Documents
import Model
import Renewals
import Support

/// One question of a Kubernetes API server. Its objects may hold private keys, so no error quotes a value of theirs.
package struct AdmissionRequest {
    package let uid: String
    package let apiVersion: String
    package let isDryRun: Bool
    package let name: ObjectName
    package let user: String
    /// Nil unless an object is being made or changed as a whole.
    package let object: Node?
    package let oldObject: Node?
    /// Nil unless an object is being deleted.
    package let deleted: Node?

    package init(_ body: [UInt8]) throws(InputError) {
        let review = try JSONDocument.root(of: InputFile(name: "the request", bytes: body))
        guard review["kind"]?.text == "AdmissionReview", let request = review["request"],
            let uid = request["uid"]?.text, !uid.isEmpty, let operation = request["operation"]?.text
        else { throw review.error("is no AdmissionReview with request.uid and request.operation") }
        let writes = ["CREATE", "UPDATE"].contains(operation) && request["subResource"]?.text ?? "" == ""
        guard writes || ["DELETE", "CONNECT", "CREATE", "UPDATE"].contains(operation) else {
            throw review.error("request.operation must be CREATE, UPDATE, DELETE or CONNECT")
        }
        let given = request[operation == "DELETE" ? "oldObject" : "object"]
        let kind = request["kind"]?["kind"]?.text ?? given?["kind"]?.text
        guard !writes || given?.entries != nil && kind != nil else {
            throw review.error("request.object is not an object with a kind")
        }
        let names = [given?.objectName.name, request["name"]?.text, given?["metadata"]?["generateName"]?.text]
        let namespace = given?.objectName.namespace ?? request["namespace"]?.text
        let name = ObjectName(kind ?? "", names.compactMap(\.self).first { !$0.isEmpty } ?? "", in: namespace)
        func whole(_ object: Node) -> Node {
            let metadata = (object["metadata"] ?? Node(.null, at: object.place)).setting("name", to: name.name)
            return object.setting("kind", to: name.kind)
                .setting("metadata", to: namespace.map { metadata.setting("namespace", to: $0) } ?? metadata)
                .placed(at: Place(name.description))
        }
        self.uid = uid
        self.name = name
        apiVersion = review["apiVersion"]?.text ?? "admission.k8s.io/v1"
        isDryRun = request["dryRun"]?.text == "true"
        user = request["userInfo"]?["username"]?.text ?? "an unnamed user"
        object = writes ? given.map(whole) : nil
        oldObject = operation == "UPDATE" ? request["oldObject"].map(whole) : nil
        deleted = operation == "DELETE" && given?.entries != nil ? given.map(whole) : nil
        for member in ["data", "stringData"]
        where name.kind == "Secret" && object?[member].map({ $0.entries == nil }) == true {
            throw review.error("the Secret's \(member) is not a mapping")
        }
    }

    /// The Certificate that cert-manager writes it for, if it says.
    package var certificate: ObjectName? {
        object?.annotation("cert-manager.io/certificate-name")?.text.map { name.sibling("Certificate", $0) }
            ?? object?.owner.flatMap { $0.kind == "Certificate" ? $0 : nil }
    }

    /// A request is named after its Certificate and a revision, and a Secret is most often named alike.
    package var likelyCertificate: ObjectName {
        let stem = name.kind == "CertificateRequest" ? name.name.replacing(compiledOnce(/-\d*$/), with: "") : name.name
        return certificate ?? name.sibling("Certificate", stem)
    }
}
