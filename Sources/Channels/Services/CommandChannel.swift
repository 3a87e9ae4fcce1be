import Alerting
import Model
import Support
import System

/// A program. The alert reaches it on stdin and in variables, never in its command line.
struct CommandChannel: Channel {
    static let form: ServiceForm = ServiceForm(type: "command", required: ["command"], command: "command")

    private static let mostTextBytes: Int = 60_000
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
        let environment = settings.environment.merging(variables) { $1 }
        guard
            let failure = Child.run(
                settings.values["command"] ?? [], environment: environment, input: message.json.compact + "\n",
                timeout: CommandChannel.timeout)
        else { return }
        // What it printed may hold its own secrets.
        throw Undelivered(cause: "the command " + failure.prefix { $0 != ":" })
    }
}
