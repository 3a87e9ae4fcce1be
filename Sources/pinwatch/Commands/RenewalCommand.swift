import Arguments
import Config
import Loading
import Model
import Monitor
import Output
import Support

enum RenewalCommand: Command {
    private static let installTo: Flag = Flag(
        "install-to", "DIR", help: "The hook's folder, if neither the config nor the hook's command shows it.")

    static let spec: CommandSpec = CommandSpec(
        "renewal", operands: "[PATH ...]", count: 0...(.max),
        summary: "Tell whether the next renewal keeps a pinned key, offline.",
        details: """
            It reads the files of certbot, acme.sh, lego, dehydrated, Caddy, Traefik, mod_md, nginx-acme and cert-manager. With no PATH, \
            it reads those that the config names and those in the clients' usual places. A crontab or unit given as \
            PATH supplies the flags of the scheduled command.
            """, flags: .catalog + [installTo, .findingsFormat, .failOn(default: .warning)],
        examples: [
            "Every certificate on this machine": "renewal",
            "One certbot lineage, against one app":
                "renewal /etc/letsencrypt/renewal/api.example.com.conf --app Info.plist",
            "After `kubectl get certificates,secrets -o json |`": "renewal -",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let paths = invocation.operands
        let loaded = try LoadedConfig(try invocation.options(console))
        let check = try RenewalCheck(
            paths.isEmpty ? await loaded.listingCluster() : loaded, paths: paths, installTo: invocation[installTo])
        guard !check.hasFoundNothing else {
            let place =
                paths.isEmpty
                ? "the usual places\(loaded.config.cluster == nil ? "" : ", nor for a pinned host in the cluster"); give a PATH"
                : listed(paths.map { $0 == "-" ? "stdin" : $0 })
            throw Failure.usage("no ACME client's certificates were found in \(place)")
        }
        return try console.finish(
            check.evaluation, invocation, failOn: .warning,
            json: { check.evaluation.envelope.adding(["renewals": check.lineages]) },
            text: { check.evaluation.text(lineages: check.lineages, console.style, failOn: $0) })
    }
}
