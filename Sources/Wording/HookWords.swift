import Checks
import FoundationEssentials
import Model
import Support

extension Finding {
    func words(for fact: HookFact) -> Words {
        let notServed = "The renewed certificate for \(label) is not being served."
        switch fact {
        case .held(let left, let reason, let fix):
            var end = ""
            if let deadline, let left {
                end =
                    ", and the certificate in use "
                    + (left > 0 ? "expires on \(deadline.day), in \(left.spanInWords)" : "expired on \(deadline.day)")
            }
            let reasons = reason?.texts ?? []
            return Words(
                "A renewal for \(label) was held back\(end).",
                detail: reasons.isEmpty ? nil : reasons.joined(separator: " "), fix: fix.text)
        case .wentAhead(let end, let hasExpired):
            return Words(
                "A refused renewal for \(label) has gone ahead, since the certificate in use \(hasExpired ? "expired" : "expires") on \(end.day).",
                detail: "Its users would be locked out by that too, and so would all others.",
                fix: "Get a certificate that the releases accept, or ship pins for this one.")
        case .notStopped(let client, let canBeChanged, let fix):
            let cause = canBeChanged ? "no earlier pair would pass" : "the hook cannot change its files"
            return Words(
                "The hook cannot stop this renewal: \(client) has already switched to the new certificate, and \(cause).",
                detail: "The server takes it at its next reload.",
                fix: sentences(
                    fix.text, canBeChanged ? nil : "Then give the hook --install-to DIR, and point the server there."))
        case .servedAnyway(let bypass):
            let fix =
                switch bypass {
                case .pointServer(let folder): "Point the server at \(folder)/fullchain.pem and \(folder)/privkey.pem."
                case .rollback(let command): "Run `\(command)`. A server that reloads by itself needs `install_to`."
                }
            return Words(
                "\(label) serves a certificate that the hook did not let through, so the hook protects nobody.",
                fix: fix)
        case .gotPast(let client, let users, let fix):
            return Words(
                "A certificate that \(users) would refuse has got past the guard, into \(client)'s files.",
                fix: "Do not reload the server. " + fix.text)
        case .reloadFailed(let failure, let command):
            return Words(
                notServed, detail: failure,
                fix:
                    "Mend the server or the command. Then run the hook again\(command.map { ", with `\($0)`, or wait for the timer to" } ?? "")."
            )
        case .waitRanOut:
            return Words(
                notServed, detail: "The wait for it ran out.",
                fix: "Check that the server reads the installed files, and that every node was reloaded.")
        case .neverInstalled(let folder, let command):
            return Words(
                notServed, detail: "It was never installed to \(folder).", fix: "Run `\(command)`, and read its output."
            )
        case .notReloaded(let reload):
            let fix =
                switch reload {
                case .safe: "Reload the server."
                case .refused(let fix): "Do not reload the server: that would lock users out. " + fix.text
                case .unknown:
                    "Do not reload the server yet: nothing tells whether all users accept the certificate on disk."
                }
            return Words(notServed, detail: "The server still has an earlier one.", fix: fix)
        case .weakness(let found, let remedy):
            let fix =
                switch remedy {
                case .guardAgain(let command): "Run `\(command)`."
                case .rename: "Give it a name that sorts after the guard's script."
                case .given(let fix): fix
                }
            return Words(found, fix: fix)
        case .programMissing(let lineage, let command):
            return Words("The guard of \(lineage) runs \(file), which is not there.", fix: "Run `\(command)`.")
        case .notRun(let lineage, let folder, let turnedOff, let command):
            let effect = folder.map { "no renewal will reach \($0)" } ?? "nothing would stop a bad renewal"
            return Words(
                "\(lineage.client) does not run the hook for \(lineage.name), so \(effect).",
                fix: turnedOff.map { "Take no-directory-hooks out of \($0)." } ?? "Run `\(command)`.")
        }
    }
}

extension HookFact.Reason {
    fileprivate var texts: [String] {
        switch self {
        case .decision(let decision): decision.reasons
        case .denial(let object, let user, let faults):
            ["The admission webhook denied \(object), written by \(user)."] + Decision.hold(faults).reasons
        case .noted(let reasons, let missing):
            reasons + (missing.isEmpty ? [] : ["The certificate in use lacks \(listed(missing))."])
        }
    }
}

extension HoldFix {
    fileprivate var text: String {
        switch self {
        case .closeGap:
            return
                "Close the gap that is reported, and run the hook again. If you know that all users accept the new key, pass --force."
        case .mend(let fault): return fault.fix
        case .restorePinnedKey:
            return "Put the pinned key back in the ACME client's files, then renew with key reuse turned on."
        case .renewal(let fix): return fix.text
        case .given(let fix): return fix
        case .atSource(let hold, _, let missing, _, let rollback, _) where !missing.isEmpty:
            return sentences(
                hold.command.map { "Order \(listed(missing)) for the key in use: `\($0)`." }
                    ?? "Force a renewal that has \(listed(missing)) too, with key reuse on.",
                "To do without, run `\(rollback)`.")
        case .atSource(let hold, let lineage, _, let isDue, let rollback, let force):
            let when = hold.nextOrder.map { isDue ? " at its next run" : " from about \($0.day)" } ?? ""
            let outlook =
                hold.fixesItself
                ? "\(lineage.client) has the earlier pair of \(lineage.name) back, and will renew it with its key\(when). That ends this hold, and so does `\(rollback)`."
                : sentences(
                    hold.obstacle
                        ?? "Make \(lineage.client) order a certificate that the releases accept, or ship pins for this one.",
                    "It has the earlier pair of \(lineage.name) back, and tries again\(when).")
            return sentences(
                outlook, hold.command.map { "To change its names as you meant to, run `\($0)`." },
                hold.goesAhead.map {
                    "If the hold lasts until \($0.day), the renewal goes ahead, since that pair is running out."
                },
                "If the refused one was meant, run `\(force)`; once the releases accept it, that needs no --force.")
        }
    }
}
