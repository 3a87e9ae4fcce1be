import System

/// How long the hook's steps may take. lego kills its hook after 120 seconds, and the record and the alert come last.
struct HookBudget {
    /// Seconds to wait for another process that is sending alerts.
    static let sendingTimeout: Double = 5
    /// Seconds from the start, by which reloads and waiting end.
    private static let workEnd: Double = 90
    /// What a step gets when the time is used up.
    private static let leastStep: Double = 3
    private static let rollbackReload: Double = 5

    private let started: Double = steadySeconds()
    private let isUnderLego: Bool

    init(environment: [String: String]) { isUnderLego = environment.keys.contains { $0.hasPrefix("LEGO_") } }

    private var left: Double { (HookBudget.workEnd - (steadySeconds() - started)).rounded(.up) }

    var reload: Double { max(HookBudget.leastStep, left) }
    /// For the reload after the earlier pair has been put back.
    var secondReload: Double { max(HookBudget.leastStep, left + HookBudget.rollbackReload) }

    /// The wait is cut short under lego, and when an alert is waiting to be sent.
    func wait(_ wanted: Double, hasNews: Bool) -> Double { isUnderLego || hasNews ? min(wanted, max(0, left)) : wanted }

    func probeTimeout(_ wanted: Double) -> Double {
        isUnderLego ? min(wanted, max(HookBudget.leastStep, left)) : wanted
    }
}
