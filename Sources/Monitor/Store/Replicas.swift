import Alerting
import Checks
import FoundationEssentials
import Model
import State
import Support
import System

/// The state file and its spare, with the newest problems that either holds. It is for one thread at a time.
struct Replicas {
    /// A lost state file is made again at once. Its problem stays open for this many seconds, so that an alert is sent.
    private static let lossLasts: Double = 5

    private(set) var problems: Problems = Problems()
    private var edition: ProblemsEdition = .none
    let main: Replica?
    private let spare: Replica?
    /// The whole state, if there is no file. Beside one it stays empty, and is worked on while that cannot be written.
    private var memory: StateFile?
    private var silences: [Silence] = []
    private var isLost: Bool = false
    private var lossReported: Double?
    /// The last change reached a file.
    private(set) var isDurable: Bool = true

    init(path: String?) {
        main = path.map { Replica(path: $0, isSpare: false) }
        spare = path.map { Replica(path: $0 + ".spare", isSpare: true) }
    }

    var readableFile: StateFile? { main == nil ? memory : main?.file }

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
        for replica in [main, spare].compactMap(\.self) where replica.isDue && replica.exists {
            do throws(InputError) {
                let file = try replica.open()
                try file.reading { () throws(InputError) in
                    if !replica.isSpare { silences = try file.silences(at: Date()) }
                    let stored = try file.edition()
                    guard stored != edition,
                        stored.clock > edition.clock || (stored.clock == edition.clock && !replica.isSpare)
                    else { return }
                    problems.replace(with: try file.problems())
                    edition = stored
                }
            } catch {
                replica.fail(error)
            }
        }
    }

    /// Runs `body` on the state file. If that fails, it runs again without it, and only the problems are kept.
    mutating func update<Value>(_ body: (Transaction, inout Problems) throws(InputError) -> Value) throws(InputError)
        -> Value
    {
        // Always in this order, so that processes never wait for each other in a circle.
        let copy = spare?.begin()
        defer { copy?.rollBack() }
        catchUp()
        let state = main?.begin()
        defer { state?.rollBack() }
        if let main, let state {
            catchUp()
            do throws(InputError) {
                try bringUpToDate(state, of: main)
                let value = try body(Transaction(state: state, trouble: trouble, silences: silences), &problems)
                let new = nextEdition()
                try state.save(problems, as: new, after: edition)
                try state.commit()
                finish(as: new, copy: copy, isInStateFile: true)
                return value
            } catch {
                main.fail(error)
            }
        }
        let scratch = if let memory { memory } else { try StateFile(path: nil) }
        memory = scratch
        let value = try scratch.transaction(isTrial: main != nil) { () throws(InputError) in
            if main == nil { silences = try scratch.silences(at: Date()) }
            return try body(Transaction(state: scratch, trouble: trouble, silences: silences), &problems)
        }
        finish(as: nextEdition(), copy: copy, isInStateFile: false)
        return value
    }

    /// Gives the state file the problems that it has missed. That is committed by itself, since only a write shows that
    /// a full disk has room again.
    private mutating func bringUpToDate(_ state: StateFile, of main: Replica) throws(InputError) {
        let stored = try state.edition()
        guard main.failure != nil || main.wasReplaced || stored.clock < edition.clock else { return }
        let wasLost = main.wasReplaced || (stored == .none && edition != .none && main.failure == nil)
        for problem in problems.all where problem.isOpen && problem.finding.change != nil && !problem.scope.isHook {
            try state.restore(problem.finding)
        }
        let new = ProblemsEdition.new(clock: problems.clock)
        try state.save(problems, as: new, after: edition)
        try state.commit()
        try state.begin()
        edition = new
        isLost = isLost || wasLost
        main.wasReplaced = false
        main.recover()
    }

    private mutating func nextEdition() -> ProblemsEdition {
        problems.advanceClock()
        return problems.clock == edition.clock ? edition : .new(clock: problems.clock)
    }

    private mutating func finish(as new: ProblemsEdition, copy: StateFile?, isInStateFile: Bool) {
        isDurable = isInStateFile
        if let copy {
            do throws(InputError) {
                try copy.save(problems, as: new, after: edition)
                try copy.commit()
                spare?.recover()
                isDurable = true
            } catch {
                spare?.fail(error)
            }
        }
        problems.markSaved()
        edition = new
    }
}
