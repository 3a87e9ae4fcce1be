import Config
import Model
import PKI
import Support

/// The dashboard's two tokens. Hashes are compared, so that the time taken tells nothing of either.
struct Tokens: Sendable {
    let read: String?
    let write: String?

    init(_ settings: DaemonSettings, environment: [String: String]) throws {
        read = try settings.token?.value(environment: environment)
        write = try settings.writeToken?.value(environment: environment)
        guard read != "", write != "" else { throw Failure.usage("the dashboard's token is empty") }
        guard write == nil || write != read else {
            throw Failure.usage("`write_token` must not be the same as `token`")
        }
    }

    /// Either token will do, as a bearer token or from a browser as the password.
    func letsRead(_ request: Request) -> Bool {
        guard read != nil else { return true }
        guard let (scheme, secret) = Tokens.credentials(of: request) else { return false }
        let password = Base64.tolerant(secret).map { Array($0.drop { $0 != UInt8(ascii: ":") }.dropFirst()) }
        return [read, write].contains { Tokens.matches($0, scheme == "basic" ? password ?? [] : Array(secret.utf8)) }
    }

    /// Only as a bearer token: a browser adds a password to requests that other sites make.
    func letsWrite(_ request: Request) -> Bool {
        guard let (scheme, secret) = Tokens.credentials(of: request) else { return false }
        return scheme == "bearer" && Tokens.matches(write, Array(secret.utf8))
    }

    private static func credentials(of request: Request) -> (scheme: String, secret: String)? {
        let words = (request.header("Authorization") ?? "").split(separator: " ", maxSplits: 1)
        return words.count == 2 ? (words[0].lowercased(), String(words[1])) : nil
    }

    private static func matches(_ token: String?, _ given: [UInt8]) -> Bool {
        token.map { Digest.sha256(Array($0.utf8)) == Digest.sha256(given) } ?? false
    }
}
