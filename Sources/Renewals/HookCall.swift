import Support
import System

/// What an ACME client tells its hook.
package struct HookCall: Sendable {
    package enum Moment: String, Sendable {
        case beforeOrder = "before-order"
        case afterOrder = "after-order"
    }

    package let client: String
    package var chain: String
    package var key: String
    /// The issuer's certificate, for a client whose chain file may lack it.
    package var issuer: String?
    /// The chain before this renewal, if the client has kept it.
    package var previous: String?
    /// Where the client's settings for this certificate are.
    package var lineage: String?
    /// Where the client's other lineages are.
    package var home: String?
    /// The client has not switched its files yet, and will not if the hook fails.
    package var isVeto: Bool = false
    /// If the hook fails, the client skips its later hooks or certificates.
    package var stopsOnFailure: Bool = false
    /// Set if the client has no new certificate.
    package var moment: Moment?
    /// pinwatch's own folder for the lineage, if it has one.
    package var keptFolder: String?

    /// Names the certificate's files from one renewal to the next.
    package var lastingName: String

    package init(client: String, chain: String, key: String) {
        self.client = client
        self.chain = chain
        self.key = key
        lastingName = chain
    }

    /// Nil if no client has called, or for an event of dehydrated that needs nothing done. It sends unknown ones on purpose.
    package static func detect(event: [String], environment: [String: String]) throws(Failure) -> HookCall? {
        for client in acmeClients {
            guard var call = try client.hookCall(event: event, environment: environment) else { continue }
            call.moment = environment[HookScript.momentVariable].flatMap(Moment.init)
            return call
        }
        return nil
    }

    /// `list` gives the chains in a folder, oldest first.
    static func version(before chain: String, list: (String) -> [String]) -> String? {
        let present = Files.resolved(chain) ?? chain
        let versions = list(present.folder)
        return versions.firstIndex(of: present).flatMap { versions[..<$0].last }
    }
}

extension [String: String] {
    /// The first of these variables that is set and not empty.
    func firstValue(of names: String...) -> String? { names.compactMap { self[$0] }.first { !$0.isEmpty } }
}
