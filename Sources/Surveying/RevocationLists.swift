import FoundationEssentials
import Loading
import Model
import PKI
import Support
import System
import Transfer
import Verdicts

/// Looks leaves up in their CAs' revocation lists, and fetches each list once in a period. Its work blocks.
package final class RevocationLists: Sendable {
    package struct Result: Sendable {
        package var revoked: [Certificate: Revocation] = [:]
        /// Why a leaf's list could not be had.
        package var failures: [Certificate: String] = [:]

        package init() {}

        package func hasLeaked(_ key: Pin) -> Bool {
            revoked.values.contains { $0.key == key && $0.reason == .keyCompromise }
        }

        /// Neither it nor its key is known to be revoked.
        package func allows(_ leaf: Certificate) -> Bool { revoked[leaf] == nil && !hasLeaked(leaf.pin) }
    }

    private struct Source: Hashable, Sendable {
        let url: String
        let issuer: Certificate
        /// Only a CA that the user has named may send pinwatch to a private address.
        let mayBePrivate: Bool
    }

    private typealias Leaf = (certificate: Certificate, serial: Data)

    private struct Memory {
        var lists: [Source: (list: RevocationList, until: Date)] = [:]
        /// By URL, or by the server if that did not answer.
        var failures: [String: (cause: String, until: Date)] = [:]
        /// By fingerprint, until when a leaf is known not to be listed.
        var unlisted: [Pin: Date] = [:]
        var revoked: [Pin: Revocation] = [:]
        var hasStoredNews: Bool = false
    }

    /// What the state file keeps of one list for the next run.
    private struct Record: Codable {
        let until: Date
        var unlisted: [Pin]
    }

    /// Seconds for all the lists of one look, and for those of a command that ends an outage.
    package static let usualWait: Double = 5
    package static let shortWait: Double = 3
    private static let period: Double = .hour
    private static let pauseAfterFailure: Double = 10 * 60
    private static let mostAtOnce: Int = 32
    private static let noTimeLeft: Failure = .system("there was no time left to fetch it")
    /// Entries of all the lists in memory.
    private static let mostEntries: Int = 500_000

    private let catalog: ReleaseCatalog
    private let state: StateAccess
    private let ownRoots: Set<Certificate>
    private let usesProxy: Bool
    private let memory: Locked<Memory> = Locked(Memory())

    package init(_ loaded: LoadedConfig, isDryRun: Bool = false) {
        catalog = loaded.catalog
        state = isDryRun ? loaded.state.dryRun : loaded.state
        ownRoots = Set(([catalog.roots] + catalog.releases.map(\.roots)).distinct(by: \.label).flatMap(\.certificates))
        usesProxy = loaded.options.environment["http_proxy"]?.isEmpty == false
    }

    /// The state file has learnt of a revocation since the config was loaded.
    package var hasStoredNews: Bool { memory.withLock { $0.hasStoredNews } }

    /// All that it has learnt of.
    package var revocations: [Revocation] { memory.withLock { Array($0.revoked.values) } }

    /// With what the staples say, and the lists that can be had within `seconds`.
    func adding(to all: [EndpointEvidence], within seconds: Double) -> [EndpointEvidence] {
        remember(all.flatMap(\.observations).compactMap(\.staple?.revocation))
        let result = look(up: all.flatMap(\.chains), within: seconds, trustsRecord: true)
        guard !result.revoked.isEmpty || !result.failures.isEmpty else { return all }
        return all.map { seen in
            var told = seen
            told.revocations = seen.chains.compactMap { result.revoked[$0.leaf] }.distinct
            told.revocationFailure = seen.chains.lazy.compactMap { result.failures[$0.leaf] }.first
            return told
        }
    }

    /// For pairs that may be put back. A revocation is often why, so no earlier run's answer will do.
    package func look(up chains: [Chain]) -> Result {
        look(up: chains, within: RevocationLists.shortWait, trustsRecord: false)
    }

    private func look(up chains: [Chain], within seconds: Double, trustsRecord: Bool) -> Result {
        let (now, deadline) = (Date(), steadySeconds() + seconds)
        var known = Result()
        var wanted: [Source: [Leaf]] = [:]
        for chain in chains.distinct(by: \.leaf) {
            let leaf = chain.leaf
            let (revocation, until) = memory.withLock { ($0.revoked[leaf.fingerprint], $0.unlisted[leaf.fingerprint]) }
            known.revoked[leaf] = revocation ?? catalog.revocation(of: leaf)
            guard known.revoked[leaf] == nil, until ?? now <= now, let (url, serial) = leaf.revocationSource,
                let path = catalog.path(of: chain, at: now), path.count > 1
            else { continue }
            let source = Source(
                url: url, issuer: path[1],
                mayBePrivate: path.contains(where: ownRoots.contains) && !chain.hasMozillaRoot)
            wanted[source, default: []].append((leaf, serial))
        }
        guard !wanted.isEmpty else { return known }
        let work = Locked((waiting: Array(wanted), result: known))
        inParallel(min(wanted.count, RevocationLists.mostAtOnce)) { [self] in
            while let (source, leaves) = work.withLock({ $0.waiting.popLast() }) {
                do throws(Failure) {
                    let found = try revocations(among: leaves, in: source, by: deadline, trustsRecord: trustsRecord)
                    work.withLock { $0.result.revoked.merge(found) { $1 } }
                } catch {
                    work.withLock {
                        for leaf in leaves { $0.result.failures[leaf.certificate] = "\(source.url.quoted): \(error)" }
                    }
                }
            }
        }
        let result = work.withLock { $0.result }
        remember(Array(result.revoked.values))
        return result
    }

    private func revocations(among leaves: [Leaf], in source: Source, by deadline: Double, trustsRecord: Bool)
        throws(Failure)
        -> [Certificate: Revocation]
    {
        let mark = "revocation list " + source.url
        let stored = state.cached(mark).flatMap { try? JSONDecoder().decode(Record.self, from: Data($0.utf8)) }
        let earlier = stored.flatMap { $0.until > Date() && $0.until <= Date() + RevocationLists.period ? $0 : nil }
        if trustsRecord, let earlier, Set(earlier.unlisted).isSuperset(of: leaves.map(\.certificate.fingerprint)) {
            note(earlier)
            return [:]
        }
        let (list, until) = try list(at: source, for: leaves[0].certificate, by: deadline)
        var found: [Certificate: Revocation] = [:]
        for (leaf, serial) in leaves { found[leaf] = list.revocation(of: leaf, serial: serial) }
        var record = Record(
            until: min(until, earlier?.until ?? until),
            unlisted: leaves.map(\.certificate).filter { found[$0] == nil }.map(\.fingerprint))
        note(record)
        let revoked = Set(found.keys.map(\.fingerprint))
        record.unlisted = (record.unlisted + (earlier?.unlisted ?? [])).distinct.filter { !revoked.contains($0) }
        state.setMark(mark, to: encodedJSON(record))
        return found
    }

    private func note(_ record: Record) {
        memory.withLock { memory in
            if memory.unlisted.count > 2 * Limits.endpoints { memory.unlisted = [:] }
            for leaf in record.unlisted { memory.unlisted[leaf] = record.until }
        }
    }

    private func list(at source: Source, for leaf: Certificate, by deadline: Double) throws(Failure) -> (
        list: RevocationList, until: Date
    ) {
        guard RevocationList.isOnWeb(source.url) else { throw .system("lists are fetched only by HTTP") }
        let server = source.url.split(separator: "/").prefix(2).joined(separator: "//")
        var blamed = server
        let (kept, failure) = memory.withLock { ($0.lists[source], $0.failures[source.url] ?? $0.failures[server]) }
        if let kept, kept.until > Date() { return kept }
        if let failure, failure.until > Date() { throw .system(failure.cause) }
        guard case let left = deadline - steadySeconds(), left > 0.1 else { throw RevocationLists.noTimeLeft }
        do throws(Failure) {
            var request = HTTPRequest(source.url)
            (request.timeout, request.followsRedirects) = (left, true)
            // A proxy is itself at a private address, and decides where it goes.
            if !source.mayBePrivate, !usesProxy { request.allowsAddress = { IPAddress(bytes: $0)?.isPublic == true } }
            let reply = try request.send()
            blamed = source.url
            let list = try RevocationList(try reply.requireSuccess(), for: leaf, issuer: source.issuer)
            let fresh = (list: list, until: min(list.nextUpdate ?? .distantFuture, Date() + RevocationLists.period))
            memory.withLock { memory in
                memory.lists = memory.lists.filter { $0.value.until > Date() }
                if memory.lists.values.reduce(list.count, { $0 + $1.list.count }) > RevocationLists.mostEntries {
                    memory.lists = [:]
                }
                memory.lists[source] = fresh
            }
            return fresh
        } catch {
            // One that was begun late has not had its chance.
            if steadySeconds() >= deadline, left < RevocationLists.shortWait / 2 { throw RevocationLists.noTimeLeft }
            memory.withLock { memory in
                memory.failures = memory.failures.filter { $0.value.until > Date() }
                memory.failures[blamed] = (error.description, Date() + RevocationLists.pauseAfterFailure)
            }
            throw error
        }
    }

    /// A revocation is for good, unless it is a hold.
    private func remember(_ all: [Revocation]) {
        let news = memory.withLock { memory in
            all.filter {
                $0.reason != .hold && catalog.settings.revocations[$0.certificate] == nil
                    && memory.revoked.updateValue($0, forKey: $0.certificate) == nil
            }
        }
        guard !news.isEmpty, state.add(news) else { return }
        memory.withLock { $0.hasStoredNews = true }
    }
}
