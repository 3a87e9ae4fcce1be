import Checks
import Config
import FoundationEssentials
import Loading
import Support
import System

/// What a folder or Prometheus holds at one moment.
struct MachineReading {
    var reports: [MachineReport] = []
    /// The names that have given way to longer ones.
    var renamed: Set<String> = []
    /// Each served key, with the prober that saw it and the machine that this is, if it is one.
    var served: [(prober: String, machine: String, sample: MetricFamily.Sample)] = []
}

/// Reads what other machines report, and remembers them, so that one which vanishes is missed.
package struct MachineReader: Sendable {
    private static let mark: String = "machines"

    private let settings: MachineSettings
    private let loaded: LoadedConfig

    /// Nil if the config has no `fleet`.
    package init?(_ loaded: LoadedConfig) {
        guard let settings = loaded.config.machines else { return nil }
        self.settings = settings
        self.loaded = loaded
    }

    /// `last` is this process's own last survey. A machine may be absent for `grace` seconds. It blocks.
    package func survey(after last: MachineSurvey? = nil, grace: Double = 0) -> MachineSurvey {
        let time = loaded.options.time
        var survey = MachineSurvey(source: sourceName)
        var earlier = last
        if last == nil || last?.memoryFailure != nil {
            do throws(InputError) { earlier = try stored() ?? last } catch { survey.memoryFailure = error.description }
        }
        survey.silentAfter = settings.silentAfter
        survey.grace = grace
        do {
            let known = earlier?.machines ?? []
            let reading = try read(known: Set(known.map(\.name)))
            survey.take(
                reading.reports, after: known.filter { !reading.renamed.contains($0.name) }, retired: settings.retired,
                at: time)
            let fresh = Set(survey.machines.filter { !survey.isSilent($0, at: time) }.map(\.name))
            let stale = Set(reading.reports.map(\.name)).subtracting(fresh)
            var views: MachineSurvey.Views = [:]
            for (prober, machine, sample) in reading.served where !stale.contains(machine) {
                guard let endpoint = sample.endpoint, let pin = sample["pin"] else { continue }
                views[endpoint, default: [:]][prober, default: []].insert(pin)
            }
            survey.take(views, after: earlier?.disagreements ?? [], retired: settings.retired, at: time)
        } catch {
            survey.keep(earlier, retired: settings.retired, failure: "\(error)")
            return survey
        }
        guard survey.memoryFailure == nil else { return survey }
        let text = encodedJSON(survey)
        loaded.state.setMark(MachineReader.mark, to: text)
        return survey
    }

    private func stored() throws(InputError) -> MachineSurvey? {
        guard let text = try loaded.state.mark(MachineReader.mark) else { return nil }
        do { return try JSONDecoder().decode(MachineSurvey.self, from: Data(text.utf8)) } catch {
            throw InputError(
                file: loaded.state.path ?? "", "has a damaged list of machines; restore it or move it away")
        }
    }

    private var sourceName: String {
        switch settings.source {
        case .folder(let path): path
        case .prometheus(let address): "Prometheus at \(address.label)"
        }
    }

    private func read(known: Set<String>) throws -> MachineReading {
        switch settings.source {
        case .folder(let path): try MachineReading(folder: path)
        case .prometheus(let address): try MachineReading(prometheus: address, known: known, options: loaded.options)
        }
    }
}

extension LoadedConfig {
    /// Nil if the config has no `fleet`.
    package func surveyMachines(grace: Double = 0) async -> MachineSurvey? {
        guard let reader = MachineReader(self) else { return nil }
        return await offPool { reader.survey(grace: grace) }
    }
}
