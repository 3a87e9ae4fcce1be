/// A protocol that starts in plain text, and then turns TLS on.
package enum StartTLS: String, CaseIterable, Sendable {
    case smtp, imap, xmpp, postgres

    /// The one that is commonly spoken there. Mail is submitted at port 587.
    package init?(port: Int) {
        guard let usual = port == 587 ? .smtp : StartTLS.allCases.first(where: { $0.usualPort == port }) else {
            return nil
        }
        self = usual
    }

    package var usualPort: Int {
        switch self {
        case .smtp: 25
        case .imap: 143
        case .xmpp: 5222
        case .postgres: 5432
        }
    }

    package var title: String { self == .postgres ? "PostgreSQL" : rawValue.uppercased() }
}
