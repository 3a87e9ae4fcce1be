import Documents
import OSSupport
import PinCore

/// A value that must never be printed. It is fetched only by the commands that need it.
package struct Secret: Sendable {
    private enum Origin { case literal, variable, file, credential }

    private let origin: Origin
    private let text: String
    private let place: Place

    private static let origins: [(suffix: String, origin: Origin)] = [
        ("", .literal), ("_env", .variable), ("_file", .file), ("_credential", .credential),
    ]

    /// The config keys that can give the secret `name`.
    static func keys(_ name: String) -> [String] { origins.map { name + $0.suffix } }

    init?(_ name: String, in fields: Fields, folder: String) throws(InputError) {
        let given = Secret.origins.filter { fields[name + $0.suffix] != nil }
        guard let (suffix, origin) = given.first else { return nil }
        let node = try fields.required(name + suffix)
        guard given.count == 1 else { throw node.error("give only one of \(listed(Secret.keys(name)))") }
        let written = try node.scalar(name + suffix)
        let variable = origin == .literal ? written.wholeMatch(of: /\$\{(\w+)\}/).map { String($0.1) } : nil
        (self.origin, place) = (variable == nil ? origin : .variable, node.place)
        text = variable ?? (origin == .file ? folder.joining(written) : written)
    }

    package func value(environment: [String: String]) throws(InputError) -> String {
        switch origin {
        case .literal:
            return text
        case .file:
            return try Files.read(text).text().trimmed
        case .variable:
            guard let value = environment[text]?.trimmed, !value.isEmpty else {
                throw InputError(place, "the environment variable \(text) is not set")
            }
            return value
        case .credential:
            guard let folder = environment["CREDENTIALS_DIRECTORY"] else {
                throw InputError(
                    place,
                    "the credential \(text) needs systemd's LoadCredential=, and CREDENTIALS_DIRECTORY is not set")
            }
            return try Files.read(folder.joining(text)).text().trimmed
        }
    }
}
