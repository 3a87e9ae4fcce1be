import Documents
import Support
import System

/// A value that must never be printed. It is fetched only by the commands that need it.
package struct Secret: Sendable {
    private enum Origin { case literal, variable, file, credential }

    private static let origins: [(suffix: String, origin: Origin)] = [
        ("", .literal), ("_env", .variable), ("_file", .file), ("_credential", .credential),
    ]

    private let origin: Origin
    private let key: String
    private let text: String
    private let folder: String
    package let place: Place

    /// The config keys that can give the secret `name`.
    static func keys(_ name: String) -> [String] { origins.map { name + $0.suffix } }

    init?(_ name: String, in fields: Fields, folder: String) throws(InputError) {
        let given = Secret.origins.filter { fields[name + $0.suffix] != nil }
        guard let (suffix, origin) = given.first else { return nil }
        key = name + suffix
        let node = try fields.required(key)
        guard given.count == 1 else { throw node.error("give only one of \(listed(Secret.keys(name)))") }
        let written = try node.scalar(key)
        let variable =
            origin == .literal ? written.wholeMatch(of: compiledOnce(/\$\{(\w+)\}/)).map { String($0.1) } : nil
        self.origin = variable == nil ? origin : .variable
        self.folder = folder
        text = variable ?? written
        place = node.place
    }

    /// Whether a config of `owner` may use it without this user's word: it is in no file of somebody else's.
    package func isWithinReach(of owner: Account?) -> Bool {
        origin != .credential && (origin != .file || owner != nil && Account(ownerOf: folder.joining(text)) == owner)
    }

    /// Nil if it cannot be fetched. Whatever needs it reports that.
    package func valueIfAvailable(environment: [String: String]) -> String? {
        do { return try value(environment: environment) } catch { return nil }
    }

    package func value(environment: [String: String]) throws(InputError) -> String {
        switch origin {
        case .literal:
            return text
        case .file:
            return try contents(of: folder.joining(text))
        case .variable:
            guard let value = environment[text]?.trimmed, !value.isEmpty else {
                throw InputError(place, "the environment variable \(shownName) is not set")
            }
            return value
        case .credential:
            guard let folder = environment["CREDENTIALS_DIRECTORY"] else {
                throw InputError(
                    place,
                    "the credential \(shownName) needs systemd's LoadCredential=, and CREDENTIALS_DIRECTORY is not set")
            }
            return try contents(of: folder.joining(text))
        }
    }

    /// People write the secret itself where its name belongs. So a name is shown only if it reads like one: a few
    /// short words of one letter case, with marks between.
    private var shownName: String {
        let words = text.split { "_-./".contains($0) }
        let isName =
            words.count > 1
            && words.allSatisfy { $0.wholeMatch(of: compiledOnce(/(?:[a-z]{1,12}|[A-Z]{1,12})\d?/)) != nil }
        return isName ? text : "that `\(key)` names"
    }

    private func contents(of path: String) throws(InputError) -> String {
        do { return try Files.read(path).text().trimmed } catch {
            throw Files.exists(path) ? error : InputError(place, "the file \(shownName) does not exist")
        }
    }
}
