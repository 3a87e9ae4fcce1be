import FoundationEssentials
import Loading
import Model
import Renewals
import Servers
import Support
import Surveying
import System
import Wording

/// Puts the newest pair that the releases accept back in service. It orders nothing, and waits only briefly for the CAs' revocation lists.
package enum Rollback {
    private static let action: String = "rollback"
    /// Seconds that it waits for a running ACME client, while users may be locked out.
    private static let lockWait: Double = 3

    package static func run(
        _ host: TypedHost, renewals: [String], isDryRun: Bool, with loaded: LoadedConfig, say: (String) -> Void
    ) async throws -> ActionReport {
        let context = try await ActionContext(loaded)
        let endpoint = context.endpoint(host)
        var files = try HostFiles(loaded, renewals: renewals)
        var served = try pairs(of: endpoint, in: &files)
        let clients = try served.compactMap(\.lineage).map { try LineageActions($0, finder: files.survey.finder) }
        let locks = try await ClientLocks(for: isDryRun ? [] : clients, within: lockWait, say: say)
        let journal = isDryRun ? nil : try context.journal(action, for: [endpoint])
        if !isDryRun {
            files = try HostFiles(loaded, renewals: renewals)
            served = try pairs(of: endpoint, in: &files)
        }
        let archive = PairArchive(
            of: served, at: endpoint, files: &files, lists: RevocationLists(loaded, isDryRun: isDryRun),
            context: context)
        var report = ActionReport(action)
        report.steps = context.configTrouble
        var chosen: [PairArchive.Choice] = []
        for pair in served {
            guard let best = try await archive.best(for: pair) else {
                report.steps += archive.remarks(on: nil) + archive.waysOut(for: pair)
                return report.ending(
                    as: .refused,
                    "No valid pair on this machine is known to be accepted for \(endpoint.name.label). Nothing was changed."
                )
            }
            chosen.append(best)
            report.steps += archive.remarks(on: best)
            report.keys.append(best.leaf.pin)
            report.steps.append(
                "The pair has the key \(best.leaf.pin) from \(best.key.path), and lasts until \(best.leaf.notAfter.day)."
            )
        }
        var left =
            zip(chosen, served).flatMap(archive.doubts)
            + locks.busy.distinct.map {
                "\($0) is running, and may overwrite this. Run the command again when it has ended."
            }
        guard let journal else {
            report.steps += left
            return report.ending(
                as: left.isEmpty ? .planned : .incomplete,
                "\(endpoint.name.label) can be rolled back. Nothing was changed.")
        }
        let deployment = Deployment(context: context, endpoint: endpoint, journal: journal, files: files)
        let onlyEndsHolds = zip(chosen, served).allSatisfy {
            $1.lineage?.guardState.hold != nil && $1.lineage?.leaf == $0.leaf
        }
        return try await context.changing(journal, of: [endpoint]) {
            for (choice, place) in zip(chosen, served) {
                let outcome = try deployment.put(
                    try choice.bytes(password: loaded.options.password), stored: choice.stored, inPlaceOf: place)
                report.steps += outcome.done
                left += outcome.left
            }
            left += zip(chosen, served).flatMap {
                deployment.accept($0.leaf, inPlaceOf: $1, wasRefused: archive.isRefused($1))
            }
            journal.unlock()
            locks.release()
            // The client's hooks may restart a server.
            let leaves = chosen.map(\.leaf)
            let isServed = onlyEndsHolds ? await deployment.isServing(leaves, inPlaceOf: served) : false
            if !isServed { left += await deployment.deploy(served) }
            let hadHold = served.contains { $0.lineage?.guardState.hold != nil }
            if hadHold { report.steps.append("The hold is ended.") }
            return await verified(
                report, left: left, leaves: leaves, inPlaceOf: served, isChanged: hadHold || journal.hasChangedFiles,
                by: deployment)
        }
    }

    /// A client whose files cannot be changed counts only where there is no other.
    private static func pairs(of endpoint: Endpoint, in files: inout HostFiles) throws -> [ServedPair] {
        let all = try files.pairs(of: endpoint)
        guard !all.isEmpty else {
            throw Failure.usage(
                "this machine has no certificate for \(endpoint.name.label); run this on its server, or give --renewal")
        }
        let changeable = all.filter { $0.lineage?.canBeChanged != false }
        return changeable.isEmpty ? all : changeable
    }

    /// An address that is still wrong is no reason to go back to the pair that was refused.
    private static func verified(
        _ done: ActionReport, left: [String], leaves: [Certificate], inPlaceOf served: [ServedPair], isChanged: Bool,
        by deployment: Deployment
    ) async -> ActionReport {
        var report = done
        let label = deployment.endpoint.name.label
        report.steps += left
        let (seen, behind): (EndpointEvidence, [String])
        do { (seen, behind) = try await deployment.verify(leaves, inPlaceOf: served) } catch {
            return report.ending(
                as: .incomplete, "The pair for \(label) is back on this machine, but no probe could be made: \(error).")
        }
        let refusals = FindingGroup.groups(of: deployment.refusals(in: seen)).map(\.headline)
        report.steps += refusals + seen.observations.compactMap(\.error).distinct.map { "A probe failed: \($0)." }
        guard behind.isEmpty else {
            report.steps += deployment.advice(for: served)
            return report.ending(
                as: .incomplete,
                "The pair for \(label) is back on this machine, but \(listed(behind)) was not seen to serve it.")
        }
        return report.ending(
            as: !left.isEmpty || !refusals.isEmpty ? .incomplete : isChanged ? .done : .unchanged,
            "Every address of \(label) serves \(isChanged ? "the key" : "the newest accepted pair already, with the key") \(listed(leaves.map(\.pin.base64)))."
        )
    }
}
