import Model
import Support

/// Which handshakes one address gets: one for each type of key, those that the devices' limits call for, and then any
/// samples. It does no I/O.
struct ProbePlan {
    enum Step {
        case send, done
        case fail(Observation.Failure)
    }

    private enum Stage: Equatable {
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
        /// For a type that has been seen, after hang-ups: an answer shows that those were about the other types.
        case control
        /// With only what all the devices without TLS 1.3 offer, so that one handshake speaks for them all.
        case oldDevices
        case tls12, ecdhe
        case device(DeviceHello)
        case sample(HelloAnswer.Question)
    }

    /// A later handshake that is cut off is tried this many more times.
    private static let mostRetries: Int = 2

    private let needs: ProbeNeeds
    /// The types of certificate that the config says the server has. Empty if it does not say.
    private let declaredTypes: [Endpoint.KeyType]
    /// Dovecot, which serves most of IMAP, sends no alert.
    private let refusesByHangingUp: Bool
    private var stage: Stage = .opening
    private var isPhones: Bool
    /// The types of key that some client could be sent.
    private let families: [Hello.Family]
    private var open: [Hello.Family]
    private var completed: [Answer.Completed] = []
    /// The stages that have been gone through for the devices.
    private var asked: [Stage] = []
    /// The different ways in which the completed ones were made.
    private var handshakes: [Negotiated] = []
    private var retries: Int = 0
    private var sampler: Sampler
    private(set) var hello: Hello
    private(set) var limits: HandshakeLimits = []

    init(_ target: ProbeTarget, address: String, needs: ProbeNeeds) {
        self.needs = needs
        declaredTypes = target.endpoint.serves
        refusesByHangingUp =
            declaredTypes.isEmpty
            && (target.endpoint.startTLS == .imap || target.endpoint.name.port == HostPort.imapsPort)
        isPhones = !needs.hasOtherClients
        families = needs.asksForEdwards ? Hello.Family.allCases : Hello.Family.usual
        open = families
        sampler = Sampler(target, address: address)
        hello = Hello(families: [Hello.Family.usual[target.turn.unperiodicBit], .edwards], isPhones: isPhones)
    }

    var sampleCount: Int { sampler.count }
    /// Those that may show why a device's hello was refused.
    var negotiated: [Negotiated] {
        limits.isDisjoint(with: .refusesSomeHello) ? [] : handshakes
    }

    /// Takes the answer to `hello`. `isNew` says that its chain is one to keep.
    mutating func take(_ answer: Answer) -> (step: Step, isNew: Bool) {
        guard case .complete(let result, let identity, let hasBadStaple) = answer else {
            return (takeFailure(answer), false)
        }
        // A hello for one type may draw a certificate that the server would send to no client.
        if stage == .opening, result.family == .edwards || (needs.hasPhones && !result.suitsPhones) {
            return (send(.first, Hello.Family.allCases), false)
        }
        let isNew = sampler.add(HelloAnswer(result.family.question, chain: identity, hasBadStaple: hasBadStaple))
        completed.append(result)
        if !handshakes.contains(result.negotiated) { handshakes.append(result.negotiated) }
        open.removeAll { $0 == result.family }
        if stage == .fallback { limits.insert(.refusesPhones) }
        if stage == .control { noteAbsent(open) }
        if stage == .first, !result.suitsPhones, needs.hasPhones {
            return (ask(.phones, as: .phones), isNew)
        }
        return (advance(), isNew)
    }

    /// The connection timed out, or could not be made.
    func ending(by cause: String) -> Step {
        if case .sample = stage {
            return sampler.mustFinish(questions)
                ? .fail(.noHandshake("taking sample \(sampler.count): \(cause)")) : .done
        }
        return .fail(.noHandshake(context + cause))
    }

    private var context: String {
        switch stage {
        case .opening, .first, .fallback, .sample: ""
        case .phones: "asking as a phone would: "
        case .further, .control: "asking for its \(open.first == .rsa ? "RSA" : "ECDSA") certificate, if any: "
        case .tls12, .oldDevices: "asking for TLS 1.2: "
        case .device(let device): "asking as \(device.platform.title) would: "
        case .ecdhe: "asking for ECDHE: "
        }
    }

    private mutating func takeFailure(_ answer: Answer) -> Step {
        switch (stage, answer) {
        case (.opening, _):
            if case .refused = answer {
                noteAbsent(hello.families)
            }
            return send(.first, Hello.Family.allCases)
        case (.first, .refused) where isPhones:
            isPhones = false
            open = families
            limits = []
            return send(.fallback, Hello.Family.allCases)
        case (.first, _), (.fallback, _), (_, .unproved(_, isRepeat: false)):
            return ending(by: answer.cause)
        case (.control, _):
            return .fail(.cutOff(context + answer.cause))
        case (.sample(let question), .failed) where limits.isDisjoint(with: question.limit):
            return retry() ?? ending(by: answer.cause)
        // It speaks TLS 1.2, and shares no suite or curve with this hello. The devices' own hellos tell whom that stops.
        case (.tls12, .refused):
            return advance()
        case (.sample(.tls12), .refused):
            for device in needs.hellos where !device.speaksTLS13 && device.platform == .android {
                limits.insert(.refuses(device))
            }
            return advance()
        case (.sample, _):
            return conclude()
        // A server with no such key refuses the handshake, or sends what it sent before.
        case (_, .refused), (_, .unproved), (.tls12, .otherVersion), (.device, .otherVersion), (.oldDevices, _):
            return conclude()
        case (.tls12, _), (.ecdhe, _), (.phones, _), (.device, _):
            return retry() ?? conclude()
        case (.further, _):
            // A hang-up does not show that there is no further certificate, unless the config says so.
            let isDeclaredAbsent =
                !declaredTypes.isEmpty && !open.contains { $0.keyType.map(declaredTypes.contains) == true }
            guard !isDeclaredAbsent else { return conclude() }
            return retry()
                ?? (refusesByHangingUp
                    ? send(.control, completed.map(\.family)) : .fail(.cutOff(context + answer.cause)))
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
        case .device(let device): limits.insert(.refuses(device))
        case .oldDevices: break
        case .sample(let question): limits.formUnion(question.limit)
        default: noteAbsent(open)
        }
        return advance()
    }

    private mutating func noteAbsent(_ absent: [Hello.Family]) {
        for family in absent { limits.formUnion(family.question.limit) }
        open.removeAll(where: absent.contains)
    }

    private mutating func advance() -> Step {
        if case .sample = stage { return sample() }
        retries = 0
        // A server that answers with a type that was not asked for would be asked for ever.
        if !open.isEmpty, completed.count <= Hello.Family.allCases.count { return send(.further, open) }
        open = []
        if needs.asksForECDHE, !completed.contains(where: \.isTLS13) { limits.insert(.noTLS13) }
        guard let (next, question) = nextForDevices else { return sample() }
        asked.append(next)
        let step = ask(question, as: next)
        if next == .oldDevices { hello.devices = needs.hellos.filter { !$0.speaksTLS13 } }
        return step
    }

    /// Nil once the handshakes so far tell of every device whether it gets through.
    private var nextForDevices: (Stage, HelloAnswer.Question)? {
        if needs.asksForTLS12, completed.allSatisfy(\.isTLS13), !asked.contains(.tls12) {
            let hasNarrowHello = needs.hellos.contains { !$0.groups.contains("X25519") }
            return (hasNarrowHello && !asked.contains(.oldDevices) ? .oldDevices : .tls12, .tls12)
        }
        if needs.asksForECDHE, !completed.contains(where: \.isECDHE), !asked.contains(.ecdhe) {
            return (.ecdhe, .ecdhe)
        }

        let open = needs.hellos.first { device in
            let isRefused =
                (!device.speaksTLS13 && limits.contains(.noTLS12))
                || (device.platform == .android && limits.contains(.refusesPhones))
            return !isRefused && !asked.contains(.device(device))
                && !device.comparable(among: handshakes).contains { device.obstacles(in: $0).isEmpty }
        }
        return open.map { (.device($0), .device($0)) }
    }

    /// Those on which the servers of a pool could differ for some client.
    private var questions: [HelloAnswer.Question] {
        HelloAnswer.Question.allCases.filter { question in
            switch question {
            case .ecdsa, .rsa: true
            case .edwards: needs.asksForEdwards || completed.contains { $0.family == .edwards }
            case .tls12: needs.asksForTLS12
            case .device(let device):
                needs.hellos.contains(device)
                    && (sampler.remembers(question) || limits.contains(question.limit)
                        || device.comparable(among: handshakes).contains { !device.obstacles(in: $0).isEmpty })
            case .ecdhe: needs.asksForECDHE && (sampler.remembers(question) || !completed.allSatisfy(\.isECDHE))
            case .phones:
                needs.hasPhones
                    && (sampler.remembers(question) || limits.contains([.noECDSA, .noRSA])
                        || !completed.allSatisfy(\.suitsPhones))
            }
        }
    }

    private mutating func sample() -> Step {
        for refusal in limits.answers { sampler.add(refusal) }
        guard !sampler.isOverLimit else {
            return .fail(
                .noHandshake(
                    "it serves over \(Limits.chainsPerAddress) different chains; list its servers in `connect`"))
        }
        return sampler.next(among: questions).map { ask($0, as: .sample($0)) } ?? .done
    }

    private mutating func ask(_ question: HelloAnswer.Question, as next: Stage) -> Step {
        let own = Hello.Family.allCases.filter { $0.question == question }
        stage = next
        hello = Hello(
            families: own.isEmpty ? Hello.Family.allCases : own, isPhones: isPhones || question == .phones,
            isTLS12Only: question == .tls12, isECDHEOnly: question == .ecdhe)
        if case .device(let device) = question { (hello.devices, hello.isTLS12Only) = ([device], !device.speaksTLS13) }
        return .send
    }

    private mutating func send(_ next: Stage, _ families: [Hello.Family]) -> Step {
        stage = next
        hello = Hello(families: families, isPhones: isPhones)
        return .send
    }
}
