import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// The Helm chart on a real API server. The daemon runs beside it, on the files and the account that its Pod would get.
struct ChartTests {
    let site = try! Site()
    let webhookPort = try! freePort()
    var scratch: Scratch { site.scratch }

    @Test func theChartGuardsANamespace() throws {
        let cluster = try Cluster(in: scratch)
        let server = try LabServer(site.chain)
        let receiver = try Receiver(in: scratch)
        try install(on: cluster, server: server, receiver: receiver)
        try expectRestrictedPods(on: cluster)
        try expectAReadOnlyAccount(on: cluster)
        try expectANetworkPolicy(on: cluster)

        // With no daemon, only a change of a certificate in a guarded namespace is blocked.
        let first = Objects.secret("api-tls", site.chain)
        try eventually("the webhook is called") {
            try cluster.apply(first, "--dry-run=server").err.contains("failed calling webhook")
        }
        #expect(try cluster.apply(Objects.secret("password", members: ["word": "x"])).code == 0)
        #expect(try cluster.apply(first.replacing("\"shop\"", with: "\"default\"")).code == 0)

        let daemon = try startDaemon(on: cluster)
        try eventually("the first Secret is admitted: \(daemon.process.err)") { try cluster.apply(first).code == 0 }
        let warned = try cluster.apply(Objects.certificate(policy: "Always"))
        #expect(warned.code == 0)
        #expect(warned.err.contains("Warning: pinwatch: The next renewal of api-tls by cert-manager"))
        try eventually("the daemon lists the Certificate: \(daemon.process.err)") {
            receiver.alerts().contains("firing renewal-will-rekey")
        }

        let rekeyed = try site.renewed()
        let bad = Objects.secret("api-tls", rekeyed, annotations: ["cert-manager.io/certificate-name": "api-tls"])
        #expect(
            try cluster.apply(Objects.request(try site.request(for: rekeyed[0].key)), "--dry-run=server").err.contains(
                "denied the request"))
        #expect(try cluster.apply(Objects.request(try site.request(for: site.leaf.key))).code == 0)
        try cluster.apply(Objects.secret("api-tls-x7k2p", members: ["tls.key": rekeyed[0].key.pem]))
        try cluster.apply(
            Objects.certificate(policy: "Always", status: #"{"nextPrivateKeySecretName": "api-tls-x7k2p"}"#))
        let denials = try (1...3).map { _ in try cluster.apply(bad) }
        #expect(denials.allSatisfy { $0.code != 0 && $0.err.contains("would be locked out of api.test") })
        #expect(
            try cluster.shell("kubectl get secret api-tls -n shop -o 'jsonpath={.data.tls\\.crt}'")
                == Objects.base64(site.chain.pem))
        func holds(_ type: String) -> Int {
            receiver.alerts().count { $0.hasPrefix(type) && $0.contains("renewal-blocked") }
        }
        try eventually("the hold is told") { holds("firing") == 1 }

        // The recovery that it prints, and then the renewal that cert-manager would make.
        let commands = denials[0].err.matches(of: /`(kubectl [^`]*)`/).map { String($0.1) }
        #expect(commands.count == 3)
        for command in commands.prefix(2) { try cluster.shell(command) }
        #expect(
            try cluster.shell("kubectl get certificate api-tls -n shop -o 'jsonpath={.spec.privateKey.rotationPolicy}'")
                == "Never")
        #expect(try cluster.run("kubectl get secret api-tls-x7k2p -n shop").err.contains("NotFound"))
        let renewed = try site.renewed(key: site.leaf.key)
        #expect(try cluster.apply(Objects.secret("api-tls", renewed)).code == 0)
        try cluster.apply(Objects.certificate(policy: "Never"))
        try server.serve(renewed)
        try eventually("the hold is over") { holds("resolved") == 1 }
        try eventually("all is well: \(daemon.process.err)") { try status(of: daemon, on: cluster) == "ok" }
        #expect(holds("firing") == 1)

        try expectDeletionsJudged(on: cluster)

        try cluster.shell(commands[2])
        #expect(try cluster.apply(bad).code == 0)
        #expect(try scratch.pinwatch("history --config pod/daemon.yaml").out.contains("overridden"))

        // An upgrade keeps the webhook's certificate and the token.
        let secrets = "kubectl get secret pinwatch-webhook pinwatch-token -n pinwatch -o 'jsonpath={..data}'"
        let before = try cluster.shell(secrets)
        try cluster.shell(
            "kubectl delete service pinwatch -n pinwatch; helm upgrade pinwatch deploy/helm/pinwatch -n pinwatch --reuse-values"
        )
        #expect(try cluster.shell(secrets) == before)
    }

    /// By the manual's commands, with every part turned on.
    private func install(on cluster: Cluster, server: LabServer, receiver: Receiver) throws {
        try site.configure()
        try scratch.write(
            "values.yaml",
            """
            replicas: { enabled: true }
            cronJob: { enabled: true }
            webhook: { port: \(webhookPort) }
            files: { roots.pem: \(site.root.pem.json.compact) }
            config:
              releases_from: pins.json
              ca_files: [roots.pem]
              interval: 1s
              wait: 60s
              endpoints: [{ host: api.test, connect: ["\(server.address)"] }]
              alerts: [{ type: webhook, url: "\(receiver.url)/hook" }]
            """)
        try scratch.shell("ln -s \(repository)/deploy .; ln -s \(pinwatchPath) tools")
        try cluster.shell(
            "kubectl create namespace pinwatch; kubectl label namespace pinwatch pod-security.kubernetes.io/enforce=restricted"
        )
        let manual = try Files.read(repository.joining("docs/kubernetes.md")).text()
        try cluster.shell(String(try #require(manual.firstMatch(of: /(?s)```bash\n(.*?)```/)).1))
        try cluster.shell(
            "helm get manifest pinwatch -n pinwatch | kubectl apply --dry-run=server --validate=strict -f -")
        // Nothing routes a Service here.
        try cluster.shell(
            "kubectl delete service pinwatch -n pinwatch; kubectl create service externalname pinwatch -n pinwatch --external-name localhost"
        )
    }

    private func expectRestrictedPods(on cluster: Cluster) throws {
        let pods = try cluster.shell(
            """
            kubectl get deployments,statefulsets,cronjobs -n pinwatch -o json | jq '.items[] | (.spec.jobTemplate.spec // .spec).template
              | { apiVersion: "v1", kind: "Pod", metadata: { generateName: "trial-" }, spec }' | kubectl create --dry-run=server -n pinwatch -f -
            """)
        #expect(pods.lines.count { $0.contains("created") } == 3)
        #expect(
            try cluster.run(
                "kubectl run plain -n pinwatch --image x --dry-run=server --overrides '{\"spec\": {\"serviceAccountName\": \"pinwatch\"}}'"
            ).err.contains("violates PodSecurity"))
    }

    private func expectAReadOnlyAccount(on cluster: Cluster) throws {
        let answers = try ["get secrets", "list secrets", "update secrets", "patch certificates"].map {
            try cluster.run("kubectl auth can-i \($0) -n shop --as system:serviceaccount:pinwatch:pinwatch").out
        }
        #expect(answers == ["yes\n", "no\n", "no\n", "no\n"])
        for namespace in ["default", "kube-system"] {
            #expect(
                try cluster.run(
                    "kubectl auth can-i get secrets -n \(namespace) --as system:serviceaccount:pinwatch:pinwatch"
                ).out == "no\n")
        }
    }

    private func expectANetworkPolicy(on cluster: Cluster) throws {
        let policy = Tree(parsing: try cluster.shell("kubectl get networkpolicy pinwatch -n pinwatch -o json"))["spec"]
        #expect(policy["ingress"].list.map { $0["ports"].list[0]["port"] } == [7469, Tree(parsing: "\(webhookPort)")])
        #expect(policy["ingress"].list[0]["from"].list.count == 3)
        let selector =
            "app.kubernetes.io/instance=\(policy["podSelector"]["matchLabels"]["app.kubernetes.io/instance"].text)"
        #expect(
            try cluster.shell("kubectl get deployments -n pinwatch -l \(selector) -o name").lines.first
                == "deployment.apps/pinwatch")
        #expect(
            try cluster.shell("kubectl get deployment pinwatch -n pinwatch -o 'jsonpath={..args}'").contains(
                "[::]:7469"))
    }

    private func expectDeletionsJudged(on cluster: Cluster) throws {
        for command in [
            "kubectl delete secret api-tls -n shop",
            "kubectl delete --raw /api/v1/namespaces/shop/secrets?fieldSelector=metadata.name=api-tls",
        ] {
            #expect(try cluster.run(command).err.contains("would be locked out at api.test"), "\(command)")
        }
        try cluster.shell("kubectl create namespace old; kubectl label namespace old pinwatch/guard=true")
        for name in ["first", "second"] {
            try eventually("the Secret is made") {
                try cluster.apply(Objects.secret(name, site.chain).replacing("\"shop\"", with: "\"old\"")).code == 0
            }
        }
        let denial = try cluster.run("kubectl delete secret first -n old").err
        try cluster.shell(String(try #require(denial.firstMatch(of: /`(kubectl [^`]*)`/)).1))
        #expect(try cluster.run("kubectl delete secret first -n old").code == 0)
        #expect(try cluster.run("kubectl delete secret second -n old").code != 0)
        try cluster.shell("kubectl delete namespace old --wait=false")
        #expect(try cluster.run("kubectl delete secret second -n old").code == 0)
    }

    private func startDaemon(on cluster: Cluster) throws -> RunningDaemon {
        try cluster.shell(
            """
            account=var/run/secrets/kubernetes.io/serviceaccount
            mkdir -p pod $account
            kubectl create token pinwatch -n pinwatch >$account/token
            cp cluster-ca.pem $account/ca.crt
            for name in daemon.yaml pins.json roots.pem; do kubectl get configmap pinwatch -n pinwatch -o json | jq -j ".data[\\"$name\\"]" >pod/$name; done
            for name in tls.crt tls.key; do kubectl get secret pinwatch-webhook -n pinwatch -o json | jq -j ".data[\\"$name\\"]" | base64 -d >pod/$name; done
            sed -i 's,/etc/pinwatch-webhook/,,; s,/var/lib/pinwatch/,,; s,\\[::\\],127.0.0.1,' pod/daemon.yaml
            """)
        let environment = [
            "PINWATCH_CONFIG": "pod/daemon.yaml", "PINWATCH_TOKEN": try token(on: cluster),
            "PINWATCH_ROOT": scratch.path,
            "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": "\(cluster.port)",
        ]
        return try RunningDaemon(in: scratch, environment: environment)
    }

    private func token(on cluster: Cluster) throws -> String {
        try cluster.shell("kubectl get secret pinwatch-token -n pinwatch -o 'jsonpath={.data.token}' | base64 -d")
    }

    private func status(of daemon: RunningDaemon, on cluster: Cluster) throws -> Tree {
        Tree(parsing: try daemon.get("/api/status", "--oauth2-bearer", try token(on: cluster)).body)["status"]
    }
}
