import CCurl
import FoundationEssentials
import Support

/// One plain-text e-mail, sent over SMTP. It is never sent without TLS.
package struct Mail: Sendable {
    package struct Problem: Error {
        package let cause: String
        /// The server refused it for good.
        package let isFinal: Bool
        package let isTooLarge: Bool
    }

    /// In base64, with the name of the header, these fit the 76 characters that RFC 2047 allows a line.
    private static let subjectBytesPerLine: Int = 39

    package var server: String = ""
    package var login: (user: String, password: String)?
    package var caFile: String?
    package var from: String = ""
    package var to: [String] = []
    package var id: String = ""
    package var subject: String = ""
    package var body: String = ""

    package init() {}

    package func send(at time: Date) throws(Problem) {
        var session: Session?
        do throws(Failure) {
            guard !from.utf8.contains(where: { $0 < 32 }) else { throw .usage("an address holds a line break") }
            let opened = try Session(
                url: server, protocols: CURLPROTO_SMTP | CURLPROTO_SMTPS, caFile: caFile, timeout: 30)
            session = opened
            opened.set(CURLOPT_USE_SSL, pw_curl_require_tls)
            opened.set(CURLOPT_MAIL_FROM, from)
            try opened.set(CURLOPT_MAIL_RCPT, to)
            opened.set(CURLOPT_UPLOAD, 1)
            if let login {
                opened.set(CURLOPT_USERNAME, login.user)
                opened.set(CURLOPT_PASSWORD, login.password)
            }
            try opened.perform(sending: Array(message(at: time).utf8))
        } catch {
            let status = session?.number(CURLINFO_RESPONSE_CODE) ?? 0
            throw Problem(
                cause: error.description + (status >= 400 ? " (\(status))" : ""), isFinal: status >= 550,
                isTooLarge: status == 552)
        }
    }

    /// `05 Jan 2027 09:00:00 +0000`.
    private static func header(for time: Date) -> String {
        let parts = time.iso.split { "-TZ".contains($0) }
        let months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
        return "\(parts[2]) \(months[(Int(parts[1]) ?? 1) - 1]) \(parts[0]) \(parts[3]) +0000"
    }

    /// Subject and body are base64, which settles line breaks, dots, long lines and 8-bit text at once.
    private func message(at time: Date) -> String {
        let words = subject.pieces(ofBytes: Mail.subjectBytesPerLine).map {
            "=?UTF-8?B?\(Data($0.utf8).base64EncodedString())?="
        }
        let encoded = Data(body.lines.joined(separator: "\r\n").utf8).base64EncodedString(
            options: .lineLength76Characters)
        return [
            "Date: \(Mail.header(for: time))", "From: \(from)", "To: \(to.joined(separator: ",\r\n "))",
            "Subject: \(words.joined(separator: "\r\n "))", "Message-ID: <\(id)@pinwatch>", "MIME-Version: 1.0",
            "Content-Type: text/plain; charset=utf-8", "Content-Transfer-Encoding: base64", "", encoded, "",
        ].joined(separator: "\r\n")
    }
}
