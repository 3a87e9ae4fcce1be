import Loading
import Model
import Surveying
import Verdicts

/// Where a chain ends on each device.
package enum SurveyDevices {
    /// On the devices in `options`, or on all that the table has. `advice` names a chain that would do better.
    package static func run(_ file: ChainFile, options: Options) throws -> (survey: DeviceSurvey, advice: String?) {
        var adjusted = options
        if adjusted.devices.isEmpty { adjusted.devices = Platform.allCases.flatMap(DeviceStore.known) }
        let loaded = try LoadedConfig(adjusted, withoutApps: true)
        if let error = loaded.supportFileError { throw error }
        let survey = DeviceSurvey(
            try file.chain(from: try loaded.chainBuilder()), on: adjusted.devices, roots: loaded.catalog.roots,
            at: adjusted.time)
        return (
            survey,
            survey.betterChain(roots: loaded.catalog.roots, at: adjusted.time).map {
                $0.cross.advice(stillFailing: $0.stillFailing)
            }
        )
    }
}
