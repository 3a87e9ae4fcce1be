import Alerting
import Model
import State
import Support
import System

/// The state file and its spares, with the newest problems that any of them holds. It is for one thread at a time.
struct Replicas {
    /// A lost state file is made again at once. Its problem stays open for this many seconds, so that an alert is sent.
    private static let lossLasts: Double = 5

    private(set) var problems: Problems = Problems()
    private var edition: ProblemsEdition = .none
    let main: Replica?
    /// Best first. The last is in memory.
    private let spares: [Replica]
    private var isLost: Bool = false
    private var lossReported: Double?
    /// The last change reached a file.
    private(set) var isDurable: Bool = true

    init(path: String?, temporaryFolder: String) {
        main = path.map { Replica(.stateFile, path: $0) }
        let files = path.map { path in
            let absolute = (Files.resolved(".") ?? "").joining(path)
            return [
                Replica(.spare, path: path + ".spare"),
                Replica(.temporary, path: temporaryFolder.joining(fingerprint(of: [absolute]) + ".spare")),
            ]
        }
        spares = (files ?? []) + [Replica(.memory, path: nil)]
    }

    var readableFile: StateFile? { (main ?? spares[spares.count - 1]).file }

    /// What is wrong with the state file, for a round to report.
    var trouble: Gap? {
        if let error = main?.failure { return Gap(.unreadable(.stateFile, error)) }
        guard isLost, let path = main?.path else { return nil }
        return Gap(.stateLost(path: path))
    }

    mutating func noteTroubleReported() {
        guard isLost, main?.failure == nil else { return }
        lossReported = lossReported ?? steadySeconds()
        isLost = steadySeconds() - (lossReported ?? 0) < Replicas.lossLasts
        if !isLost { lossReported = nil }
    }

    /// Takes the newest problems that can be read. The state file wins a tie.
    mutating func catchUp() {
        for replica in [main].compactMap(\.self) + spares
        where replica.role != .memory && replica.isDue && replica.exists {
            do throws(InputError) {
                let file = try replica.open()
                try file.reading { () throws(InputError) in
                    let stored = try file.edition()
                    guard stored != edition,
                        stored.clock > edition.clock || (stored.clock == edition.clock && replica === main)
                    else { return }
                    problems.replace(with: try file.problems())
                    edition = stored
                }
            } catch {
                replica.fail(error)
            }
        }
    }

    /// Runs `body` on the state file, or else on the best spare. It runs again after a failure, on the next file.
    mutating func update<Value>(_ body: (Transaction, inout Problems) throws(InputError) -> Value) throws(InputError)
        -> Value
    {
        // Always in this order, so that processes never wait for each other in a circle.
        for replica in spares {
            guard let spare = replica.begin() else { continue }
            defer { spare.rollBack() }
            let state = main?.begin()
            defer { state?.rollBack() }
            catchUp()
            if let main, let state {
                do { return try update(state, of: main, mirror: replica, body) } catch { main.fail(error) }
            }
            do throws(InputError) {
                let known = try main == nil ? .whole : spare.standIn()
                let kind = if let known { known } else { try spare.startStandingIn(for: main?.orphan ?? main?.file) }
                let value = try body(Transaction(state: spare, trouble: trouble, knowsPast: kind == .whole), &problems)
                let new = nextEdition()
                if replica.role != .memory { try spare.save(problems, as: new, after: edition) }
                try spare.commit()
                replica.recover()
                markSaved(as: new, isDurable: replica.role != .memory)
                return value
            } catch {
                guard replica.role != .memory else { throw error }
                replica.fail(error)
            }
        }
        throw spares[spares.count - 1].failure ?? InputError(file: "the state in memory", "cannot be used")
    }

    private mutating func update<Value>(
        _ state: StateFile, of main: Replica, mirror: Replica,
        _ body: (Transaction, inout Problems) throws(InputError) -> Value
    ) throws(InputError) -> Value {
        try bringUpToDate(state, of: main, mirror: mirror)
        let value = try body(Transaction(state: state, trouble: trouble, knowsPast: true), &problems)
        let new = nextEdition()
        try state.save(problems, as: new, after: edition)
        try state.commit()
        if mirror.role != .memory, let spare = mirror.file {
            do throws(InputError) {
                try spare.save(problems, as: new, after: edition)
                try spare.commit()
                mirror.recover()
            } catch {
                mirror.fail(error)
            }
        }
        markSaved(as: new, isDurable: true)
        return value
    }

    /// Gives the state file what it has missed. That is committed by itself, since only a write shows that a full disk
    /// has room again.
    private mutating func bringUpToDate(_ state: StateFile, of main: Replica, mirror: Replica) throws(InputError) {
        let standIns = spares.filter { $0.exists && (try? $0.file?.standIn()) != nil }
        let stored = try state.edition()
        guard main.failure != nil || main.orphan != nil || !standIns.isEmpty || stored.clock < edition.clock else {
            return
        }
        let wasLost = main.orphan != nil || (stored.clock < edition.clock && main.failure == nil && standIns.isEmpty)
        if let orphan = main.orphan { try? state.refill(from: orphan) }
        for spare in standIns.compactMap(\.file) { try state.takeBack(from: spare) }
        for problem in problems.all where problem.isOpen && problem.finding.change != nil && !problem.scope.isHook {
            try state.restore(problem.finding)
        }
        let new = ProblemsEdition.new(clock: problems.clock)
        try state.save(problems, as: new, after: edition)
        try state.commit()
        try state.begin()
        edition = new
        isLost = isLost || wasLost
        main.orphan = nil
        main.recover()
        for spare in standIns {
            if spare === mirror || spare.role != .temporary {
                try? spare.file?.stopStandingIn()
            } else {
                spare.discard()
            }
        }
    }

    private mutating func nextEdition() -> ProblemsEdition {
        problems.advanceClock()
        return problems.clock == edition.clock ? edition : .new(clock: problems.clock)
    }

    private mutating func markSaved(as new: ProblemsEdition, isDurable: Bool) {
        problems.markSaved()
        edition = new
        self.isDurable = isDurable
    }
}
