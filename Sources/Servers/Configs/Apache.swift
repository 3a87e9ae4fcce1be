import Documents
import Support
import System

enum Apache: WebServer {
    static let usualConfigs: [String] = ["/etc/apache2/apache2.conf"]

    static func read(_ path: String, on machine: ServerMachine) throws(InputError) -> ServerConfig {
        var root = path.folder
        let directives = try directives(in: path, root: &root, block: nil, depth: 0, reach: machine.reach)
        var config = ServerConfig("Apache", names: ["apache", "httpd"], files: directives.map(\.place.file).distinct)
        config.certificates = directives.uses(
            certificate: "sslcertificatefile", key: "sslcertificatekeyfile", issuers: "sslcertificatechainfile"
        ) { machine.reach(root.joining($0)) }
        // Debian's config takes variables from that file, which only apache2ctl reads.
        let program =
            Files.exists(path.folder.joining("envvars"))
            ? "APACHE_CONFDIR=\(path.folder.shellWord) \(machine.command("apache2ctl"))"
            : machine.command("apache2", "-d", path.folder, "-f", path)
        let pidFile = directives.first { $0.name == "pidfile" }?.values.first.flatMap {
            $0.contains("$") ? nil : machine.reach(root.joining($0))
        }
        (config.test, config.reload) = machine.commands(
            unit: "apache2", pidFile: pidFile ?? machine.path("/run/apache2/apache2.pid"), test: program + " -t",
            signal: program + " -k graceful")
        return config
    }

    /// Their names are in lower case, and their blocks are the virtual hosts.
    private static func directives(in path: String, root: inout String, block outer: Place?, depth: Int, reach: Reach)
        throws(InputError) -> [Directive]
    {
        guard depth < Directive.deepestInclude else { throw InputError(file: path, "is included in a circle") }
        var block = outer
        var all: [Directive] = []
        for (words, place) in ShellText.commands(in: try Files.read(path, mayBeEmpty: true).text(), file: path) {
            let name = words[0].lowercased()
            all.append(Directive(name: name, values: Array(words.dropFirst()), place: place, block: block))
            if name == "<virtualhost" { block = place }
            if name == "</virtualhost>" { block = outer }
            guard words.count > 1 else { continue }
            if name == "serverroot" { root = reach(words[1]) }
            for included in name.hasPrefix("include") ? try Files.included(root.joining(words[1]), reach: reach) : [] {
                all += try directives(in: included, root: &root, block: block, depth: depth + 1, reach: reach)
            }
        }
        return all
    }
}
