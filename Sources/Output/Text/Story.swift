import Checks
import Model
import Support
import Wording

/// One cause as people are told of it: its findings, and those that only show another side of it.
struct Story {
    let lead: FindingGroup
    var companions: [FindingGroup] = []

    var state: AlertState { lead.findings.map(\.state).min() ?? .notice }

    /// In the order of their findings, but outages first, and then holds. With `isBrief`, whatever else is amiss with the
    /// renewals of a host that is out waits for the outage's end, and is only named.
    static func all(in findings: [Finding], isBrief: Bool = false) -> [Story] {
        let groups = findings.grouped { [$0.code.rawValue, $0.severity.rawValue, $0.cause, $0.state.rawValue] }.map(
            FindingGroup.init)
        let leads = groups.filter(\.first.isLead).sorted { $0.first.state < $1.first.state }
        var stories = leads.map { Story(lead: $0) }
        guard leads.count < groups.count else { return stories }
        var byHost: [String?: [(index: Int, finding: Finding)]] = [:]
        for (index, lead) in leads.enumerated() {
            for finding in lead.findings.distinct(by: \.hostLabel) {
                byHost[finding.hostLabel, default: []].append((index, finding))
            }
        }
        let hold = leads.firstIndex { $0.first.state == .held }
        for group in groups where !group.first.isLead {
            let homes = group.findings.map { finding in
                let leadIndex = byHost[finding.hostLabel]?.first {
                    finding.isPart(of: $0.finding) || finding.explains($0.finding)
                        || (isBrief && $0.finding.state == .outage && finding.port == $0.finding.port
                            && finding.waitsForOutage)
                }?.index
                return (
                    finding: finding,
                    index: finding.severity == .info ? nil : leadIndex ?? (finding.isHeldBack ? hold : nil)
                )
            }
            for same in homes.grouped(by: \.index) {
                let part = FindingGroup(findings: same.map(\.finding))
                if let index = same[0].index {
                    stories[index].companions.append(part)
                } else {
                    stories.append(Story(lead: part))
                }
            }
        }
        return stories
    }
}

extension Finding {
    /// Others may be told as its companions.
    fileprivate var isLead: Bool {
        state == .outage || code == (state == .held ? .renewalBlocked : .invalidChain) && severity > .info
    }

    fileprivate func explains(_ lead: Finding) -> Bool {
        code == .incompleteChain && lead.code == .invalidChain && port == lead.port
    }

    /// It is about what comes next, or has no cure but that of the outage.
    fileprivate var waitsForOutage: Bool {
        [
            .renewalWillRekey, .renewalUnknown, .hookIneffective, .notDeployed, .nextChain, .managedKey,
            .intermediatePin, .noBackupPin,
            .backupNotPinned, .caChangeAhead, .lifetimeCut, .reportSurge, .regionsDisagree, .incompleteChain, .expiring,
            .renewalOverdue,
        ].contains(code)
    }
}
