import FoundationEssentials
import Model
import Output
import Planning
import Rules
import Support
import Verdicts

/// What one probe for `/probe` was judged to be. Every request makes its own handshakes, but judging the same findings
/// again would cost as much as they do.
struct ProbeAnswer: Sendable {
    /// All that a judgement rests on, apart from the probe and the time.
    struct Inputs: Sendable {
        let version: Int
        let fleet: Fleet
        let reloadGap: Gap?
    }

    private static let lifetime: Double = .hour

    let metrics: ProbeMetrics
    private let seen: EndpointEvidence
    private let inputsVersion: Int
    private let reloadGap: Gap?
    private let outlook: Outlook?
    /// When the result was compared with that of a `lifetime` later, and whether it held.
    private let trial: (time: Date, holds: Bool)

    /// `earlier` is the last answer for this endpoint. It is given again if nothing differs, and no date has passed that
    /// could change it.
    init(_ seen: EndpointEvidence, inputs: Inputs, after earlier: ProbeAnswer?) {
        let earlierTrial = earlier.flatMap { $0.isAbout(seen, inputs) ? $0.trial : nil }
        if let earlier, earlierTrial?.holds == true {
            self = earlier
            return
        }
        let evidence = Evidence(endpoints: [seen], gaps: [inputs.reloadGap].compactMap(\.self))
        func judged(at time: Date) -> Evaluation {
            evaluate(evidence, fleet: inputs.fleet, purpose: .checkHosts, at: time)
        }
        let evaluation = judged(at: seen.time)
        let status = EndpointStatus(evaluation.endpoints[0], outlook: earlier?.outlook)
        metrics = ProbeMetrics(evaluation, status: status)
        self.seen = seen
        inputsVersion = inputs.version
        reloadGap = inputs.reloadGap
        outlook = status.outlook
        trial = earlierTrial ?? (seen.time, evaluation.holds(until: judged(at: seen.time + ProbeAnswer.lifetime)))
    }

    private func isAbout(_ later: EndpointEvidence, _ inputs: Inputs) -> Bool {
        (0..<ProbeAnswer.lifetime).contains(later.time.timeIntervalSince(trial.time))
            && inputsVersion == inputs.version && reloadGap == inputs.reloadGap && seen.showsSame(as: later)
    }
}
