import Loading
import Model
import Verdicts

/// Where a chain ends on each device.
package enum SurveyDevices {
    /// On the devices in `options`, or on all that the table has. `advice` names a chain that would do better.
    package static func run(_ file: ChainFile, options: Options) throws -> (survey: DeviceSurvey, advice: String?) {
        var own = options
        if own.devices.isEmpty { own.devices = Platform.allCases.flatMap(DeviceStore.known) }
        let loaded = try LoadedConfig(own, withoutApps: true)
        if let error = loaded.supportFileError { throw error }
        let survey = DeviceSurvey(
            try file.chain(from: try loaded.chainBuilder()), on: own.devices, roots: loaded.fleet.roots, at: own.time)
        return (
            survey,
            survey.betterChain(roots: loaded.fleet.roots, at: own.time).map {
                $0.cross.advice(stillFailing: $0.stillFailing)
            }
        )
    }
}
