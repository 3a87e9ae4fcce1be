import Checks
import Model
import Support

extension AlertFilter {
    /// A finding about a whole host names no app and hits them all. One about the monitor hits everyone, and so does a
    /// gap that names no host.
    package func takes(_ finding: Finding) -> Bool {
        guard finding.severity >= minSeverity, finding.waiver == nil else { return false }
        let host = finding.host ?? finding.gap?.endpoint?.host.name
        let isGeneral =
            [.massFailure, .monitorBehind, .reloadRefused, .stateUnusable, .alertNotSent].contains(finding.code)
            || (host == nil && finding.code.descriptor.state == .blind)
        // A mass failure stands for findings that may be outages, and goes wherever they would have gone.
        let isMassFailure = finding.code == .massFailure
        let states = [finding.state] + (isMassFailure ? [.outage] : [])
        let codes =
            [finding.code]
            + (isMassFailure ? FindingCode.allCases.filter { $0.descriptor.needs.contains(.network) } : [])
        return match.allSatisfy { key, wanted in
            switch key {
            case "owner": isGeneral || finding.owner.map(wanted.contains) == true
            case "host": isGeneral || host.map(wanted.contains) == true
            case "app": finding.release.map { wanted.contains($0.app) } ?? true
            case "state": states.contains { wanted.contains($0.rawValue) }
            default: codes.contains { wanted.contains($0.rawValue) }
            }
        }
    }
}
