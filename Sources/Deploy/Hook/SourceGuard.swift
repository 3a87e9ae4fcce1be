import FoundationEssentials
import Model
import Renewals
import Servers
import Support
import System

/// The hook's changes to an ACME client's own files. Each can be made again after a kill, and then ends as it would have.
struct SourceGuard {
    let actions: LineageActions
    /// The last hold, open or not.
    let hold: Hold?
    /// What could not be written, though the pair is where it belongs.
    private(set) var troubles: [InputError] = []

    private let finder: LineageFinder
    private let home: String?

    /// Nil if pinwatch cannot change this client's files. `home` is where it has its other lineages.
    init?(_ lineage: Lineage?, finder: LineageFinder, home: String? = nil) {
        guard let lineage, let actions = LineageActions(ifChangeable: lineage, finder: finder) else { return nil }
        self.actions = actions
        self.finder = finder
        self.home = home
        hold = actions.kept.holdIfReadable
    }

    var lineage: Lineage { actions.lineage }

    /// The other lineages of the client that are guarded.
    func guardedSiblings() -> [LineageActions] {
        finder.lineages(at: [home].compactMap(\.self)).lineages.filter {
            $0.guardState.isSetUp && $0.keyPath != lineage.keyPath
        }
        .compactMap { LineageActions(ifChangeable: $0, finder: finder) }
    }

    /// For a lineage that has only just been made beside a guarded one with some of its names, as certbot's `-0001` is.
    func pairsOfSiblings() -> [StoredPair] {
        guard actions.hasArchive, lineage.earlier.isEmpty, let leaf = lineage.leaf else { return [] }
        return guardedSiblings().flatMap { $0.pairs() }.filter {
            $0.status == .accepted && $0.leaf.sharesName(with: leaf) && $0.leaf.key.kind.family == leaf.key.kind.family
        }
    }

    /// Keeps `refused` aside, and makes `pair` the client's present one again. The hold is unfinished until its alert is
    /// queued.
    mutating func putBack(
        _ pair: StoredPair, inPlaceOf refused: StoredPair, for refusal: SourceReview.Refusal, reasons: [String],
        version: String?
    ) throws -> Hold {
        var new = nextHold(refusing: refused.leaf, for: pair.leaf)
        new.reasons = reasons
        let adoption = try PairAdoption(of: try pair.bytes(), stored: pair, into: actions, after: new, version: version)
        new.changedAuthority = new.changedAuthority || adoption.changesAuthority
        let actions = actions
        attempt { try actions.keep(refused, as: .held) }
        attempt { try actions.keep(pair, as: .accepted, isPresent: false) }
        attempt { [new] in try actions.kept.save(new) }
        try adopt(adoption)
        new.pause = nil
        let after = try actions.reread()
        let keepsKey = after.lineage.keepsKey && after.lineage.failure == nil
        new.obstacle = keepsKey ? nil : after.lineage.failure?.fix ?? after.lineage.fix
        if let place = after.lineage.authorityOverride, !refusal.isKeyAlone {
            new.obstacle =
                "\(place) chooses the CA or the chain of every order. Set it back, or ship pins for that chain."
        }
        // A CA that comes back in the next hold is set where pinwatch did not look.
        new.fixesItself =
            new.obstacle == nil
            && (refusal.isKeyAlone && new.count <= Hold.mostQuickRetries || new.changedAuthority && new.count == 1)
        let deadline = Hold.deadline(keeping: pair.leaf, fixesItself: new.fixesItself, isTrusted: refusal.isTrusted)
        new.deadline = deadline
        new.nextOrder = after.lineage.due
        if Set(new.names) != Set(pair.leaf.hostNames) {
            new.command = after.advisedCommand(ordering: new.names, kind: pair.leaf.key.kind)
        }
        guard !new.fixesItself else { return new }
        attempt {
            var edits = TextEdits()
            new.pause = try after.pause(until: min(Date() + Hold.retryPeriod, deadline), in: &edits)
            new.nextOrder = [new.nextOrder, new.pause?.end].compactMap(\.self).max()
            try after.kept.save(new)
            try edits.states().writeEach()
        }
        return new
    }

    /// It carries on the count, the names and the pause of a hold that is still open.
    private func nextHold(refusing refused: Certificate, for restored: Certificate) -> Hold {
        var new = Hold(refused: refused, restored: restored)
        guard let hold else { return new }
        new.pause = hold.pause
        if hold.refused == new.refused {
            (new.count, new.names, new.changedAuthority) = (hold.count, hold.names, hold.changedAuthority)
        } else {
            new.count = hold.restored == new.restored ? hold.count + 1 : 1
            new.names = (new.names + hold.missingNames(in: restored)).distinct
        }
        return new
    }

    /// How many renewals in a row a refusal of `leaf` would make.
    func count(refusing leaf: Certificate, for restored: Certificate) -> Int {
        nextHold(refusing: leaf, for: restored).count
    }

    func finish(_ begun: Hold) throws {
        var finished = begun
        finished.isFinished = true
        try actions.kept.save(finished)
    }

    /// The client keeps `pair`. Returns the hold, if that stays open for names which the pair lacks.
    mutating func accept(_ pair: StoredPair, as status: StoredPair.Status) -> Hold? {
        let actions = actions
        attempt { try actions.keep(pair, as: status) }
        guard var rest = hold else { return nil }
        attempt { [pause = rest.pause] in
            var edits = TextEdits()
            try actions.lift(pause, in: &edits)
            try edits.states().writeEach()
        }
        (rest.pause, rest.deadline, rest.isFinished) = (nil, nil, true)
        rest.command = actions.advisedCommand(ordering: rest.names, kind: pair.leaf.key.kind)
        let open = rest.missingNames(in: pair.leaf).isEmpty ? nil : rest
        attempt { try actions.kept.save(open) }
        return open
    }

    /// The timer tries a failed installation again, at once the first time.
    mutating func noteInstallation(hasFailed: Bool) {
        let kept = actions.kept
        attempt { try kept.save(retry: hasFailed ? kept.retry() ?? Date() : nil) }
    }

    /// For a call that brings no renewal. It finishes a hold that a crash cut short, and keeps the pair that the client
    /// would overwrite. After an order that failed, a new key may lie beside the old certificate.
    /// Returns whether the present pair has got past a guard, and must be judged.
    mutating func tend(isAfterOrder: Bool) throws -> Bool {
        let pairs = actions.pairs().filter { $0.isWhole && $0.status != .held }
        let present = actions.present
        let isCutShort = hold.map { hold in !hold.isFinished && present.map { hold.isLatest(with: $0.leaf) } != false }
        if isCutShort == true, let pair = pairs.first(where: { Hold.Leaf($0.leaf) == hold?.restored }) {
            var lasting = hold
            lasting?.pause = nil
            try adopt(try PairAdoption(of: try pair.bytes(), stored: pair, into: actions, after: lasting))
            return false
        }
        guard let present else { return false }
        if present.isWhole {
            try actions.keep(present, as: .seen)
            let accepted = pairs.first { $0.status == .accepted }
            return !isAfterOrder && lineage.guardState.hold == nil
                && accepted.map { $0.leaf.key != present.leaf.key } == true
        }
        guard isAfterOrder, let pair = pairs.first(where: { $0.leaf == present.leaf }) else { return false }
        try actions.keep(present, as: .held, isPresent: false)
        try adopt(try PairAdoption(of: try pair.bytes(), stored: pair, into: actions))
        return false
    }

    /// A setting that cannot be written, such as root's crontab, does not keep the pair from coming back.
    private mutating func adopt(_ adoption: PairAdoption) throws(InputError) {
        for state in adoption.settings { attempt { try [state].writeEach() } }
        for step in adoption.steps { try step.writeTogether() }
        for state in adoption.laterSettings { attempt { try [state].writeEach() } }
    }

    private mutating func attempt(_ body: () throws -> Void) {
        do { try body() } catch {
            troubles.append(error as? InputError ?? InputError(file: actions.kept.path, "\(error)"))
        }
    }
}

extension [FileState] {
    fileprivate func writeEach() throws(InputError) { for state in self { try [state].writeTogether() } }
}
