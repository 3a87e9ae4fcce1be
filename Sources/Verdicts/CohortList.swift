import Model
import Support
import Synchronization

/// Cohorts in order, with which of them must reach the same verdicts.
package final class CohortList: Sendable {
    private struct Member: Sendable {
        let release: Release
        let places: PlaceList
    }

    private struct GroupKey: Hashable {
        let cohorts: [Cohort]
        let places: [Place?]
    }

    private static let mostGroups: Int = 1000

    package let cohorts: [Cohort]
    let positions: [Cohort: Int]
    /// The cohorts' releases, each once.
    private let members: [Member]
    /// The numbers of the members that have each `ReleaseLayout`.
    private let layouts: [[Int]]
    /// The numbers of the layouts that have a policy for each name, and under `*` those that restrict other hosts too.
    private let layoutsByName: [String: [Int]]
    /// The members that are judged alike at a host for which they have no policy.
    private let bystanders: [[Int]]
    /// For each cohort, the numbers of its release and of its device.
    private let numbers: [(member: Int, device: Int)]
    private let cohortsOfMembers: [[Int]]
    private let deviceCount: Int
    /// The last table's indices. Most tables have equal ones, and then share the array.
    private let lastIndices: Mutex<[Int32]> = Mutex([])
    private let groups: Mutex<[GroupKey: ReleaseGroup]> = Mutex([:])

    init(_ cohorts: [Cohort]) {
        let members = cohorts.map(\.release).distinct(by: ObjectIdentifier.init).map {
            Member(release: $0, places: PlaceList(of: $0))
        }
        let memberNumbers = Dictionary(uniqueKeysWithValues: zip(members.map { ObjectIdentifier($0.release) }, 0...))
        let deviceNumbers = Dictionary(uniqueKeysWithValues: zip(cohorts.map(\.device).distinct, 0...))
        self.cohorts = cohorts
        self.members = members
        positions = Dictionary(zip(cohorts, 0...)) { first, _ in first }
        let layouts = members.indices.grouped { ReleaseLayout(of: members[$0].release, places: members[$0].places) }
        self.layouts = layouts
        let names = layouts.enumerated().flatMap { number, layout in
            members[layout[0]].release.sources.flatMap { source in
                source.policies.map(\.pattern.name) + (source.baseAnchors?.restricts == true ? ["*"] : [])
            }.distinct.map { ($0, [number]) }
        }
        layoutsByName = Dictionary(names, uniquingKeysWith: +)
        let kinds = members.indices.grouped {
            ReleaseLayout(of: members[$0].release, places: members[$0].places, hasPolicies: false)
        }
        bystanders = kinds
        let numbers = cohorts.map {
            (memberNumbers[ObjectIdentifier($0.release), default: 0], deviceNumbers[$0.device, default: 0])
        }
        self.numbers = numbers
        cohortsOfMembers = numbers.indices.grouped { numbers[$0].0 }
        deviceCount = deviceNumbers.count
    }

    /// Releases that must reach the same verdict are judged once for each device.
    func verdicts(on offer: Offer, hits: [KeyHit]) -> VerdictTable {
        let leaders = leaders(for: offer)
        var judge = Judge(offer)
        var judged = [Int32](repeating: -1, count: members.count * deviceCount)
        var entries: [VerdictTable.Entry] = []
        var ofLeaders = [[Int]](repeating: [], count: members.count)
        let indices = numbers.indices.map { position in
            let (leader, device) = (leaders[numbers[position].member], numbers[position].device)
            let kind = leader * deviceCount + device
            guard judged[kind] < 0 else { return judged[kind] }
            let index = judge.index(for: cohorts[position], profile: leader)
            let new = VerdictTable.Entry(judge.verdicts[index], owner: position)
            let same = ofLeaders[leader].first { entries[$0].result == new.result && entries[$0].client == new.client }
            if same == nil {
                ofLeaders[leader].append(entries.count)
                entries.append(new)
            }
            judged[kind] = Int32(same ?? entries.count - 1)
            return judged[kind]
        }
        let shared = lastIndices.withLock { last in
            if last != indices { last = indices }
            return last
        }
        let table = VerdictTable(self, distinct: entries, indices: shared)
        return hits.isEmpty ? table : table.replacing { $0.doubting(hits, at: offer.host) }
    }

    /// Those that have pins or restricting anchors for `host`.
    func constraining(_ host: Host) -> [Cohort] {
        let pinning = layouts(naming: host).filter { members[$0[0]].release.constrains(host) }
        guard !pinning.isEmpty else { return [] }
        guard pinning.count < layouts.count else { return cohorts }
        return pinning.joined().flatMap { cohortsOfMembers[$0] }.sorted().map { cohorts[$0] }
    }

    /// Those that may have a policy or restricting anchors for `host`, in order.
    func releases(naming host: Host) -> [Release] {
        layouts(naming: host).joined().sorted().map { members[$0].release }
    }

    private func layouts(naming host: Host) -> [[Int]] {
        guard layouts.count > 1 else { return layouts }
        return host.patternNames.flatMap { layoutsByName[$0] ?? [] }.distinct.map { layouts[$0] }
    }

    /// `result` is that of the cohort at `owner`. This is the same for the one at `position`, with its own files named.
    func result(_ result: ClientResult, of owner: Int, for position: Int) -> ClientResult {
        let (source, target) = (numbers[owner].member, numbers[position].member)
        guard source != target else { return result }
        var adjusted = result
        if let number = result.place.flatMap({ members[source].places.numbers[$0] }) {
            adjusted.place = members[target].places.all[number]
        }
        adjusted.dissent = result.dissent.map {
            Dissent(states: $0.states, result: self.result($0.result, of: owner, for: position))
        }
        return adjusted
    }

    /// The releases of `cohorts`. Thousands of endpoints may name the same ones, and then share the object.
    /// `places` has one for each release, or none.
    func group(of cohorts: [Cohort], places: [Place?]) -> ReleaseGroup {
        groups.withLock { known in
            let key = GroupKey(cohorts: cohorts, places: places)
            if let group = known[key] { return group }
            if known.count >= CohortList.mostGroups { known = [:] }
            let group = ReleaseGroup(cohorts.map(\.info).joinedByRelease, places: places)
            known[key] = group
            return group
        }
    }

    /// For each member, the first one with its layout whose pins hit the offered chain in the same way.
    private func leaders(for offer: Offer) -> [Int] {
        var leaders = Array(members.indices)
        guard members.count > 1 else { return leaders }
        let named = layouts(naming: offer.host)
        if named.count < layouts.count {
            var isNamed = [Bool](repeating: false, count: members.count)
            for member in named.joined() { isNamed[member] = true }
            for kind in bystanders {
                guard let first = kind.first(where: { !isNamed[$0] }) else { continue }
                for member in kind where !isNamed[member] { leaders[member] = first }
            }
        }
        let keys = (offer.chain?.certificates ?? []).flatMap { [$0.pin, $0.key.sha1Pin] }
        for layout in named where layout.count > 1 {
            let applied = members[layout[0]].release.sources.map { $0.indices(matching: offer.host) }
            var firsts: [[Int?]: Int] = [:]
            var hits: [Int?] = []
            for member in layout {
                hits.removeAll(keepingCapacity: true)
                for (source, indices) in zip(members[member].release.sources, applied) {
                    for index in indices {
                        for declared in source.policies[index].pins { hits.append(keys.firstIndex(of: declared.pin)) }
                    }
                }
                if let first = firsts[hits] { leaders[member] = first } else { firsts[hits] = member }
            }
        }
        return leaders
    }
}
