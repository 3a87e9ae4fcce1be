import Alerting
import Checks
import FoundationEssentials
import Model
import Support
import Wording

extension Alert {
    /// Room for what a body holds beside its findings and its summary.
    private static let envelopeBytes: Int = 300

    /// The alert as webhook bodies of at most `limit` bytes each. Past `most` parts, the last counts what is left out.
    package func parts(ofBytes limit: Int, atMost most: Int, at now: Date) -> [Alert] {
        let summary = earlierParts?.summary ?? title(at: now)
        let sent = earlierParts?.count ?? 0
        let room = limit - Alert.envelopeBytes - summary.json.compact.utf8.count
        var parts: [[Entry]] = []
        var left = 0
        var placed = 0
        placing: for whole in entries {
            var singles = whole.perRelease
            let sizes = singles.indices.map { singles[$0].finding.shorten(toBytes: room - 1) + 1 }
            // A problem that is split between two parts is sent again whole if only the first arrives.
            if case let total = sizes.reduce(0, +), total > left, total <= room, parts.count < most - sent { left = 0 }
            for (entry, size) in zip(singles, sizes) {
                if size > left {
                    guard parts.count < max(1, most - sent) else { break placing }
                    parts.append([])
                    left = room
                }
                parts[parts.count - 1].append(entry)
                left -= size
                placed += 1
            }
        }
        let omittedCount = entries.reduce(0) { $0 + $1.finding.releaseCount } - placed
        let omitted = entries.drop { entry in
            placed -= entry.finding.releaseCount
            return placed >= 0
        }
        return parts.enumerated().map { index, own in
            var part = keeping(own)
            part.part = Part(sent + index + 1, of: sent + parts.count, summary: summary, omitted: omittedCount)
            if index == parts.count - 1 { part.omittedEntries = Array(omitted) }
            return part
        }
    }
}

extension Finding {
    private static let shortestText: Int = 40

    /// Cuts its sentences and its addresses until its JSON fits, as far as they can be cut. Returns its size.
    fileprivate mutating func shorten(toBytes limit: Int) -> Int {
        var size = json.compact.utf8.count
        var length = limit / 2
        while size > limit, length >= Finding.shortestText {
            words.headline = headline.shortened(to: length)
            words.detail = detail?.shortened(to: length)
            words.fix = fix.shortened(to: length)
            runbook = runbook.flatMap { $0.count > length ? nil : $0 }
            owner = owner?.shortened(to: length)
            addresses = Array(addresses.prefix(length / Finding.shortestText))
            size = json.compact.utf8.count
            length /= 2
        }
        return size
    }
}
