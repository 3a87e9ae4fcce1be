import Checks
import Loading
import Machines
import Model
import Planning
import Support
import Surveying
import System
import Verdicts

/// What lies ahead for some endpoints.
package struct ForecastCheck: Sendable {
    package let events: [Event]
    package let coverage: [Coverage]
    package let evaluation: Evaluation

    /// Starts from what `hosts` serve now, or offline from `file`. `--at` moves the start of the timeline.
    package init(_ loaded: LoadedConfig, hosts: [TypedHost], from file: ChainFile?, progress: @escaping Progress)
        async throws
    {
        let catalog = await loaded.catalogWithRemoteSets(fetches: file == nil)
        let endpoints =
            if let file, hosts.isEmpty { Gate.endpoints(of: file.leaf, in: catalog) } else {
                loaded.endpoints(for: hosts, in: catalog)
            }
        guard !endpoints.isEmpty else {
            throw Failure.usage("nothing to forecast: give a HOST, or a config or --app that names one")
        }
        let start = loaded.options.time
        var seen: [EndpointEvidence]
        if let file {
            let chain = try file.chain(from: try loaded.chainBuilder())
            let files = try DiskSurvey.files(of: endpoints, with: loaded)
            seen = loaded.keySearcher.searched(
                endpoints.map {
                    EndpointEvidence($0, candidate: chain, files: files[$0.name] ?? EndpointFiles(), at: start)
                })
        } else {
            seen = try await Observer.survey(endpoints, with: loaded, progress: progress)
        }
        let machines = file == nil ? await loaded.surveyMachines() : nil
        for index in seen.indices {
            seen[index].files.isRenewedElsewhere = machines?.renewals(of: seen[index].endpoint.name).isEmpty == false
        }
        evaluation = evaluate(forecastOf: seen, machines: machines, catalog: catalog, from: start)
        let reported = evaluation.machineEvents
        events = evaluation.endpoints.flatMap {
            Forecast(for: $0.judged, from: start).events.adding(reported: reported[$0.judged.host])
        }
        .sorted { $0.time < $1.time }
        coverage = evaluation.endpoints.flatMap { Coverage.all(at: $0.judged) }
    }
}
