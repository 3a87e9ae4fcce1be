import Checks
import Documents
import FoundationEssentials
import Support
import System

extension MachineReading {
    private static let ending: String = ".prom"

    /// Reads `NAME.prom` and `NAME/FILE.prom`. A file with none of pinwatch's metrics is some other program's.
    init(folder: String) throws(InputError) {
        try Files.requireListable(folder)
        guard Files.isFolder(folder) else { throw InputError(file: folder, "is not a folder") }
        for name in try Files.names(in: folder) where !name.hasPrefix(".") {
            let path = folder.joining(name)
            if Files.isFolder(path) {
                do throws(InputError) {
                    for file in try Files.names(in: path).filter(MachineReading.isMetricsFile) {
                        add(MachineReport.name(name, file: file), from: path.joining(file))
                    }
                } catch {
                    add(unreadable: name, error)
                }
            } else if MachineReading.isMetricsFile(name) {
                add(String(name.dropLast(MachineReading.ending.count)), from: path)
            }
        }
    }

    private static func isMetricsFile(_ name: String) -> Bool {
        name.lowercased().hasSuffix(ending) && !name.hasPrefix(".")
    }

    private mutating func add(_ name: String, from path: String) {
        do throws(InputError) {
            let file = try Files.read(path)
            // A file that was cut in its first line may have been pinwatch's, so it is not passed over.
            guard file.mentions("pinwatch_") || !file.bytes.contains(UInt8(ascii: "\n")) else { return }
            let families = try Exposition.families(in: file)
            served += families.samples(MachineReport.servedMetric).map { (name, name, $0) }
            guard var report = MachineReport(name: name, families: families), file.decoded.last?.isNewline == true
            else {
                throw InputError(
                    file: path, "does not end with the time of its run: it is cut short, or no `metrics_file`")
            }
            // A file cannot have been written before its run, unless the machine's clock is ahead.
            report.lastSeen = min(report.lastSeen, Files.modified(path) ?? report.lastSeen)
            reports.append(report)
        } catch {
            add(unreadable: name, error)
        }
    }

    private mutating func add(unreadable name: String, _ error: InputError) {
        var report = MachineReport(name: name, hostname: "", lastSeen: Date(timeIntervalSince1970: 0), interval: nil)
        report.missingSince = report.lastSeen
        report.failure = error.description
        reports.append(report)
    }
}
