import FoundationEssentials
import Model
import Support

/// Small facts that must outlast a restart, such as a feed's cursor.
extension StateFile {
    package func mark(_ name: String) throws(InputError) -> String? {
        try database.run("SELECT value FROM marks WHERE name = ?", name).first?[0]
    }

    package func setMark(_ name: String, to value: String) throws(InputError) {
        if try mark(name) != value { try database.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", name, value) }
    }

    /// How many runs have stored their probes. It varies the handshakes of the next.
    package func probeTurn() throws(InputError) -> Int { try mark(StateFile.turnMark).flatMap { Int($0) } ?? 0 }
    package func advanceProbeTurn() throws(InputError) {
        try setMark(StateFile.turnMark, to: String(try probeTurn() &+ 1))
    }
    private static let turnMark: String = "probe turn"

    /// The fingerprints of the last certificates that actions have put in service.
    func ownCertificates() throws(InputError) -> [String] {
        try mark(StateFile.ownMark)?.split(separator: " ").map(String.init) ?? []
    }
    package func noteOwn(_ leaf: Certificate) throws(InputError) {
        let all = ([leaf.fingerprint.base64] + (try ownCertificates())).distinct.prefix(StateFile.mostOwn)
        try setMark(StateFile.ownMark, to: all.joined(separator: " "))
    }
    private static let ownMark: String = "own certificates"
    private static let mostOwn: Int = 100

    /// The revocations that runs have learnt of, the newest first.
    package func revocations() throws(InputError) -> [Revocation] {
        guard let text = try mark(StateFile.revocationsMark) else { return [] }
        return try decoded(text)
    }

    package func add(_ news: [Revocation]) throws(InputError) {
        let all = Array((news + (try revocations())).distinct(by: \.certificate).prefix(Limits.revocations))
        try setMark(StateFile.revocationsMark, to: encodedJSON(all))
    }

    private static let revocationsMark: String = "revocations"

    /// Whether the hook, the gate or a probe of `endpoint` has seen this key.
    package func knows(_ key: Pin, at endpoint: HostPort) throws(InputError) -> Bool {
        if try !database.run("SELECT 1 FROM judged_keys WHERE pin = ?", key).isEmpty { return true }
        return try memory(of: endpoint).keys.contains(key.base64)
    }
}
