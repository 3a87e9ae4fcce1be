import Checks
import FoundationEssentials
import Lab
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import System

/// Proves one guard, with no CA and no alert. A copy of the lineage gets a pair that every client refuses, and the real
/// hook is run on that copy as the ACME client would run it.
struct Rehearsal {
    private let item: GuardPlan.Item
    private let script: String
    private let context: ActionContext

    init(_ item: GuardPlan.Item, script: String, context: ActionContext) {
        self.item = item
        self.script = script
        self.context = context
    }

    /// Returns what was shown, in sentences. Throws at the first thing that does not hold.
    func run() async throws -> [String] {
        let actions = try item.actions.reread()
        let lineage = actions.lineage
        try requireSound(lineage)
        let work = try actions.kept.makeWorkFolder("rehearsal")
        defer { actions.kept.remove(work) }
        let copy = try refusedRenewal(of: actions, in: work)
        var command = actions.scheduled(copy.calling(script.shellWord))
        command.variables[HookScript.rehearsalVariable] = work.joining("result.json")
        // The hook's exit code tells of the refusal, so the files decide.
        let failure = await command.run(
            environment: context.options.environment, masking: context.loaded.secrets, inherits: false,
            timeout: ActionContext.commandTimeout)
        let subject = "as \(actions.user.name), the hook of \(lineage.name)"
        guard let fitness = actions.user.acting({ HookFitness(at: work.joining("result.json")) }) else {
            throw Failure.system("\(subject) \(failure ?? "did not run pinwatch")")
        }
        // What pinwatch itself cannot read is a gap of every command, and no fault of the guard.
        let isReadable =
            item.served.chain.map { context.judge($0, inPlaceOf: nil, at: item.endpoint).evaluation.errors.isEmpty }
            ?? true
        if let fault = fitness.faults.first ?? (isReadable ? fitness.unreadable.first : nil) {
            throw Failure.system("\(subject) cannot do its work: \(fault)")
        }
        guard let present = try copy.reread().present, present.isSame(as: item.pair) else {
            throw Failure.system("\(subject) left a refused pair in place\(failure.map { ", and \($0)" } ?? "")")
        }
        return [
            "\(lineage.client) will keep the key of \(lineage.name), and runs the hook before any other.",
            "In a rehearsal \(subject) put the accepted pair back in place of a refused one.",
        ] + fitness.unreadable.map { "Until this is mended, it holds back every new key or root: \($0)." }
            + fitness.channelErrors.map { "The hook cannot use a channel: \($0)." }
            + (fitness.isHeard
                ? []
                : [
                    fitness.channelErrors.isEmpty
                        ? Guard.silence : "Nobody would be told of a hold, unless a timer or a daemon runs that can."
                ])
    }

    private func requireSound(_ lineage: Lineage) throws(Failure) {
        if let problem = lineage.failure ?? lineage.bypasses.first {
            throw .system("\(problem.place): \(problem.message) \(problem.fix)".trimmed.withoutFullStop)
        }
        guard lineage.keepsKey else {
            throw .system(
                "\(lineage.client) may still make a new key. \(lineage.reason) \(lineage.fix.withoutFullStop)")
        }
        if let place = lineage.hooksTurnedOff {
            throw .system("\(place): \(lineage.client) would not run the hook; take no-directory-hooks out")
        }
        if let earlier = lineage.earlierDeployment {
            throw .system("\(earlier.place): \(earlier.message) Make it come after \(script.fileName)")
        }
        guard lineage.hook != nil else { throw .system("\(lineage.client) would not run the hook for \(lineage.name)") }
    }

    private func refusedRenewal(of actions: LineageActions, in work: String) throws -> LineageActions {
        let finder = LineageFinder(environment: context.options.environment)
        let copy = try actions.copy(holding: try item.pair.bytes(), in: work, finder: finder)
        try copy.present.map { try copy.keep($0, as: .accepted) }
        let names = item.pair.leaf.hostNames.isEmpty ? [item.endpoint.host.name] : item.pair.leaf.hostNames
        var request = LabCertificate.Request.server(names).valid(from: Date() - 2 * .day, to: Date() - .day)
        request.name = "pinwatch rehearsal"
        let stray = try LabCertificate(request)
        let certificates = try KeyMaterial(InputFile(name: request.name, bytes: Array(stray.pem.utf8))).certificates
        let refused = PairBytes(certificates, key: Array(stray.key.pem.utf8))
        for step in try PairAdoption(of: refused, into: copy).steps { try step.writeTogether() }
        return try copy.reread()
    }
}
