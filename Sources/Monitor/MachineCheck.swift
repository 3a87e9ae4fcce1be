import Checks
import Loading
import Machines
import Support

/// What the other machines report. It probes nothing.
package enum MachineCheck {
    package static func run(_ loaded: LoadedConfig) async throws(Failure) -> Evaluation {
        guard let survey = await loaded.surveyMachines() else {
            throw .usage("the config has no `fleet`, which says where the machines' metrics are")
        }
        return evaluate(.machines(survey), catalog: loaded.catalog, at: loaded.options.time)
    }
}
