import FoundationEssentials
import Loading
import Model
import Renewals
import Support
import Surveying
import System
import Verdicts

/// Looks at what the servers send after the hook has done its work.
struct HookProbes {
    /// Seconds for a probe that nobody has asked to wait for.
    private static let shortTimeout: Double = 3
    /// Seconds between two probes.
    private static let pause: Double = 0.5

    private let loaded: LoadedConfig
    private let settings: HookSettings
    private let budget: HookBudget

    init(_ loaded: LoadedConfig, _ settings: HookSettings, _ budget: HookBudget) {
        self.loaded = loaded
        self.settings = settings
        self.budget = budget
    }

    /// Polls every address until it serves the new certificate. After a hold, a probe shows whether users are affected.
    func confirm(_ work: inout Installation.Result, call: HookCall) async {
        guard let first = work.candidates.first else { return }
        let wait = call.isVeto ? nil : settings.wait ?? first.endpoints.compactMap(\.wait).max()
        let leaf = first.chain.leaf
        let real = first.endpoints.filter { $0.isWatched && !$0.host.isStandIn }.map {
            loaded.connected($0).sampledAfterChange
        }
        guard !real.isEmpty, wait != nil || work.hold != nil else { return }
        let observer: Observer
        do { observer = try Observer(loaded) } catch {
            work.served = (wait == nil ? [] : real).map { endpoint in
                let failure = Observation(
                    endpoint: endpoint.name, address: nil, chain: nil, failure: .noHandshake("\(error)"))
                return EndpointEvidence(endpoint, observations: [failure], at: Date())
            }
            return
        }
        func poll(for seconds: Double, timeout: Double, while goesOn: (EndpointEvidence) -> Bool) async
            -> [EndpointEvidence]
        {
            let deadline = steadySeconds() + seconds
            while true {
                let seen = await observer.observe(real, timeout: budget.probeTimeout(timeout))
                guard seen.contains(where: goesOn), steadySeconds() < deadline else { return seen }
                await rest(seconds: min(HookProbes.pause, max(0, deadline - steadySeconds())))
            }
        }
        let actions = work.candidates.map(\.outcome?.decision.action)
        if actions.contains(.heldBack) {
            // A server that watches its files has had the refused pair for a moment.
            let timeout = min(wait == nil ? HookProbes.shortTimeout : .infinity, loaded.options.timeout)
            let seen = await poll(for: work.hold == nil ? 0 : HookProbes.shortTimeout, timeout: timeout) {
                $0.chains.contains { $0.leaf == leaf }
            }
            for index in actions.indices where actions[index] == .heldBack {
                work.candidates[index].outcome?.probes = seen
            }
        }
        guard let wait, actions.contains(.installed) || actions.contains(.passed) else { return }
        let hasFailed = actions.contains { [.rolledBack, .failed, .heldBack].contains($0) }
        work.served = await poll(
            for: budget.wait(wait, hasNews: hasFailed), timeout: loaded.options.timeout
        ) {
            !$0.addresses(notServing: leaf).isEmpty
        }
        for index in work.served.indices { work.served[index].awaitedLeaf = leaf }
    }
}
