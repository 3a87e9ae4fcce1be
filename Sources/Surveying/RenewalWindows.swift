import Config
import Documents
import FoundationEssentials
import Loading
import Model
import PKI
import Support
import System
import Transfer

/// Asks CAs when they want the served certificates renewed, as seldom as they say. Its work blocks.
package final class RenewalWindows: Sendable {
    private struct Memory {
        /// By endpoint and type of key.
        var windows: [String: RenewalWindow] = [:]
        /// Each directory's URL for these queries. Nil if its CA has none.
        var bases: [String: String?] = [:]
        var failures: [String: (cause: String, until: Date)] = [:]
    }

    private static let pauseMark: String = "renewal window pause "
    private static let timeout: Double = 5
    /// Seconds for all the queries of one look. The others wait for the next.
    private static let budget: Double = 10
    /// RFC 9773 leaves these to the client.
    private static let usualPause: Double = 6 * .hour
    private static let shortestPause: Double = 60
    private static let pauseAfterFailure: Double = .hour

    private let state: StateAccess
    /// Files of roots with which to try a directory, beside the system's.
    private let caFiles: [String]
    private let memory: Locked<Memory> = Locked(Memory())

    package init(_ loaded: LoadedConfig) {
        state = loaded.state
        let named = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "LEGO_CA_CERTIFICATES"].compactMap {
            loaded.options.environment[$0]
        }
        caFiles = (loaded.options.caFiles + loaded.config.caFiles + named).distinct
    }

    static func directory(of leaf: Certificate, in seen: EndpointEvidence) -> String? {
        guard seen.endpoint.asksForRenewalWindow else { return nil }
        return seen.endpoint.acmeDirectory ?? seen.files.lineages.first { $0.hasIssued(leaf) }?.directory
    }

    func adding(to all: [EndpointEvidence]) -> [EndpointEvidence] {
        let deadline = steadySeconds() + RenewalWindows.budget
        return all.map { seen in
            var withWindows = seen
            for leaf in seen.chains.map(\.leaf).filter({ $0.isCurrent(at: seen.time) }).distinct(by: \.key.kind.family)
            {
                guard let directory = RenewalWindows.directory(of: leaf, in: seen),
                    let identifier = leaf.renewalIdentifier
                else { continue }
                let name = RenewalWindows.mark(of: leaf, at: seen.endpoint)
                var window = stored(of: leaf, at: seen.endpoint)
                if window.map({ $0.nextQuery <= seen.time }) != false, steadySeconds() < deadline {
                    do throws(Failure) {
                        window = try ask(directory, about: identifier, leaf: leaf, after: window)
                        if let window { store(window, as: name) }
                    } catch {
                        withWindows.windowFailures.append(error.description)
                    }
                }
                withWindows.renewalWindows += [window].compactMap(\.self)
            }
            return withWindows
        }
    }

    /// With the last answers about the lineages' certificates. It asks nobody.
    package func addingStored(to all: [EndpointEvidence]) -> [EndpointEvidence] {
        all.map { seen in
            var withWindows = seen
            withWindows.renewalWindows = seen.files.lineages.compactMap(\.leaf).compactMap {
                stored(of: $0, at: seen.endpoint)
            }
            return seen.endpoint.asksForRenewalWindow ? withWindows : seen
        }
    }

    private static func mark(of leaf: Certificate, at endpoint: Endpoint) -> String {
        "renewal window \(endpoint.name) \(leaf.key.kind.family)"
    }

    private func stored(of leaf: Certificate, at endpoint: Endpoint) -> RenewalWindow? {
        let name = RenewalWindows.mark(of: leaf, at: endpoint)
        let window =
            memory.withLock { $0.windows[name] }
            ?? state.cached(name).flatMap { try? JSONDecoder().decode(RenewalWindow.self, from: Data($0.utf8)) }
        return window?.certificate == leaf.fingerprint ? window : nil
    }

    private func store(_ window: RenewalWindow, as name: String) {
        memory.withLock { $0.windows[name] = window }
        state.setMark(name, to: encodedJSON(window))
    }

    private func ask(_ directory: String, about identifier: String, leaf: Certificate, after earlier: RenewalWindow?)
        throws(Failure) -> RenewalWindow?
    {
        if let until = state.cached(RenewalWindows.pauseMark + directory).flatMap(Date.init(iso:)), until > Date() {
            throw .system("it has asked for a pause until \(until.iso)")
        }
        let known = memory.withLock { $0.bases[directory] }
        let base = if let known { known } else { try get(directory, of: directory).document["renewalInfo"]?.text }
        memory.withLock { $0.bases[directory] = .some(base) }
        guard let base else { return nil }
        let (document, pause) = try get(base + (base.hasSuffix("/") ? "" : "/") + identifier, of: directory)
        let dates = ["start", "end"].compactMap { document["suggestedWindow"]?[$0]?.text.flatMap(Date.init(iso:)) }
        guard dates.count == 2, dates[0] <= dates[1] else { throw .system("its answer holds no window") }
        guard dates[0] < leaf.notAfter else { throw .system("its window starts after the certificate has ended") }
        return RenewalWindow(
            certificate: leaf.fingerprint, start: dates[0], end: dates[1],
            explanation: document["explanationURL"]?.text, after: earlier,
            nextQuery: Date() + max(pause ?? RenewalWindows.usualPause, RenewalWindows.shortestPause))
    }

    private func get(_ url: String, of directory: String) throws(Failure) -> (document: Node, pause: Double?) {
        if let failure = memory.withLock({ $0.failures[url] }), failure.until > Date() { throw .system(failure.cause) }
        var cause = ""
        for caFile in [nil] + caFiles {
            var request = HTTPRequest(url, caFile: caFile)
            request.timeout = RenewalWindows.timeout
            do throws(Failure) {
                let reply = try request.send()
                if reply.isSuccess,
                    let document = try? JSONDocument.root(of: InputFile(name: "the answer", bytes: reply.body))
                {
                    return (document, reply.retryAfter)
                }
                if let pause = reply.retryAfter, [429, 503].contains(reply.status) {
                    state.setMark(RenewalWindows.pauseMark + directory, to: (Date() + pause).iso)
                }
                cause = reply.isSuccess ? "its answer is not JSON" : "it answered with status \(reply.status)"
            } catch {
                cause = error.description
                if error.kind == .untrusted { continue }
            }
            break
        }
        memory.withLock { memory in
            memory.failures = memory.failures.filter { $0.value.until > Date() }
            memory.failures[url] = (cause, Date() + RenewalWindows.pauseAfterFailure)
        }
        throw .system(cause)
    }
}
