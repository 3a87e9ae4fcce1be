import Checks
import FoundationEssentials
import Model
import Support

// A lockout is one problem for as long as its releases fare alike, which keeps an outage of a whole fleet cheap. Once
// they do not, each is a problem of its own, so that what a channel hears of one release is true of it.
extension Problems {
    /// The update's findings, with those in a group only where the problems have that same group or none of its
    /// releases. It splits the groups whose releases no longer fare alike.
    mutating func align(with update: ScopeUpdate, at time: Date) -> [Finding] {
        let known = ids(in: update.scope).compactMap { self[$0] }.filter(\.finding.isRefusal)
        guard !known.isEmpty else { return update.findings }
        let refusals = update.findings.filter(\.isRefusal)
        for problem in known where problem.finding.group != nil {
            let isMixed = refusals.contains { $0.overlaps(problem.finding) }
            let isSeen = refusals.contains { $0.group?.key == problem.finding.group?.key }
            guard isMixed || (problem.isOpen && !isSeen && !update.endsAlike(problem, at: time)) else { continue }
            self[problem.id] = nil
            for part in problem.perRelease { self[part.id] = part }
            queueVersion += 1
        }
        let aligned = ids(in: update.scope).compactMap { self[$0]?.finding }.filter(\.isRefusal)
        return update.findings.flatMap { finding in
            finding.group != nil && aligned.contains(where: finding.overlaps) ? finding.perRelease : [finding]
        }
    }
}

extension Finding {
    /// They share a release, and are not about the same group.
    fileprivate func overlaps(_ other: Finding) -> Bool {
        group?.key != other.group?.key && other.releases.contains(where: isAbout)
    }
}

extension Problem {
    /// As a problem of one of its releases.
    func about(_ single: Finding) -> Problem {
        var part = self
        part.finding = single
        part.devices = single.release?.part?.devices ?? devices
        return part
    }

    /// One for each release, with what the channels have heard of that release.
    var perRelease: [Problem] {
        let forms = (earlier + [finding]).map { (id: $0.id, singles: $0.perRelease) }
        return finding.perRelease.enumerated().map { index, single in
            // What is about none of the releases goes with the first.
            func belongs(_ form: Finding) -> Bool {
                form.releases.contains(where: finding.isAbout)
                    ? form.releases.contains(where: single.isAbout) : index == 0
            }
            let kept = forms.flatMap { id, singles in singles.filter(belongs).map { (groupID: id, finding: $0) } }
            var part = about(single)
            part.earlier = kept.map(\.finding).filter { $0.id != single.id }
            for (name, notice) in notices {
                part.notices[name]?.devices = notice.devices == nil ? nil : part.devices
                part.notices[name]?.sent = notice.sent.flatMap { sent in
                    kept.filter { $0.groupID == sent.id }.map {
                        Notice.Sent(id: $0.finding.id, severity: sent.severity)
                    }
                }
            }
            return part
        }
    }
}
