import Arguments
import Loading
import Model
import Output
import Review
import Support
import Surveying
import Verdicts

enum DevicesCommand: Command {
    private static let chain: Flag = Flag(
        "chain", "FILE", help: "Show where this chain ends on each device; - is stdin.")

    static let spec: CommandSpec = CommandSpec(
        "devices", summary: "List the known versions of Android and iOS, or try a chain on each.",
        details:
            "It is offline, and reads no config. A chain that some device does not take exits 1, and one that none takes exits 2.",
        flags: [chain, .device, .caFile, .at, .format],
        examples: [
            "The versions, their stores and the sources": "devices",
            "Where a chain ends on each": "devices --chain fullchain.pem",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let options = try invocation.options(console)
        guard let path = invocation[chain] else {
            let devices = options.devices.isEmpty ? Platform.allCases.flatMap(DeviceStore.known) : options.devices
            try console.print(invocation.wantsJSON ? devices.tableJSON.pretty : devices.tableText(console.style))
            return 0
        }
        let (survey, advice) = try SurveyDevices.run(try ChainFile(path: path, options: options), options: options)
        try console.print(
            invocation.wantsJSON ? survey.json(advice: advice).pretty : survey.text(advice: advice, console.style))
        guard !survey.failing.isEmpty else { return 0 }
        return survey.rows.allSatisfy { $0.result.outcome == .refused } ? ExitCode.critical : ExitCode.warning
    }
}
