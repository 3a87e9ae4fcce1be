import Alerting
import Config
import Support
import Transfer

/// One e-mail for each alert and recipient.
struct Email: Channel {
    static let form: ServiceForm = ServiceForm(
        type: "email", secrets: ["url", "password"], required: ["from", "to"], optional: ["username"], recipients: "to")

    private static let mostTextBytes: Int = 200_000

    private var mail: Mail = Mail()

    init(_ settings: ChannelSettings) throws(Failure) {
        mail.server = try settings.url(schemes: ["smtps", "smtp"])
        mail.caFile = settings.caFile
        mail.from = settings["from"] ?? ""
        mail.to = settings.values["to"] ?? []
        mail.login = settings["username"].map { ($0, settings["password"] ?? "") }
        guard ([mail.from] + mail.to).allSatisfy({ $0.contains("@") && $0.utf8.allSatisfy { $0 > 32 } }) else {
            throw .usage("`from` and `to` must be bare e-mail addresses")
        }
    }

    func send(_ message: Message) throws(Undelivered) {
        var mail = mail
        mail.id = message.alert.id
        mail.subject = "[pinwatch] " + message.title
        mail.body = message.text(limit: Email.mostTextBytes)
        do { try mail.send(at: message.time) } catch {
            throw Undelivered(cause: error.cause, isFinal: error.isFinal, isTooLarge: error.isTooLarge)
        }
    }
}
