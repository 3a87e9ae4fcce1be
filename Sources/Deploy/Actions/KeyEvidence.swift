import Loading
import Model
import PKI
import Renewals
import Servers
import State
import Support
import Surveying

/// What shows which key a host's users accept, when their pins are not known. A key that was held back, or that no
/// server has had, is never a way back.
struct KeyEvidence {
    private let pair: ServedPair
    private let endpoint: Endpoint
    private let context: ActionContext
    /// As a probe has seen them, or else as the server's files have them.
    private let inService: Set<String>
    /// Those that a probe has seen, that the hook has let through, or that an install folder has had.
    private let served: Set<String>
    private let held: Set<String>

    init(of pair: ServedPair, stored: [StoredPair], at endpoint: Endpoint, context: ActionContext) async throws {
        self.pair = pair
        self.endpoint = endpoint
        self.context = context
        let probed = await (try Observer(context.loaded)).observe([endpoint])[0].chains.map(\.leaf)
        let claimed = probed.filter { leaf in pair.lineage?.claims(leaf) != false }
        inService = Set((claimed.isEmpty ? [pair.chain?.leaf].compactMap(\.self) : claimed).map(\.pin.base64))
        var gaps: [Gap] = []
        let remembered = context.state.dryRun.withStateFile(gaps: &gaps) { state throws(InputError) in
            try state.memory(of: endpoint.name).keys
        }
        let installed = pair.targets.flatMap(\.pairs).compactMap {
            KeyMaterial.ifUsable(at: $0.chain, password: context.options.password)?.leafFirst.first
        }
        let accepted = stored.filter { $0.status == .accepted }.map(\.leaf)
        served = Set((installed + accepted).map(\.pin.base64)).union(remembered ?? [])
        held = Set(stored.filter { $0.status == .held }.map(\.leaf.pin.base64)).subtracting(accepted.map(\.pin.base64))
    }

    /// `choices` are in the order of preference.
    func choose(among choices: [PairArchive.Choice]) -> PairArchive.Choice? {
        let usable = choices.filter { !held.contains($0.leaf.pin.base64) }
        let present = usable.first { inService.contains($0.leaf.pin.base64) }
        let earlier = usable.filter { !inService.contains($0.leaf.pin.base64) }
        let known = earlier.filter { served.contains($0.leaf.pin.base64) } + (firstKey(among: earlier) ?? [])
        if let found = ([present].compactMap(\.self) + known).first(where: isInAnApp) { return found }
        // After a hold, or an earlier rollback, the key in service is not the one at fault.
        let isNewestServed = pair.lineage?.leaf.map { inService.contains($0.pin.base64) } ?? true
        let wasRestored = pair.lineage?.guardState.isPresentAccepted == true && !held.isEmpty
        if let present, !isNewestServed || wasRestored || pair.lineage?.guardState.hold != nil { return present }
        return known.first ?? (earlier.isEmpty ? present : nil)
    }

    /// A client whose archive shows one change of key has served the first, unless an install folder came between.
    private func firstKey(among earlier: [PairArchive.Choice]) -> [PairArchive.Choice]? {
        guard pair.targets.isEmpty, let lineage = pair.lineage else { return nil }
        let keys = (lineage.earlier.compactMap(\.certificates.first) + lineage.certificates.prefix(1)).map(\.pin)
        guard zip(keys, keys.dropFirst()).count(where: !=) == 1 else { return nil }
        return earlier.filter { $0.leaf.pin == keys[0] }
    }

    private func isInAnApp(_ choice: PairArchive.Choice) -> Bool {
        context.loaded.keySearcher.searched(Candidate(choice.chain, for: [endpoint])).files.keyHits.contains {
            $0.hashes.contains(choice.leaf.pin)
        }
    }
}
