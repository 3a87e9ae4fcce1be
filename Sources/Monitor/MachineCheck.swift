import Loading
import Rules
import Support

/// What the other machines report. It probes nothing.
package enum MachineCheck {
    package static func run(_ loaded: LoadedConfig) async throws(Failure) -> Evaluation {
        var evidence = Evidence()
        evidence.machines = await loaded.surveyMachines()
        guard evidence.machines != nil else {
            throw .usage("the config has no `fleet`, which says where the machines' metrics are")
        }
        return evaluate(evidence, fleet: loaded.fleet, purpose: .machines, at: loaded.options.time)
    }
}
