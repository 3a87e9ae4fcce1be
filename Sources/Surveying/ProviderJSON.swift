import Documents
import Renewals
import Support

/// The JSON in which AWS Certificate Manager, Key Vault, Google's Certificate Manager, Akamai and Vault give certificates.
/// A private key beside them is left where it is.
package struct ProviderJSON {
    /// Each certificate with its issuers, or each request, as PEM. Never empty.
    package let candidates: [InputFile]
    /// The provider gives no issuers.
    package let isLeafAlone: Bool

    private static let pageMarks: [String] = ["NextToken", "nextPageToken", "nextLink"]

    /// Nil unless the file is JSON, and no Kubernetes object.
    package init?(_ file: InputFile) throws(InputError) {
        guard file.opens(with: "{") || file.opens(with: "[") && !file.mentions("\n-----BEGIN") else {
            guard file.mentions("issuing_ca") else { return nil }
            throw InputError(file: file.name, "is Vault's table or YAML; add -format=json to its command")
        }
        guard !Manifests.looksLikeManifest(file) else { return nil }
        let root = try JSONDocument.root(of: file)
        if let cause = ProviderJSON.refusal(of: root) { throw InputError(file: file.name, cause) }
        let items = root.list ?? root["certificates"]?.list ?? [root]
        let texts = items.flatMap(ProviderJSON.texts)
        guard !texts.isEmpty else {
            throw InputError(
                file: file.name,
                "is JSON with no certificate; give " + ProviderJSON.wanted(inPlaceOf: items.first ?? root))
        }
        candidates = texts.distinct.map { InputFile(name: file.name, bytes: Array($0.utf8)) }
        isLeafAlone = items.allSatisfy { $0["cer"] != nil }
    }

    private static func refusal(of root: Node) -> String? {
        if root["terraform_version"] != nil || root["resource_changes"] != nil || root["planned_values"] != nil {
            return
                "is a Terraform plan or state, which does not show the chain that will be served; give the file that it uploads, or the output of `terraform output -raw NAME`"
        }
        let marks = pageMarks.map { root[$0] } + [root["links"]?["next"], root["unreachable"]?.list?.first]
        return marks.contains { $0?.text?.isEmpty == false }
            ? "is only a part of a list, so certificates may be missing; give one certificate, or the whole list" : nil
    }

    private static func texts(in node: Node) -> [String] {
        func pem(_ parts: [Node?], label: String = "CERTIFICATE") -> [String] {
            guard parts[0]?.text?.isEmpty == false else { return [] }
            return [
                parts.compactMap { $0?.text?.trimmed }.filter { !$0.isEmpty }.map { text in
                    text.contains("-----BEGIN") ? text : "-----BEGIN \(label)-----\n\(text)\n-----END \(label)-----"
                }.asText
            ]
        }
        let vault = node["data"] ?? node
        let deployment = node["staging"] ?? node["production"] ?? node
        let deployed =
            [deployment["primaryCertificate"]].compactMap(\.self) + (deployment["multiStackedCertificates"]?.list ?? [])
        let forms = [
            pem([node["Certificate"], node["CertificateChain"]]),
            pem([node["pemCertificate"] ?? node["certificate"].flatMap { node["selfLink"] == nil ? nil : $0 }]),
            pem([node["cer"]]), pem([node["csr"]], label: "CERTIFICATE REQUEST"),
            (node["pendingState"]?["pendingCertificates"]?.list ?? []).flatMap { pem([$0["fullCertificate"]]) },
            deployed.flatMap { pem([$0["certificate"], $0["trustChain"]]) },
            pem([vault["certificate"]] + (vault["ca_chain"]?.list ?? [vault["issuing_ca"] ?? vault["trustChain"]])),
        ]
        return forms.first { !$0.isEmpty } ?? []
    }

    private static func wanted(inPlaceOf node: Node) -> String {
        if node["Certificate"] != nil || node["CertificateSummaryList"] != nil || node["Listeners"] != nil {
            return "the output of `aws acm get-certificate --certificate-arn ARN`"
        }
        if node["result"] != nil || node["data"]?.list != nil {
            return
                "the PEM file that you upload. For a key that the provider makes, write `managed_by` and run `pinwatch forecast`"
        }
        if node["value"] != nil || node["x509Thumbprint"] != nil {
            return "the output of `az keyvault certificate show`"
        }
        return
            "PEM, or what `aws acm get-certificate`, `az keyvault certificate show`, `gcloud certificate-manager certificates describe`, Akamai's deployments or `vault write` print as JSON"
    }
}
