import Model
import Support

/// Words for the gaps that are met while files are read and written. Unreadable pins are their release's finding,
/// and what a feed needs is that feed's.
enum InputGapRule: FleetRule {
    static let questions: Questions = .inputs
    private static let fileFix: String = "Correct the file, its path or its permissions."
    private static let clusterFix: String = "Mend the way to the API server, the token, or its account's rights."

    static func findings(in run: Run) -> [Finding] {
        run.collectedGaps.grouped(by: \.cause).compactMap { alike in
            guard var finding = finding(for: alike[0]) else { return nil }
            if finding.host == nil, case let hosts = alike.compactMap(\.endpoint?.label), !hosts.isEmpty {
                finding.detail = [finding.detail, "It bears on \(listed(hosts))."].compactMap(\.self).joined(
                    separator: " ")
            }
            return finding.reporting(alike[0])
        }
    }

    private static func finding(for gap: Gap) -> Finding? {
        func unreadable(_ code: FindingCode, _ error: InputError, _ effect: String) -> Finding {
            Finding(
                code, place: error.place, subject: error.description, "\(error).", detail: effect,
                fix: error.place == .cluster ? clusterFix : fileFix)
        }
        return switch gap.cause {
        case .unreadable(.renewal, let error):
            unreadable(.renewalUnknown, error, "Nothing tells which key the next renewal brings.")
        case .unreadable(.roots, let error):
            unreadable(.fileUnreadable, error, "Without its roots, no chain can be validated.")
        case .unreadable(.spareKey, let error):
            unreadable(.fileUnreadable, error, "Nothing tells whether the releases pin that key.")
        case .unreadable(.installFolder, let error):
            unreadable(
                .fileUnreadable, error, "Nothing tells which pair the server reads, or whether it could restart.")
        case .unreadable(.stateFile, let error):
            Finding(
                .stateUnusable, place: error.place, subject: error.place.file, cause: error.place.file,
                "pinwatch cannot use its state file.",
                detail: "\(error). Alerts still go out, but a change may be noticed late.",
                fix: "Stop what locks it, or correct its permissions or the disk.")
        case .stateLost(let path):
            Finding(
                .stateUnusable, place: Place(path), subject: path, cause: path,
                "The state file was deleted or replaced.",
                detail: "It has been made again, with its open problems. Some history may be lost.",
                fix: "Find out what removed it.")
        case .nothingInstalled(let folder):
            Finding(
                .notInstalled, endpoint: gap.endpoint, place: Place(folder), subject: folder,
                "The hook's folder \(folder) holds no certificate yet.",
                fix: "Fill it once with `pinwatch hook --chain FILE --key FILE`.")
        case .notInstalled(let error):
            Finding(
                .hookFailed, endpoint: gap.endpoint, place: error.place,
                "The hook could not install a renewed certificate, and the ACME client will not try again.",
                detail: "\(error).",
                fix: "Mend the cause, and run the hook again before the certificate in use runs out.")
        case .alertNotSent(let error):
            Finding(
                .alertNotSent, place: error.place, subject: error.cause, "An alert or a heartbeat was not delivered.",
                detail: "\(error).", fix: "Mend the channel, and try it with `pinwatch alerts test`.")
        case .channelFails(let name, let how):
            Finding(
                .alertNotSent, subject: name, cause: name, "The channel \(name) \(how).",
                fix: "Mend the channel, and try it with `pinwatch alerts test`.")
        case .filesSkipped(let paths):
            Finding(
                .filesSkipped, endpoint: gap.endpoint, subject: paths.joined(),
                "\(listed(paths)) could not be read, so it was not compared with its certificate.",
                fix: "Run pinwatch as root.")
        case .centreUnavailable(let centre, let cause, let copyFrom):
            Finding(
                .centreUnavailable, subject: centre, cause: centre,
                "The releases could not be fetched from \(centre), so newer ones are not judged.",
                detail: "The copy of \(copyFrom) stands in. The cause: \(cause).",
                fix: "Mend the centre, or the way to it, or the token.")
        case .notWritten(let error, let purpose):
            Finding(
                .fileNotWritten, place: error.place, subject: error.place.file, "pinwatch could not write \(purpose).",
                detail: "\(error).",
                fix: "Let pinwatch write to that folder. Under systemd, name it in ReadWritePaths=.")
        case .nothingScheduled:
            Finding(.notProbed, "A stateless daemon probes nothing on a schedule.", fix: "Ask /probe.")
        default:
            nil
        }
    }
}
