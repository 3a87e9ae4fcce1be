import Model
import Renewals
import Support
import System

/// The locks of some ACME clients, so that none of them runs while its files are changed.
final class ClientLocks {
    /// Seconds after which a client is taken to be stuck. certbot sleeps for up to eight minutes before it renews.
    private static let longestRun: Double = 600
    private static let pause: Double = 0.1

    private var held: [ForeignLock] = []
    /// The clients that were still running when the wait ended.
    private(set) var busy: [String] = []

    init(for lineages: [LineageActions], within seconds: Double, say: (String) -> Void) async throws {
        let deadline = steadySeconds() + seconds
        let wanted = try lineages.compactMap { actions in try actions.lock().map { (kind: $0, actions: actions) } }
        for (kind, actions) in wanted.distinct(by: \.kind) {
            var lock = try ForeignLock(kind, as: actions.user)
            if lock == nil { say("waiting for \(actions.lineage.client), which holds \(kind.path)") }
            while lock == nil, steadySeconds() < deadline {
                await rest(seconds: ClientLocks.pause)
                lock = try ForeignLock(kind, as: actions.user)
            }
            if let lock { held.append(lock) } else { busy.append(actions.lineage.client) }
        }
    }

    /// Throws if a client does not end.
    convenience init(waitingFor lineages: [LineageActions], say: (String) -> Void) async throws {
        try await self.init(for: lineages, within: ClientLocks.longestRun, say: say)
        if let client = busy.first { throw Failure.system("\(client) is still running. Nothing was changed") }
    }

    func release() { held = [] }
}
