import Checks
import Model
import Support
import Verdicts

extension Finding {
    private static let assumptionFix: String = "Nothing. To be sure, try it on such a device."

    func words(for fact: RefusalFact) -> Words {
        switch fact {
        case .byPins(let why, let steps): return lockout(why, fix: steps.map(text).joined(separator: " "))
        case .byDevice(let why, let advice): return lockout(why, fix: text(of: advice))
        case .ofRequest(let key, let why):
            return lockout(
                "The request is for the key \(key). \(why)",
                fix: "Do not order this certificate. Make the request with a key that the releases accept.")
        case .ofPlannedKey(let next):
            return lockout(
                "It refuses the planned key in \(next.path).", fix: "Add \(next.key.pin) before this build ships.")
        case .ofReplacedAuthority(let old):
            return lockout(
                "The CA \(old.label.quoted) would no longer have the key \(old.pin).",
                fix: "Renew the CA with the key that it has.")
        case .stored(let words): return lockout(words.detail, fix: words.fix)
        case .invalid(let reason, let why):
            return Words(
                "The chain for \(label) is refused before any pin is looked at.", detail: why, fix: fix(for: reason))
        case .onDevices(let devices, let states, let result, let advice):
            let differ = "Updates of one version differ, and this holds for \(listed(states))."
            return Words(
                "\(label) \(addresses.isEmpty ? "would fail" : "fails") on \(states.isEmpty ? "" : "some devices with ")\(devices.title).",
                detail: sentences(states.isEmpty ? nil : differ, result.detail, result.assumption),
                fix: sentences(
                    text(of: advice),
                    states.isEmpty ? "If the app has no users there, say which it has in `devices`." : nil))
        case .dependsOnPath(let why, let isRootUnknown):
            return Words(
                "Whether \(release?.title ?? "a client") connects to \(label) depends on the path.", detail: why,
                fix: isRootUnknown
                    ? "Serve that root's certificate at the end of the chain, or add it to this machine's store."
                    : "Serve one path only, or pin a key that lies on every path.")
        case .underCrossSigned(let root):
            return Words(
                "\(users) connects to \(label) with these roots, but not on a device that trusts \(root.label.quoted) itself.",
                detail: "That certificate looks like a cross-signed root, and the pins lie above it.",
                fix: "Pin \(root.pin) as well.")
        case .mayBeEnforced:
            return Words(
                "\(label) matches no pin of \(users), and a setting of the build decides whether they are enforced.",
                fix: "Serve a pinned key. If they are not enforced, give pinwatch the built package.")
        case .overTolerate:
            return Words(
                "Nothing tells whether \(users) connects to \(label).",
                detail: "Together with the users who are refused there, that is more than `tolerate`.",
                fix: "Make the release's pins readable.")
        case .assumed(let assumption): return Words(assumption, fix: Finding.assumptionFix)
        case .nearestRoots(let device):
            let nearest = device.nearestKnown
            return Words(
                nearest.level == device.level
                    ? "The roots of \(device.title) are inferred from those of the versions around it."
                    : "Versions \(device.level < nearest.level ? "before" : "after") \(nearest.title) are not in the table of \(DeviceStore.tableDate), and are judged with its roots.",
                fix: Finding.assumptionFix)
        }
    }

    private func lockout(_ detail: String?, fix: String) -> Words {
        Words(
            lockoutHeadline(group?.title ?? users, isPlural: group != nil, hosts: [label], isLive: isLive),
            detail: detail, fix: fix)
    }

    private func fix(for reason: Reason?) -> String {
        switch reason {
        case .expired: "Renew the certificate with the same key, and serve the CA's current chain."
        case .notYetValid: "Serve the previous certificate until then, and check this machine's clock."
        case .wrongHost: "Serve a certificate that names this host."
        case .unsupportedKey: "Use an RSA 2048 or P-256 key that the releases pin."
        default:
            "Serve the leaf with its intermediates (fullchain.pem, not cert.pem), from a CA that these clients trust. For a private CA, pass --ca-file or set `ca_files`."
        }
    }

    private func text(of step: RecoveryStep) -> String {
        func with(_ command: String?) -> String { command.map { ": `\($0)`" } ?? "" }
        return switch step {
        case .doNotShip(let key): "Do not ship this build until its pins match the chain. The key in use is \(key)."
        case .providersConsole(let provider):
            "In the console of \(provider), choose the earlier certificate or its CA, or upload a certificate for a pinned key."
        case .byHand:
            "Point the server at the earlier certificate and its key, and reload it. If that one has expired, have the CA issue a new one for the same key."
        case .onItsServer: "If an ACME client renews it, run `pinwatch rollback \(label)` on its server."
        case .rollback(let command, let path): "Run `\(command)`. It puts back the key in \(path), and needs no CA."
        case .earlierKey(let path, let command):
            "Put back the key in \(path), with a new certificate if its own has expired\(with(command))."
        case .backupKey(let key, let command):
            "Get a certificate for the backup key \(key.isPrivate ? "in" : "whose public half is in") \(key.path)\(with(command))."
        case .pinnedKey(let mayHaveLeaked):
            "Use a key that the release pins\(mayHaveLeaked ? " and that has not leaked" : ""): the previous one, or its backup."
        case .avoid(let nearer, let pinned):
            "These users trust \(nearer), so their path ends below \(pinned). Get a chain that reaches \(pinned) without it."
        case .pinnedAuthorities(let names): "Get a certificate under \(listed(names, limit: 3, joiner: "or"))."
        case .anyPinnedAuthority: "If it pins a CA, get a certificate from that CA."
        case .waitForLapse(let day): "Its pins lapse by themselves on \(day)."
        case .emergencyRelease: "Failing that, ship an emergency release."
        }
    }

    private func text(of advice: DeviceAdvice) -> String {
        switch advice {
        case .crossCertificate(let cross, let others): cross.advice(stillFailing: others)
        case .trustedRoot:
            "Serve a chain to a root that these devices trust; `pinwatch devices --chain FILE` tries one. Or ship the root in the app."
        case .keyOnEveryPath:
            "These devices take another path through the chain. Pin a key that lies on every path; `pinwatch pin \(label)` marks them."
        case .keyType: "Serve a certificate for a type of key that they negotiate, in place of this one or beside it."
        case .serverSettings(let settings): settings.advice
        case .replacement(let fix): fix.advice
        case .staple:
            "Reload the server, and see in its log why it gets no fresh answer from the CA. Or turn stapling off: in nginx, `ssl_stapling off;`."
        case .newCertificate: "Get a new certificate that these devices take, and try it first with `pinwatch gate`."
        }
    }
}
