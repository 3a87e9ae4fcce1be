import Checks
import Model
import Support

extension Finding {
    func words(for cause: Gap.Cause, bearingOn hosts: [String]) -> Words {
        var words = words(for: cause)
        if !hosts.isEmpty { words.detail = sentences(words.detail, "It bears on \(listed(hosts)).") }
        return words
    }

    private func words(for cause: Gap.Cause) -> Words {
        let mendChannel = "Mend the channel, and try it with `pinwatch alerts test`."
        return switch cause {
        case .unreadable(.stateFile, let error):
            Words(
                "pinwatch cannot use its state file.",
                detail: "\(error). Alerts still go out, but a change may be noticed late.",
                fix: error.kind == .damaged
                    ? "Restore it, or move it away." : "Stop what locks it, or correct its permissions or the disk.")
        case .unreadable(let input, let error):
            Words(
                "\(error).", detail: Finding.effect(ofLacking: input),
                fix: error.place == .cluster
                    ? "Mend the way to the API server, the token, or its account's rights."
                    : "Correct the file, its path or its permissions.")
        case .lineageSkipped(let error):
            Words(
                "\(error).", detail: "If it belongs to a watched host, the next renewal of that was not judged.",
                fix: "Run pinwatch as root, or correct the file.")
        case .stateLost:
            Words(
                "The state file was deleted or replaced.",
                detail: "It has been made again, with its open problems. Some history may be lost.",
                fix: "Find out what removed it.")
        case .nothingInstalled(let folder):
            Words(
                "The hook's folder \(folder) holds no certificate yet.",
                fix: "Fill it once with `pinwatch hook --chain FILE --key FILE`.")
        case .notInstalled(let error):
            Words(
                "The hook could not deal with a renewed certificate, and the ACME client will not try again.",
                detail: "\(error).",
                fix:
                    "Mend the cause, and run `pinwatch hook \(hostLabel ?? "HOST")` before the certificate in use runs out."
            )
        case .alertNotSent(let error):
            Words("An alert or a heartbeat was not delivered.", detail: "\(error).", fix: mendChannel)
        case .channelFails(let name, let how): Words("The channel \(name) \(how).", fix: mendChannel)
        case .filesSkipped(let paths):
            Words(
                "\(listed(paths)) could not be read, so it was not compared with its certificate.",
                fix: "Run pinwatch as root.")
        case .centreUnavailable(let centre, let cause, let copyFrom):
            Words(
                "The releases could not be fetched from \(centre), so newer ones are not judged.",
                detail: "The copy of \(copyFrom) stands in. The cause: \(cause).",
                fix: "Mend the centre, or the way to it, or the token.")
        case .notWritten(let error, let purpose):
            Words(
                "pinwatch could not write \(purpose).", detail: "\(error).",
                fix: "Let pinwatch write to that folder. Under systemd, name it in ReadWritePaths=.")
        case .nothingScheduled: Words("A stateless daemon probes nothing on a schedule.", fix: "Ask /probe.")
        case .feedUnavailable(let feed, let cause):
            Words(
                "\(feed) could not tell what was issued\(host.map { " for " + $0 } ?? "").",
                detail: "The cause: \(cause).",
                fix: "Nothing is lost: the next poll goes on from the same place.")
        case .behind(let overdue, let total):
            Words(
                "pinwatch has fallen behind, so its verdicts are stale.",
                detail: "\(overdue) of \(total) endpoints are overdue.",
                fix: "Lengthen `interval`, or give the daemon more processor time or open files.")
        case .reloadRefused(let cause):
            Words(
                "The daemon refused a reload, and still judges by what it read before.", detail: "\(cause).",
                fix: "Correct that, and send the daemon SIGHUP.")
        case .listenerCertificate(_, let cause):
            Words(
                "One of pinwatch's own listeners has no new certificate that it can use.", detail: "\(cause).",
                fix: "Put a valid certificate and its key in place. The daemon takes them up by itself.")
        // The other gaps are reported by the check that they leave open, with a fact of its own.
        default: Words(code.title, fix: "Run `pinwatch check --verbose` for the cause.")
        }
    }

    private static func effect(ofLacking input: Gap.Input) -> String? {
        switch input {
        case .renewal: "Nothing tells which key the next renewal brings."
        case .config: "pinwatch goes by the last config that loaded, and knows of no later edit."
        case .roots: "Without its roots, no chain can be validated."
        case .spareKey: "Nothing tells whether the releases pin that key."
        case .earlierKeys: "Nothing tells which keys the host has had, and a package may pin one."
        case .installFolder: "Nothing tells which pair the server reads, or whether it could restart."
        default: nil
        }
    }
}
