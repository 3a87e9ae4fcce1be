import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// Objects as cert-manager and its users write them, in the namespace `shop`.
enum Objects {
    static func base64(_ text: String) -> String { Data(text.utf8).base64EncodedString() }

    static func review(_ object: String, replacing old: String?, isDryRun: Bool = false) -> String {
        """
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "7", "dryRun": \(isDryRun),
        "operation": "\(old == nil ? "CREATE" : "UPDATE")", "userInfo": {"username": "alice"}, "object": \(object), "oldObject": \(old ?? "null")}}
        """
    }

    static func object(
        _ kind: String, _ name: String, annotations: [String: String] = [:], owner: (String, String)? = nil,
        _ members: String
    ) -> String {
        let versions = ["Secret": "v1", "Ingress": "networking.k8s.io/v1", "Gateway": "gateway.networking.k8s.io/v1"]
        let owners = owner.map {
            #", "ownerReferences": [{"apiVersion": "v1", "uid": "1", "kind": "\#($0)", "name": "\#($1)", "controller": true}]"#
        }
        return """
            {"apiVersion": "\(versions[kind] ?? "cert-manager.io/v1")", "kind": "\(kind)", "metadata": {"name": "\(name)",
            "namespace": "shop", "annotations": \(JSON(annotations).compact)\(owners ?? "")}, \(members)}
            """
    }

    static func secret(
        _ name: String = "api-tls", _ chain: [LabCertificate], key: String? = nil, annotations: [String: String] = [:]
    ) -> String {
        secret(name, members: ["tls.crt": chain.pem, "tls.key": key ?? chain[0].key.pem], annotations: annotations)
    }

    static func secret(_ name: String = "api-tls", members: [String: String], annotations: [String: String] = [:])
        -> String
    {
        object("Secret", name, annotations: annotations, "\"data\": " + JSON(members.mapValues(base64)).compact)
    }

    static func certificate(
        _ name: String = "api-tls", policy: String?, host: String = "api.test", owner: (String, String)? = nil,
        spec: String = "", status: String = "{}"
    ) -> String {
        let rotation = policy.map { #", "rotationPolicy": "\#($0)""# } ?? ""
        return object(
            "Certificate", name, owner: owner,
            #""status": \#(status), "spec": {\#(spec) "secretName": "\#(name)", "dnsNames": ["\#(host)"], "privateKey": {"algorithm": "ECDSA"\#(rotation)}}"#
        )
    }

    static func ingress(_ annotations: [String: String]) -> String {
        object(
            "Ingress", "front", annotations: annotations,
            #""spec": {"defaultBackend": {"service": {"name": "a", "port": {"number": 80}}}, "tls": [{"hosts": ["api.test"], "secretName": "api-tls"}]}"#
        )
    }

    static func gateway(_ annotations: [String: String], mode: String = "Terminate") -> String {
        object(
            "Gateway", "front", annotations: annotations,
            #""spec": {"listeners": [{"name": "https", "hostname": "api.test", "protocol": "HTTPS", "tls": {"mode": "\#(mode)", "certificateRefs": [{"name": "api-tls"}]}}]}"#
        )
    }

    static func request(_ pem: String, annotations: [String: String] = [:]) -> String {
        object("CertificateRequest", "api-tls-2", annotations: annotations, #""spec": {"request": "\#(base64(pem))"}"#)
    }

    static func list(_ items: [String]) -> String {
        #"{"apiVersion": "v1", "kind": "List", "items": [\#(items.joined(separator: ","))]}"#
    }
}

extension Site {
    /// A certificate request in PEM, made by OpenSSL.
    func request(for key: LabKey, host: String = "api.test") throws -> String {
        try scratch.write("request.key", key.pem)
        return try scratch.shell("openssl req -new -key request.key -subj /O=shop -addext subjectAltName=DNS:\(host)")
    }
}
