import Channels
import Checks
import Lab
import Loading
import Model
import Monitor
import Planning
import Support
import System
import Verdicts

/// The lab, running: its servers and its files. Both go when it is released, unless the files are to be kept.
package final class Demo: Sendable {
    package let folder: String
    package let loaded: LoadedConfig
    private let byDevice: LoadedConfig
    private let behindCDN: LoadedConfig
    package let scenarios: [(title: String, host: String)]
    package let apps: [(name: String, title: String)] = PinLab.apps
    private let servers: [LabServer]
    private let isKept: Bool

    package init(keepIn kept: String?, environment: [String: String]) throws {
        if let kept, try !Files.names(in: kept).isEmpty {
            throw InputError(file: kept, "is not empty; give --keep a new or empty folder")
        }
        let lab = try PinLab()
        servers = try (lab.scenarios + [lab.split]).map { try LabServer($0.chain) }
        scenarios = lab.scenarios.map { ($0.title, $0.host) }
        isKept = kept != nil
        folder = try kept ?? Files.makeUniqueFolder(in: environment["TMPDIR"] ?? "/tmp", prefix: "pinwatch-demo.")
        // With no environment there is no proxy, so nothing leaves this machine.
        var options = Options(environment: [:], channelForms: serviceForms)
        let paths = try lab.write(to: folder, addresses: servers.map(\.address))
        options.config = paths.config
        loaded = try LoadedConfig(options)
        options.config = paths.devices
        byDevice = try LoadedConfig(options)
        options.config = folder.joining("cdn.yaml")
        behindCDN = try LoadedConfig(options)
    }

    deinit { if !isKept { Files.remove(folder) } }

    package func check() async throws -> (byApp: Evaluation, byDevice: Evaluation) {
        defer { withExtendedLifetime(servers) {} }
        return (try await Check(loaded).run(), try await Check(byDevice).run())
    }

    /// No lab can sign as a public CA, so this host's chain is made from the table of CAs.
    package var outlookAtCDN: (evaluation: Evaluation, pins: PinRecommendation) {
        let (catalog, time, route) = (behindCDN.catalog, behindCDN.options.time, PinLab.cdnRoutes[0])
        let endpoint = catalog.settings.endpoints[0]
        let leaf = Certificate(
            madeUpFor: endpoint.host, key: PublicKey(kind: .ec(curve: "P-256"), madeUpFrom: route.issuers[0]), at: time)
        let seen = EndpointEvidence(
            endpoint, candidate: route.chain(for: leaf, issuer: route.issuers[0], trusted: []), at: time)
        let evaluation = evaluate(forecastOf: [seen], machines: nil, catalog: catalog, from: time)
        return (evaluation, PinRecommendation(at: evaluation.endpoints[0].judged))
    }
}
