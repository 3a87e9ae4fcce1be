import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// A real kube-apiserver and etcd on loopback, with a guarded namespace `shop`. No controller runs and no Pod starts, so
/// a test makes cert-manager's writes itself.
final class Cluster {
    let port = try! freePort()
    let scratch: Scratch
    let environment: [String: String]
    private var servers: [Running] = []

    init(in scratch: Scratch) throws {
        self.scratch = scratch
        let home = ThisProcess.environment.filter { ["HOME", "XDG_CACHE_HOME"].contains($0.key) }
        let tools =
            try scratch.shell(repository.joining("scripts/install-conda kubernetes"), environment: home).trimmed
            + "/bin"
        environment = [
            "PATH": scratch["tools"] + ":/usr/sbin:/usr/bin:/bin", "KUBECONFIG": scratch["kubeconfig"],
            "HOME": scratch.path,
        ]
        try scratch.shell("mkdir tools; ln -s \(tools)/{kubectl,helm} tools")
        let authority = try LabCertificate(.authority("Cluster CA"))
        try scratch.write("cluster-ca.pem", authority.pem)
        try scratch.write("apiserver", chain: [try authority.issue(.server(["127.0.0.1"]))])
        try scratch.write("users.csv", "test-token,admin,admin,system:masters\n")
        try scratch.write(
            "kubeconfig",
            """
            apiVersion: v1
            kind: Config
            current-context: test
            contexts: [{ name: test, context: { cluster: test, user: admin } }]
            clusters: [{ name: test, cluster: { server: "\(url)", certificate-authority: cluster-ca.pem } }]
            users: [{ name: admin, user: { token: test-token } }]
            """)
        let store = try freePort()
        let etcd =
            "--unsafe-no-fsync --listen-client-urls=http://127.0.0.1:\(store) --advertise-client-urls=http://127.0.0.1:\(store) --listen-peer-urls=http://127.0.0.1:\(try freePort())"
        let api = """
            --etcd-servers=http://127.0.0.1:\(store) --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=\(port)
            --endpoint-reconciler-type=none --service-cluster-ip-range=192.0.2.0/24 --authorization-mode=RBAC
            --tls-cert-file=apiserver.pem --tls-private-key-file=apiserver.key --token-auth-file=users.csv
            --service-account-issuer=\(url) --service-account-key-file=apiserver.pem --service-account-signing-key-file=apiserver.key
            """
        for (program, flags, port) in [("etcd", etcd, store), ("kube-apiserver", api, port)] {
            servers.append(
                try scratch.serve(
                    [tools.joining(program)] + flags.split(whereSeparator: \.isWhitespace).map(String.init), port: port)
            )
        }
        try eventually(
            "the API server is ready: \((try? run("kubectl get --raw /readyz").err) ?? "") \(servers[1].err.suffix(999))",
            within: 170
        ) {
            try run("kubectl get --raw /readyz && kubectl get namespace default").code == 0
        }
        try shell("kubectl create namespace shop")
        try define("cert-manager.io", ["Certificate", "CertificateRequest", "Issuer"])
    }

    var url: String { "https://127.0.0.1:\(port)" }

    @discardableResult
    func shell(_ script: String, sourceLocation: SourceLocation = #_sourceLocation) throws -> String {
        try scratch.shell(script, environment: environment, sourceLocation: sourceLocation)
    }

    func run(_ script: String, input: String = "") throws -> Finished {
        try scratch.run(["bash", "-c", script], environment: environment, input: input)
    }

    /// Writes an object as cert-manager does: by a forced server-side apply.
    @discardableResult
    func apply(_ object: String, _ flags: String = "") throws -> Finished {
        try run(
            "kubectl apply --server-side --force-conflicts --field-manager cert-manager-certificates-issuing -f - "
                + flags, input: object)
    }

    /// Custom resources that take any spec.
    private func define(_ group: String, _ kinds: [String]) throws {
        for kind in kinds {
            let plural = kind.lowercased() + "s"
            let definition = """
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: { name: \(plural).\(group) }
                spec:
                  group: \(group)
                  scope: Namespaced
                  names: { kind: \(kind), plural: \(plural) }
                  versions:
                    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } }
                """
            try #require(try apply(definition).code == 0)
        }
        try shell("kubectl wait --for condition=Established --timeout 120s crd --all")
    }
}
