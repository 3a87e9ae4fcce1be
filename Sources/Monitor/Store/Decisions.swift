import Alerting
import Checks
import FoundationEssentials
import Model
import State
import Support
import Wording

/// What people decide, on the command line or on the dashboard. None of it is taken while the state file fails, since it
/// could then be lost.
extension FallbackStore {
    /// Accepts all the changes and problems, or none. Returns their messages. The next round tells the channels.
    package func acknowledge(_ given: [String], reason: String, by person: String, at time: Date) throws(InputError)
        -> [String]
    {
        let ids = given.map { $0.lowercased() }.distinct
        return try update { transaction, problems throws(InputError) -> Result<[String], InputError> in
            if let error = transaction.trouble?.error { return .failure(error) }
            let state = transaction.state
            for id in ids
            where try !state.canAcknowledge(id) && !UnseenProblems.canAcknowledge(id, in: problems, at: time) {
                return .failure(
                    InputError(
                        file: state.path,
                        "has no open change or finding of the hook with the id \(id.quoted); `pinwatch check` lists them"
                    ))
            }
            var messages: [String] = []
            for id in ids {
                let ended = UnseenProblems.acknowledge(id, reason: reason, in: &problems, at: time)
                let closed = try ([id] + ended.map(\.id)).distinct.map { id throws(InputError) in
                    try state.acknowledge(id, reason: reason, by: person, at: time)
                }.compactMap(\.self)
                if closed.isEmpty, let finding = ended.first {
                    try state.record(acknowledgementOf: finding, reason: reason, by: person, at: time)
                }
                messages += (closed + ended.map(\.message)).prefix(1)
            }
            return .success(messages)
        }.get()
    }

    package func change(_ body: (StateFile) throws(InputError) -> Void) throws(InputError) {
        try update { transaction, _ throws(InputError) -> Result<Void, InputError> in
            if let error = transaction.trouble?.error { return .failure(error) }
            return .success(try body(transaction.state))
        }.get()
    }
}
