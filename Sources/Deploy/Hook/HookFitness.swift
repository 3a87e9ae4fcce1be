import Alerting
import Checks
import Config
import FoundationEssentials
import Loading
import Model
import Monitor
import Servers
import Support
import System

/// What a rehearsed hook finds that it could not do, with the user and the variables that it has.
struct HookFitness: Codable {
    /// With these, a good renewal would not reach the server.
    private(set) var faults: [String] = []
    /// The config, apps and roots that it cannot read.
    let unreadable: [String]
    /// A channel or the metrics file would get the hold.
    let isHeard: Bool
    let channelErrors: [String]

    /// It runs the endpoints' `then`, which only reloads the files that are in service.
    init(after evaluation: Evaluation, at endpoints: [Endpoint], loaded: LoadedConfig) async {
        let notifier = Notifier(loaded)
        let holds = evaluation.findings.filter { $0.code == .renewalBlocked }
        unreadable = evaluation.errors.map(\.description)
        channelErrors = notifier.errors.map(\.description)
        isHeard =
            loaded.config.metricsFile != nil
            || notifier.senders.contains { holds.contains(where: $0.queue.filter.takes) }
        for target in endpoints.flatMap(\.installTargets) where !Files.canWrite(target.folder.joining("pairs")) {
            faults.append("\(target.path) cannot be written")
        }
        for command in endpoints.compactMap(\.then).distinct {
            let failure = await loaded.run(
                shell: command, timeout: HookBudget(environment: loaded.options.environment).reload)
            if let failure { faults.append("the command given as `then` \(failure)") }
        }
    }

    /// Nil if the hook has left nothing there.
    init?(at path: String) {
        guard let bytes = Files.readIfPossible(path)?.bytes,
            let answer = try? JSONDecoder().decode(HookFitness.self, from: Data(bytes))
        else { return nil }
        self = answer
    }

    func write(to path: String) throws { try Files.write(Array(try JSONEncoder().encode(self)), to: path) }
}
