import Arguments
import Output
import Support
import System

/// A command: its declaration, and what it does. It returns the exit code.
protocol Command: SendableMetatype {
    static var spec: CommandSpec { get }
    static func run(_ invocation: Invocation, console: Console) async throws -> Int32
}

/// For the results that are no evaluation. An evaluation has its own code.
enum ExitCode {
    static let warning: Int32 = 1
    static let critical: Int32 = 2
    /// The job could not be done.
    static let failed: Int32 = 3
}

@main
enum Pinwatch {
    static let version: String = "0.3.0"

    private static let groups: [(title: String, commands: [any Command.Type])] = [
        (
            "Every day",
            [InitCommand.self, CheckCommand.self, GateCommand.self, GuardCommand.self, RollbackCommand.self]
        ),
        ("Apps and their pins", [InspectCommand.self, LintCommand.self, PinCommand.self, DevicesCommand.self]),
        (
            "Renewals and keys",
            [
                RenewalCommand.self, HookCommand.self, ForecastCommand.self, RotateCommand.self,
                RotateStartCommand.self, RotateSwitchCommand.self, DrillCommand.self,
            ]
        ),
        (
            "Watching and alerts",
            [
                DaemonCommand.self, AlertsTestCommand.self, AckCommand.self, SilenceCommand.self, FleetCommand.self,
                CTCommand.self,
            ]
        ),
        ("Records", [HistoryCommand.self, ReportCommand.self, AuditCommand.self]),
        ("Remote pin sets", [PinSetKeygenCommand.self, PinSetSignCommand.self, PinSetVerifyCommand.self]),
        ("Other", [DemoCommand.self, GenerateCommand.self]),
    ]

    static let commands: [any Command.Type] = groups.flatMap(\.commands)

    static let table: CommandTable = CommandTable(
        program: "pinwatch",
        summary: "pinwatch tells which releases of your apps a TLS certificate chain locks out, when, and what to do.",
        footer: """
            Exit codes: 0 fine, 1 warning or unknown, 2 critical, 3 could not do the job. \
            Start with `pinwatch demo`; `pinwatch COMMAND --help` has flags and examples.
            """, groups: groups.map { ($0.title, $0.commands.map { $0.spec }) })

    static func main() async {
        ThisProcess.reserveStandardStreams()
        ThisProcess.reserveHeap()
        ThisProcess.ignoreBrokenPipes()
        let console = Console(environment: ThisProcess.environment)
        do {
            // dehydrated takes one path as its hook, with no arguments, so a link of this name stands for the command.
            let implied = ThisProcess.arguments.first?.fileName == "pinwatch-hook" ? ["hook"] : []
            ThisProcess.exit(try await run(implied + ThisProcess.arguments.dropFirst(), console: console))
        } catch {
            console.complain("\(error)")
            let words = ThisProcess.arguments.flatMap { word in
                word.removingPrefix("--format=").map { ["--format", $0] } ?? [word]
            }
            for format in OutputFormat.all where words.contains(["--format", format.name]) {
                if let text = format.failure?("\(error)") {
                    do { try console.print(text) } catch { console.complain("\(error)") }
                }
            }
            ThisProcess.exit(ExitCode.failed)
        }
    }

    private static func run(_ arguments: [String], console: Console) async throws -> Int32 {
        switch try table.parse(arguments) {
        case .version: try console.print("pinwatch \(version)\n")
        case .help(let text): try console.print(text)
        case .run(let invocation):
            for command in commands where command.spec.name == invocation.command.name {
                return try await command.run(invocation, console: console)
            }
        }
        return 0
    }
}
