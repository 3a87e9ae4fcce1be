import Checks
import FoundationEssentials
import Model
import Support

extension Finding {
    func words(for fact: ReleaseFact) -> Words {
        switch fact {
        case .codeNotRead(let code, let hadKeys):
            let how =
                if code.isEncrypted {
                    "is encrypted, so it could be neither read nor searched"
                } else if let saved = code.saved {
                    "was not read. When it was saved, it was searched for \(saved.keys.isEmpty ? "hashes in base64 and certificate files only" : "the keys \(listed(saved.keys.map(\.base64)))")"
                } else if hadKeys { "was searched for the keys at hand, and not read" } else {
                    "was not searched, since no chain was given"
                }
            return Words(
                "The package's compiled code \(how).",
                fix: code.isEncrypted
                    ? "Give the build from before the store encrypted it, or its source tree."
                    : "Nothing, unless the app pins in code. Then add its source tree to the release's `pins`.")
        case .notSearched(let entry, let failure, let nearby):
            return Words("\(entry) could not be searched for keys: it \(failure).", fix: nearby.fix)
        case .holdsKeys(let hits, let leaves, let nearby):
            let keys = listed(hits.map { "\($0.label.quoted) (\($0.hashes.first?.base64 ?? ""))" }, limit: 3)
            let presence = leaves.map { pin, isServed in
                let whose = isServed ? "served" : "candidate's"
                return nearby.literals.contains(pin)
                    ? "The \(whose) key is there too." : "The \(whose) key \(pin) is not there."
            }
            return Words(
                "\(nearby.path) holds a key of \(label), so the app may pin it in compiled code.",
                detail: (["It holds the key of \(keys)."] + presence.distinct).joined(separator: " "), fix: nearby.fix)
        case .debuggable:
            return Words("\(file) is debuggable, so its debug-overrides apply.", fix: "Ship a release build.")
        case .savedLongAgo(let day):
            return Words(
                "\(file) was saved on \(day), and may lack newer releases and shares.",
                fix: "Save it again with `pinwatch inspect --save`.")
        case .shares(let columns, let day):
            let read =
                "The shares in \(file) were read from \(listed(columns.map(\.quoted)))\(day.map { ", for \($0)" } ?? "")."
            return code == .sharesStale
                ? Words("The shares in \(file) are over 30 days old.", detail: read, fix: "Export them again.")
                : Words(read, fix: "Nothing. To read other columns, name them in the config.")
        case .keyDropped(let lost, let old):
            return Words(
                "\(old.name) holds the key of \(lost.label.quoted) in \(lost.entry), and \(build) holds it nowhere.",
                detail:
                    "Either its code no longer pins \(hostName), or it pins another key and refuses what is served.",
                fix: "Put that pin back before this build ships. If that is meant, waive this finding.")
        case .pinsDropped(let pins):
            return Words(
                "\(build) drops \(listed(pins.map(\.base64))) for \(hostName), and nothing shows that it still takes what is served.",
                fix: "Give the served chain with --chain, or put that pin back.")
        case .spareKeyNotPinned(let spare, let isNext):
            return Words(
                "\(build) does not pin the \(isNext ? "planned" : "backup") key in \(spare.path).",
                detail: isNext ? "It does not pin the planned key in \(spare.path)." : nil,
                fix: "Add \(spare.key.pin) before this build ships.")
        case .unpinned(let pattern, let lost, let old):
            let what = lost?.name ?? (pattern.reach == .everyHost ? "every host" : "the hosts under \(pattern.name)")
            return Words(
                "\(build) no longer pins \(what), which \(old.name) did.",
                fix: "Put its pins back before this build ships. If that is meant, waive this finding.")
        case .remoteSet(let host, let state): return Finding.words(for: state, at: host)
        }
    }

    private static func words(for state: ReleaseFact.RemoteSet, at host: Host) -> Words {
        func set(_ what: String, fix: String) -> Words { Words("The remote pin set at \(host) \(what).", fix: fix) }
        return switch state {
        case .notFetched:
            Words(
                "Devices that took the remote pin set at \(host) were not judged, since this command is offline.",
                fix: "Give `gate` --fetch, or give the state file of a `check` that has fetched the set.")
        case .stored(let version):
            set(
                "was taken from the state file, in version \(version)",
                fix: "If a later one has been published, run `pinwatch check` first.")
        case .refused(let cause):
            set(
                "is refused by devices, which keep what they have: \(cause)",
                fix: "Sign it again with `pinwatch pinset sign`.")
        case .wentBack(let highest, let version):
            set(
                "went back from version \(highest) to \(version), which devices that have the newer one ignore",
                fix: "Publish a version above \(highest).")
        case .ends(let end, let hasEnded):
            set(
                hasEnded ? "ran out at \(end.iso), so no device takes it any more" : "runs out at \(end.iso)",
                fix: "Sign a new version.")
        case .killSwitch:
            set(
                "is the kill switch, so devices that took it do not pin",
                fix: "Sign a set with pins once the emergency is over.")
        case .onPinnedDomain:
            set(
                "is on a pinned domain, so a lockout cuts it off too", fix: "Serve it from a domain that is not pinned."
            )
        case .pinsOwnDomain:
            set("pins its own domain, so a lockout cuts it off too", fix: "Leave that domain out of the set.")
        }
    }
}
