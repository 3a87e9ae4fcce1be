import Model
import Support

/// Which handshakes one address gets: one for each type of key, those that the devices' limits call for, and then any
/// samples. It does no I/O.
struct ProbePlan {
    enum Step {
        case send, done
        case fail(Observation.Failure)
    }

    private enum Stage {
        /// For one type of key. Which one varies, so that a pool is not met at the same server each time.
        case opening
        /// For any type.
        case first
        /// With the wider hello, since a phone's was refused.
        case fallback
        /// With a phone's hello, since the wider one got what no phone takes.
        case phones
        /// For the types that have been neither seen nor refused.
        case further
        case tls12, ecdhe, sample
    }

    /// A later handshake that is cut off is tried this many more times.
    private static let mostRetries: Int = 2

    private let needs: ProbeNeeds
    /// The types of certificate that the config says the server has. Empty if it does not say.
    private let declaredTypes: [Endpoint.KeyType]
    private var stage: Stage = .opening
    private var isPhones: Bool
    private var open: [Hello.Family] = Hello.Family.usual
    private var completed: [Answer.Completed] = []
    private var retries: Int = 0
    private var sampler: Sampler
    private(set) var hello: Hello
    private(set) var limits: HandshakeLimits = []

    init(_ target: ProbeTarget, address: String, needs: ProbeNeeds) {
        self.needs = needs
        declaredTypes = target.endpoint.serves
        isPhones = !needs.hasOtherClients
        sampler = Sampler(target, address: address)
        hello = Hello(families: [Hello.Family.usual[target.turn.unperiodicBit], .edwards], isPhones: isPhones)
    }

    var sampleCount: Int { sampler.count }

    /// Takes the answer to `hello`. `isNew` says that its chain is one to keep.
    mutating func take(_ answer: Answer) -> (step: Step, isNew: Bool) {
        guard case .complete(let result, let identity) = answer else { return (takeFailure(answer), false) }
        // A hello for one type may draw an Edwards key that the server would send to nobody.
        guard stage != .opening || result.suitsPhones else { return (send(.first, Hello.Family.allCases), false) }
        let isNew = sampler.add(identity)
        completed.append(result)
        open.removeAll { $0 == result.family }
        if stage == .fallback { limits.insert(.refusesPhones) }
        if stage == .first, !result.suitsPhones, needs.hasPhones {
            stage = .phones
            hello = Hello(families: Hello.Family.usual, isPhones: true)
            return (.send, isNew)
        }
        return (advance(), isNew)
    }

    /// The connection timed out, or could not be made.
    func ending(by cause: String) -> Step {
        guard stage != .sample else {
            return sampler.mustFinish ? .fail(.noHandshake("taking sample \(sampler.count): \(cause)")) : .done
        }
        return .fail(.noHandshake(context + cause))
    }

    private var context: String {
        switch stage {
        case .opening, .first, .fallback, .sample: ""
        case .phones: "asking as a phone would: "
        case .further: "asking for its \(open.first == .rsa ? "RSA" : "ECDSA") certificate, if any: "
        case .tls12: "asking for TLS 1.2: "
        case .ecdhe: "asking for ECDHE: "
        }
    }

    private mutating func takeFailure(_ answer: Answer) -> Step {
        switch (stage, answer) {
        case (.opening, _):
            if case .refused = answer { open.removeAll(where: hello.families.contains) }
            return send(.first, Hello.Family.allCases)
        case (.first, .refused) where isPhones:
            isPhones = false
            open = Hello.Family.usual
            return send(.fallback, Hello.Family.allCases)
        case (.first, _), (.fallback, _), (_, .unproved(_, isRepeat: false)):
            return ending(by: answer.cause)
        case (.sample, .refused) where hello.families.count == 1:
            return advance()
        case (.sample, _):
            return retry() ?? ending(by: answer.cause)
        // A server with no such key refuses the handshake, or sends what it sent before.
        case (_, .refused), (_, .unproved), (.tls12, .otherVersion):
            return conclude()
        case (.tls12, _), (.ecdhe, _), (.phones, _):
            return retry() ?? conclude()
        case (.further, _):
            // A hang-up does not show that there is no further certificate, unless the config says so.
            let isDeclaredAbsent =
                !declaredTypes.isEmpty && !open.contains { $0.keyType.map(declaredTypes.contains) == true }
            return isDeclaredAbsent ? conclude() : retry() ?? .fail(.cutOff(context + answer.cause))
        }
    }

    private mutating func retry() -> Step? {
        retries += 1
        return retries <= ProbePlan.mostRetries ? .send : nil
    }

    /// The server lacks what was asked for.
    private mutating func conclude() -> Step {
        switch stage {
        case .phones: limits.insert(.refusesPhones)
        case .tls12: limits.insert(.noTLS12)
        case .ecdhe: limits.insert(.noECDHE)
        default: open = []
        }
        return advance()
    }

    private mutating func advance() -> Step {
        if stage != .sample { retries = 0 }
        // A server that answers with a type that was not asked for would be asked for ever.
        if !open.isEmpty, completed.count <= Hello.Family.allCases.count, stage != .sample {
            return send(.further, open)
        }
        if ![.tls12, .ecdhe, .sample].contains(stage) {
            open = []
            if needs.asksForECDHE, !completed.contains(where: \.isTLS13) { limits.insert(.noTLS13) }
            if needs.asksForTLS12, completed.allSatisfy(\.isTLS13) {
                defer { hello.isTLS12Only = true }
                return send(.tls12, Hello.Family.allCases)
            }
            if needs.asksForECDHE, !completed.contains(where: \.isECDHE) {
                defer { hello.isECDHEOnly = true }
                return send(.ecdhe, Hello.Family.allCases)
            }
        }
        let found = Hello.Family.usual.filter { family in completed.contains { $0.family == family } }
        let kinds = found.count > 1 ? found.map { [$0] } : [Hello.Family.allCases]
        return sampler.next(among: kinds.count).map { send(.sample, kinds[$0]) } ?? .done
    }

    private mutating func send(_ next: Stage, _ families: [Hello.Family]) -> Step {
        stage = next
        hello = Hello(families: families, isPhones: isPhones)
        return .send
    }
}
