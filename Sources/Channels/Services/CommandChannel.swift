import Alerting
import Checks
import Config
import Model
import Output
import Support
import System

/// A program. The alert reaches it on stdin and in variables, never in its command line.
struct CommandChannel: Channel {
    static let form: ServiceForm = ServiceForm(type: "command", required: ["command"], command: "command")

    private static let mostTextBytes: Int = 60_000
    private static let mostUnfoldedBytes: Int = 4 << 20
    private static let timeout: Double = 30

    private let settings: ChannelSettings

    init(_ settings: ChannelSettings) { self.settings = settings }

    func send(_ message: Message) throws(Undelivered) {
        let variables = [
            "PINWATCH_TYPE": message.alert.kind.rawValue,
            "PINWATCH_SEVERITY": message.alert.severity.rawValue, "PINWATCH_STATE": message.alert.state.rawValue,
            "PINWATCH_ENDING": message.alert.ending?.rawValue ?? "",
            "PINWATCH_SUMMARY": message.title, "PINWATCH_TEXT": message.text(limit: CommandChannel.mostTextBytes),
        ]
        var perRelease = message
        if message.alert.findings.contains(where: { $0.releaseCount > 1 }) {
            perRelease.alert =
                message.alert.parts(ofBytes: CommandChannel.mostUnfoldedBytes, atMost: 1, at: message.time)[0]
        }
        let environment = settings.environment.merging(variables) { $1 }
        guard
            let failure = Child.run(
                settings.values["command"] ?? [], environment: environment, masking: Secrets(),
                input: perRelease.json.compact + "\n",
                timeout: CommandChannel.timeout)
        else { return }
        // What it printed may hold its own secrets.
        throw Undelivered(cause: "the command " + failure.prefix { $0 != ":" })
    }
}
