import FoundationEssentials
import Loading
import Model
import PKI
import Rules
import Servers
import Support
import System
import Verdicts

/// Puts the newest pair that the releases accept back in service. It asks no CA.
package enum Rollback {
    private static let action: String = "rollback"

    package static func run(_ host: TypedHost, renewals: [String], isDryRun: Bool, with loaded: LoadedConfig)
        async throws -> ActionReport
    {
        let context = try await ActionContext(loaded)
        let endpoint = context.endpoint(host)
        let journal = isDryRun ? nil : try context.journal(action, for: [endpoint])
        var files = try HostFiles(loaded, renewals: renewals)
        let served = try files.pairs(of: endpoint)
        guard !served.isEmpty else {
            throw Failure.usage(
                "this machine has no certificate for \(endpoint.name.label); run this on its server, or give --renewal")
        }
        let archive = PairArchive(of: served, at: endpoint, files: &files, context: context)
        var report = ActionReport(action)
        var chosen: [PairBytes] = []
        var left: [String] = []
        for pair in served {
            guard let best = try archive.best(for: pair, beside: served) else {
                report.steps = archive.waysOut(for: pair)
                return report.ending(
                    as: .refused,
                    "No valid pair on this machine is accepted for \(endpoint.name.label). Nothing was changed.")
            }
            chosen.append(best.pair)
            report.keys.append(best.pair.leaf.pin)
            report.steps.append(
                "The pair has the key \(best.pair.leaf.pin) from \(best.source), and lasts until \(best.pair.leaf.notAfter.day)."
            )
            left += best.doubts
        }
        guard let journal else {
            report.steps += left
            return report.ending(
                as: left.isEmpty ? .planned : .incomplete,
                "\(endpoint.name.label) can be rolled back. Nothing was changed.")
        }
        let deployment = Deployment(context: context, endpoint: endpoint, journal: journal, finder: files.survey.finder)
        return try await context.changing(journal, of: [endpoint]) {
            for (pair, place) in zip(chosen, served) {
                let outcome = try deployment.put(pair, inPlaceOf: place)
                report.steps += outcome.done
                left += outcome.left
            }
            if try await !deployment.reload(served) {
                left.append("Nothing tells how to reload the server, and the endpoint has no `then`. Reload it now.")
            }
            return try await verified(report, left: left, leaves: chosen.map(\.leaf), by: deployment)
        }
    }

    /// An address that is still wrong is no reason to go back to the pair that was refused.
    private static func verified(_ done: ActionReport, left: [String], leaves: [Certificate], by deployment: Deployment)
        async throws -> ActionReport
    {
        var report = done
        let label = deployment.endpoint.name.label
        let (seen, behind) = try await deployment.verify(leaves)
        let refusals = FindingGroup.groups(of: deployment.refusals(in: seen)).map(\.headline)
        report.steps +=
            left + refusals + seen.observations.compactMap(\.error).distinct.map { "A probe failed: \($0)." }
        guard behind.isEmpty else {
            return report.ending(
                as: .incomplete,
                "The pair for \(label) is back on this machine, but \(listed(behind)) was not seen to serve it.")
        }
        let isChanged = deployment.journal.hasChangedFiles
        return report.ending(
            as: !left.isEmpty || !refusals.isEmpty ? .incomplete : isChanged ? .done : .unchanged,
            "Every address of \(label) serves \(isChanged ? "the key" : "the newest accepted pair already, with the key") \(listed(leaves.map(\.pin.base64)))."
        )
    }
}
