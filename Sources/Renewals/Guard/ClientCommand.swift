import Support
import System

/// A run of an ACME client, or of something that the client runs, as its schedule would have it.
package struct ClientCommand: Sendable {
    /// A hook that comes before the order may stop a server, which one that comes after it starts.
    package enum Stage: Sendable {
        case pre, deploy, post

        init(_ name: String) { self = name == "pre" ? .pre : name == "post" ? .post : .deploy }
    }

    /// What another user's command gets of this process's variables, which may hold secrets.
    private static let commonVariables: [String] = [
        "PATH", "HOME", "LANG", "TZ", "TMPDIR", "PINWATCH_ROOT", "SSL_CERT_FILE", "SSL_CERT_DIR", "OPENSSL_CONF",
        "REQUESTS_CA_BUNDLE", "LEGO_CA_CERTIFICATES", "http_proxy", "https_proxy", "no_proxy",
    ]

    /// What a message calls it. Its words may hold a token.
    package let title: String
    let words: [String]
    package var variables: [String: String] = [:]
    var folder: String?
    var user: Account = .current
    package private(set) var stage: Stage = .deploy

    init(_ title: String, _ words: [String], variables: [String: String] = [:], in folder: String? = nil) {
        self.title = title
        self.words = words
        self.variables = variables
        self.folder = folder
    }

    init(_ title: String, shell line: String, variables: [String: String] = [:]) {
        self.init(title, ["/bin/sh", "-c", line], variables: variables)
    }

    func at(_ stage: Stage) -> ClientCommand {
        var changed = self
        changed.stage = stage
        return changed
    }

    /// Nil if it exits 0, and otherwise what went wrong. Unless it `inherits`, it gets only the common variables of
    /// `environment`, as under a timer.
    package func run(
        environment: [String: String], masking secrets: Secrets, inherits: Bool = true, timeout: Double,
        quoting bytes: Int = 400,
        isInterrupted: @escaping @Sendable () -> Bool = { false }
    )
        async -> String?
    {
        let inherited =
            inherits && user.variables.isEmpty
            ? environment : environment.filter { ClientCommand.commonVariables.contains($0.key) }
        let all = inherited.merging(user.variables) { $1 }.merging(variables) { $1 }
        let place = folder ?? (user.variables.isEmpty ? "." : user.home)
        let command = user.running(
            ["/bin/sh", "-c", #"cd "$1" 2>/dev/null || cd /; shift; exec "$@""#, "sh", place] + words)
        return await offPool {
            Child.run(
                command, environment: all, masking: secrets, timeout: timeout, quoting: bytes,
                isInterrupted: isInterrupted)
        }
    }
}
