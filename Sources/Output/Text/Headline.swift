import Alerting
import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// The line for someone who has just been woken: the state, the host, and what it means for users.
package struct Headline {
    static let mostCharacters: Int = 120
    private static let mostPlaceCharacters: Int = 56
    private static let months: [String] = [
        "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
        "December",
    ]

    var label: String
    private let place: String
    /// Ways to say it, longest first. The first that fits is taken, and the last is short.
    private var sentences: [String]
    /// Short remarks that are never cut.
    var notes: [String] = []

    /// Of open problems in one `state`. `now` decides whether a time needs its day.
    init(_ group: FindingGroup, state: AlertState, now: Date?, hostsOut: [String] = []) {
        label = state.rawValue.uppercased()
        place = Headline.place(of: group) + Headline.machines(of: group)
        let refusals = group.refusals
        if state == .outage, !refusals.isEmpty {
            let since = refusals.compactMap(\.since).max().map { " since " + Headline.time($0, now: now) } ?? ""
            let total = group.hosts.count == 1 ? refusals.compactMap(\.addressCount).max() ?? 0 : 0
            let extent = group.addresses.count < total ? " at \(group.addresses.count) of \(total) addresses" : ""
            let cause = (refusals.allSatisfy { $0.code == .invalidChain } ? " by an invalid chain" : "") + extent
            sentences =
                Headline.users(of: refusals).map { "\($0) locked out\(cause)\(since)" } + ["users locked out\(since)"]
        } else if state == .held, let hold = group.findings.first(where: { $0.code == .renewalBlocked }) {
            let isHarmless =
                group.findings.allSatisfy { $0.code != .renewalBlocked || $0.isSeenHarmless }
                && !group.hosts.contains(where: hostsOut.contains)
            sentences = Headline.sentences(ofHold: hold, now: now, isHarmless: isHarmless)
        } else {
            sentences = Headline.plainSentences(of: group)
        }
    }

    /// Of problems that have ended. Only a recovery is worded as one.
    init(_ group: FindingGroup, state: AlertState, ending: Ending, isFixedByPins: Bool) {
        let refusals = group.refusals
        let isOutage = state == .outage && !refusals.isEmpty
        let isHold = state == .held && group.findings.contains { $0.code == .renewalBlocked }
        let users = Headline.users(of: refusals) + ["users"]
        let what =
            isOutage
            ? users.map { "\($0) locked out" } : isHold ? ["a renewal was stopped"] : Headline.plainSentences(of: group)
        place = Headline.place(of: group) + Headline.machines(of: group)
        switch ending {
        case .recovered where isFixedByPins:
            label = "RESOLVED"
            sentences = [
                "the pins on file have changed and now accept it; the server has not", "the pins on file changed",
            ]
        case .recovered:
            label = "RESOLVED"
            sentences =
                isOutage
                ? users.map { "\($0) can connect again" }
                : isHold ? ["a renewal is no longer held back"] : what.map { "no longer so: " + $0 }
        case .waived:
            label = "WAIVED"
            sentences = what.map { "accepted as it is: " + $0 }
        case .unwatched:
            label = "UNWATCHED"
            sentences = what.map { "no longer watched; last seen: " + $0 }
        }
    }

    /// What follows the label, in `room` characters with it, and whether all of it fitted.
    func rest(room: Int = Headline.mostCharacters) -> (text: String, isWhole: Bool) {
        let tail = notes.isEmpty ? "" : " (\(notes.joined(separator: "; ")))"
        let left = room - "\(label) \(place): \(tail)".unicodeScalars.count
        let safe = sentences.map(\.printable)
        let sentence = safe.first { $0.unicodeScalars.count <= left } ?? safe[safe.count - 1]
        // Only very long names leave no room for the shortest.
        let shown = place.shortened(to: place.unicodeScalars.count + min(0, left - sentence.unicodeScalars.count))
        return ("\(shown): \(sentence)\(tail)", sentence == safe[0])
    }

    var line: String { "\(label) \(rest().text)" }

    /// `03:02 UTC`, with its day unless that is today.
    static func time(_ time: Date, now: Date?) -> String {
        let clock = time.iso.drop { $0 != "T" }.dropFirst().prefix("00:00".count)
        return (now?.day == time.day ? "" : day(time, now: now) + " ") + clock + " UTC"
    }

    /// `25 March`, with its year unless that goes without saying.
    private static func day(_ time: Date, now: Date?) -> String {
        let parts = time.day.description.split(separator: "-").compactMap { Int($0) }
        guard let now, parts.count == 3 else { return time.day.description }
        return
            "\(parts[2]) \(months[parts[1] - 1])\(abs(time.timeIntervalSince(now)) > 180 * .day ? " \(parts[0])" : "")"
    }

    /// Where a host's problem is, if other machines have reported it.
    private static func machines(of group: FindingGroup) -> String {
        guard !group.hosts.isEmpty, let first = group.machines.first else { return "" }
        let count = group.machines.count
        return " on "
            + (count == 1 ? first.printable.shortened(to: mostPlaceCharacters / 2) : counted(count, "machine"))
    }

    private static func place(of group: FindingGroup) -> String {
        let hosts = group.hosts.map(\.printable)
        guard let first = hosts.first else {
            if !group.machines.isEmpty {
                return listed(group.machines, limit: 2).printable.shortened(to: mostPlaceCharacters)
            }
            if [.keyMismatch, .unloadableFile].contains(group.first.code), let file = group.first.place?.file {
                return file.printable.shortened(to: mostPlaceCharacters / 2, keepingEnd: true)
            }
            let apps = group.releases.map(\.app).distinct
            return apps.count == 1
                ? apps[0].printable.shortened(to: mostPlaceCharacters / 2, keepingEnd: true) : "pinwatch"
        }
        let all = listed(hosts)
        guard hosts.count > 2 || all.unicodeScalars.count > mostPlaceCharacters else { return all }
        let others = hosts.count == 1 ? "" : " and " + counted(hosts.count - 1, "more host")
        return first.shortened(to: mostPlaceCharacters - others.count) + others
    }

    /// Ways to name those whom `refusals` hit, longest first.
    private static func users(of refusals: [Finding]) -> [String] {
        guard !refusals.contains(where: { $0.release == nil }) else { return ["all users"] }
        let releases = refusals.releases
        let apps = releases.grouped(by: \.app)
        let some = counted(apps.count, "app")
        if apps.allSatisfy(ReleaseInfo.haveAllUsers), releases.contains(where: { $0.status == .live }) {
            return (apps.count <= 2 ? ["all users of " + listed(apps.map { $0[0].app })] : []) + [
                "all users of \(some)"
            ]
        }
        let shares = releases.compactMap(\.share)
        guard apps.count == 1, shares.count == releases.count else {
            return [ReleaseInfo.title(of: releases), "users of \(some)"]
        }
        let share = plainNumber(shares.reduce(0, +))
        return [
            ReleaseInfo.title(of: releases), "\(share)% of the users of \(releases[0].app)",
            "\(share)% of an app's users",
        ]
    }

    private static func sentences(ofHold hold: Finding, now: Date?, isHarmless: Bool) -> [String] {
        let stopped = "a renewal was stopped"
        if let deadline = hold.deadline, let now, deadline < now {
            return ["\(stopped), and the certificate in use has expired"]
        }
        let fix = (hold.fixBy ?? hold.deadline).map { ". Fix by " + day($0, now: now) } ?? ""
        return (isHarmless ? ["\(stopped); nobody is affected\(fix)"] : []) + [stopped + fix]
    }

    /// What is wrong, for a place where the host is named already.
    package static func sentence(of finding: Finding) -> String {
        let group = FindingGroup(findings: [finding])
        let words =
            finding.code == .renewalBlocked
            ? sentences(ofHold: finding, now: nil, isHarmless: false) : plainSentences(of: group)
        return words[0] + (finding.code == .machineSilent ? "" : finding.machine.map { " (\($0))" } ?? "")
    }

    /// The group's own sentence, less the host that stands before it.
    private static func plainSentences(of group: FindingGroup) -> [String] {
        if group.isLockout {
            let verb =
                group.addresses.isEmpty || group.releases.allSatisfy { $0.status == .upcoming }
                ? "would be locked out" : "locked out"
            return Headline.users(of: group.findings).map { "\($0) \(verb)" } + ["users \(verb)"]
        }
        var sentence = group.headline
        if sentence.hasSuffix(".") { sentence.removeLast() }
        if let host = group.first.hostLabel {
            sentence =
                sentence.removingPrefix(host + " ").map { "it " + $0 } ?? sentence.removingPrefix(host + "'s ").map {
                    "its " + $0
                } ?? sentence
            let isOne = group.hosts.count == 1
            sentence = sentence.replacing(" pins \(host), ", with: isOne ? " pins it, " : " pins them, ")
            if !isOne { sentence = sentence.replacing(" covers \(host)", with: " covers them") }
            for noun in ["chain", "certificate", "renewal"] {
                sentence = sentence.replacing("\(noun) for \(host) ", with: noun + " ").replacing(
                    "\(noun) of \(host) ", with: noun + " ")
            }
        }
        return [sentence, group.first.code.title]
    }
}

extension String {
    /// At most `limit` code points, with dots for what is left out. A long name loses whole labels if it can.
    func shortened(to limit: Int, keepingEnd: Bool = false) -> String {
        guard unicodeScalars.count > limit else { return self }
        let count = Swift.max(0, limit - "...".count)
        guard !keepingEnd else { return "..." + String(unicodeScalars.suffix(count)) }
        let kept = unicodeScalars.prefix(count + 1)
        let labels = kept.lastIndex(of: ".").map { kept[..<$0] }.flatMap { $0.count > count / 2 ? $0 : nil }
        return String(labels ?? kept.dropLast()) + "..."
    }
}

extension FindingGroup {
    /// An outage of a whole fleet has nothing else, and then its thousands of findings are not copied.
    fileprivate var refusals: [Finding] { findings.allSatisfy(\.isRefusal) ? findings : findings.filter(\.isRefusal) }
}
