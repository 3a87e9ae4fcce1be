import Loading
import Model
import Renewals
import Servers
import Support

/// Puts in service a pair that the hook had kept aside.
enum HeldRelease {
    /// Returns what it did, and what is left to do.
    static func run(
        _ pair: StoredPair, of lineage: Lineage, at endpoint: Endpoint, renewals: [String], locks: ClientLocks?,
        with loaded: LoadedConfig
    ) async throws -> [String] {
        let context = try await ActionContext(loaded, needsReleases: false)
        var files = try HostFiles(loaded, renewals: renewals + [lineage.origin])
        var served =
            try files.pairs(of: endpoint).first { $0.lineage?.identity == lineage.identity }
            ?? ServedPair(lineage: lineage)
        // The hook has filled its folders, and has run `then`.
        served.readers.removeAll { [served] in $0.use.reads(oneOf: served.targets.map(\.chainPath)) }
        served.targets = []
        var plain = endpoint
        plain.then = endpoint.then.map { _ in "true" }
        let journal = try context.journal("hook", for: [endpoint])
        let deployment = Deployment(context: context, endpoint: plain, journal: journal, files: files)
        let (done, left) = try deployment.put(try pair.bytes(), stored: pair, inPlaceOf: served)
        let unsaved = deployment.accept(pair.leaf, inPlaceOf: served)
        journal.unlock()
        locks?.release()
        return done + left + unsaved + (await deployment.deploy([served]))
    }
}
