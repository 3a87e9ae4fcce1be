import Documents
import Model
import Servers
import Support
import System

/// What bears on a renewal beyond the client's own folder: scheduled commands and home folders.
final class Machine {
    private static let programs: [String] = acmeClients.compactMap { $0.scheduledProgram }

    let environment: [String: String]
    let errors: Locked<[InputError]> = Locked([])
    /// What could not be read, and most likely holds no lineage.
    let skipped: Locked<[InputError]> = Locked([])
    /// The Kubernetes objects of the files that one search has read. They refer to each other across files.
    let manifests: Locked<[Node]> = Locked([])
    let given: [String]
    private var runsByProgram: [String: [ScheduledRun]] = [:]
    private var skippedVariables: [String] = []

    init(environment: [String: String], schedules: [String]) {
        self.environment = environment
        given = schedules.filter { $0 != "-" && !Files.isFolder($0) }
    }

    func path(_ absolute: String) -> String { ServerMachine(environment: environment).path(absolute) }
    func reach(_ written: String) -> String { ServerMachine(environment: environment).reach(written) }

    var hasSystemd: Bool { ServerMachine(environment: environment).hasSystemd }

    var homes: [String] { [environment["HOME"], path("/root")].compactMap(\.self).distinct }

    /// Keeps one bad file from hiding the others.
    func attempt<Value>(_ body: () throws -> Value?) -> Value? {
        do { return try body() } catch {
            errors.withLock { $0.append(error as? InputError ?? InputError(file: "renewal files", "\(error)")) }
            return nil
        }
    }

    func names(in folder: String) -> [String] { attempt { try Files.names(in: folder) } ?? [] }

    /// The scheduled commands that run `program`.
    func runs(of program: String) -> [ScheduledRun] {
        if let known = runsByProgram[program] { return known }
        let runs = scheduled.commands.compactMap { ScheduledRun($0, of: program, in: scheduled, on: self) }
        runsByProgram[program] = runs
        return runs
    }

    /// Whether the file holds a scheduled command of an ACME client.
    func schedules(_ path: String) -> Bool {
        Machine.programs.contains { runs(of: $0).contains { $0.place.file == path } }
    }

    /// A file of settings for a scheduled command. One that is there and cannot be used counts as skipped.
    func readIfAllowed<Value>(_ path: String, as parse: (InputFile) throws -> Value) -> Value? {
        do { return try Files.readIfPresent(path).map(parse) } catch {
            skippedVariables.append(path)
            return nil
        }
    }

    func readIfAllowed(_ path: String) -> InputFile? { readIfAllowed(path) { $0 } }

    var skippedSchedules: [String] { scheduled.skipped + skippedVariables.distinct }

    private lazy var scheduled: CommandFiles = {
        let places = [
            "/etc/crontab", "/etc/cron.d", "/etc/cron.daily", "/etc/cron.weekly", "/etc/cron.hourly",
            "/etc/cron.monthly", "/var/spool/cron",
            "/etc/systemd/system", "/lib/systemd/system/certbot.service",
        ]
        return CommandFiles(
            under: places.map(path) + given, mentioning: Machine.programs + ["letsencrypt"], root: path(""))
    }()
}
