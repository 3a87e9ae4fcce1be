import Checks
import FoundationEssentials
import Model
import Support

extension Finding {
    func words(for fact: OutsideFact) -> Words {
        switch fact {
        case .failureReports(let counts, let window):
            let isOwn = code == .reportSurge
            let senders = listed(counts.map { "\($0.count) \(isOwn ? "from" : "about") \($0.label.quoted)" })
            return Words(
                "Devices report that they refuse \(isOwn ? "your own" : "a foreign") chain for \(hostName).",
                detail: "In \(window.spanInWords): \(senders). Anyone can send reports.",
                fix: isOwn
                    ? "Compare with `pinwatch check`. If the key or CA has just changed, put the old one back."
                    : "Find out whose CA that is: a proxy's, an attacker's, or that of a node which pinwatch does not probe."
            )
        case .logged(let issuance, let isPinnedKey, let refusing, let accepting, let open):
            let key =
                isPinnedKey ? "a pinned key" : "an unknown key that your CA pin \(open == nil ? "would" : "may") accept"
            return Words(
                "A certificate for \(hostName) was issued\(refusing.map { ", is not yet served, and would lock out \($0)" } ?? " for \(key)").",
                detail: sentences(
                    "Its key is \(issuance.key), and its issuer \(issuance.issuerName.quoted).",
                    refusing.map { "Refused by \($0)." }, accepting.map { "Accepted by \($0)." },
                    open.map { "Not known for \($0)." }),
                fix: "Find out who ordered it; if it was not you, ask the CA to revoke it. Then `pinwatch ack \(id)`.")
        case .regionsDisagree(let sides):
            return Words(
                "\(label) serves different keys in different places.",
                detail: sides.map { "From \(listed($0.probers)): \(listed($0.keys))." }.joined(separator: " "),
                fix:
                    "Deploy one key everywhere. If several are meant, pin them all and waive this. List a prober that is gone under `fleet.retired`."
            )
        case .machineSilent(let machine, let source, let isClockWrong):
            let how =
                if let failure = machine.failure {
                    "Its file cannot be read: \(failure)."
                } else if machine.missingSince != nil {
                    sentences(
                        "Its metrics are gone from \(source).",
                        machine.wasSeen ? "It was last heard at \(machine.lastSeen.iso)." : nil)
                } else {
                    "Its last run was at \(machine.lastSeen.iso)\(isClockWrong ? ", so one of the clocks is wrong" : "")."
                }
            let hosts = machine.renewals.map(\.endpoint.label).distinct
            return Words(
                "\(machine.title) is silent, so a held renewal there would go unseen.",
                detail: sentences(how, hosts.isEmpty ? nil : "It renews \(listed(hosts))."),
                fix:
                    "See that its timer and its node_exporter run. If it is gone for good, list \(machine.name) under `fleet.retired`."
            )
        case .machinesUnread(let source, let failure):
            return Words(
                "Nothing tells what is happening on the other machines.",
                detail: failure.map { "\(source) could not be read: \($0)." } ?? "No machine reports to \(source).",
                fix: failure == nil
                    ? "Set `metrics_file` on each server, and see that it is collected."
                    : "Mend the way to it, or correct `fleet` in the config.")
        case .machinesForgotten(let cause):
            return Words(
                "Nothing tells whether a machine has stopped reporting.", detail: "\(cause).",
                fix: "Mend the state file, which has the machines that were heard before.")
        case .addressesLeftDNS(let open, let id):
            return Words(
                "DNS no longer gives \(listed(addresses)), so the \(open.rawValue) that was seen there stays open.",
                fix:
                    "It ends when that node is mended, or has been out of DNS for an hour and no longer answers. If it has left for good, run `pinwatch ack \(id)`."
            )
        }
    }
}

extension MachineReport.Problem {
    private static let longestText: Int = 1000

    package init(_ finding: Finding, source: Source) {
        let release = finding.release
        // Anybody may read the report, and this detail can quote what a command printed.
        let detail = finding.code == .notDeployed ? nil : finding.detail
        let labels: [String: String?] = [
            "id": finding.id, "source": source.rawValue, "code": finding.code.rawValue,
            "severity": finding.severity.rawValue,
            "host": finding.host, "port": finding.port.map(String.init),
            "addresses": finding.addresses.joined(separator: " "),
            "app": release?.app, "release": release?.version, "share": release?.share.map(plainNumber),
            "status": release?.status.rawValue,
            "summary": finding.headline, "detail": detail, "fix": finding.fix, "command": finding.command,
            "waived": finding.waiver?.reason, "owner": finding.owner, "runbook": finding.runbook,
        ]
        self.init(
            labels: labels.compactMapValues { $0.map { String($0.prefix(Self.longestText)) } },
            deadline: finding.deadline)
    }
}
