import AppPins
import PinCore

/// Reads each of `paths`. A file that cannot be read is an error in the report, and the others are still shown.
package func inspect(_ paths: [String], isDebuggable: Bool, options: Options) -> (sources: [PinSource], report: Report)
{
    var sources: [PinSource] = []
    var errors: [InputError] = []
    for path in paths.distinct {
        do { sources += try SourceReader.read(path, isDebuggable: isDebuggable) } catch { errors.append(error) }
    }
    let findings = sources.flatMap(\.problems).map { Finding($0, audience: nil) }
    let fleet = Fleet(releases: [], roots: .system)
    return (sources, Report(time: options.time, fleet: fleet, findings: findings, errors: errors))
}
