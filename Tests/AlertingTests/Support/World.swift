import Alerting
import Fixtures
import FoundationEssentials
import Model
import Support
import Verdicts

/// Servers, DNS, an app's file and a config, as they really are.
struct World {
    enum Key: String, CaseIterable { case current, backup, wrong, worse }

    struct Node {
        var key = Key.current
        var isUp = true
        var isInDNS = true

        var locksOut: Bool { isUp && (key == .wrong || key == .worse) }
    }

    struct Site {
        var nodes = [Node(), Node(isInDNS: false)]
        var isWatched = true
        var isWaived = false
    }

    static let hosts = ["api.test", "pay.test"]
    private static let chains = hosts.map { host in
        Dictionary(
            uniqueKeysWithValues: Key.allCases.map { ($0, chain(leaf(key($0.rawValue), hosts: [host]), issuer)) })
    }
    private static let app = release(
        "1", source(["current", "backup"], host: hosts[0]), source(["current", "backup"], host: hosts[1]), share: 100)

    var sites = hosts.map { _ in Site() }
    var isAppFileBroken = false

    static func address(of node: Int) -> String { "192.0.2.\(node + 1):443" }
    static func served(_ key: Key, at site: Int) -> Chain { chains[site][key]! }

    func endpoint(_ site: Int) -> Endpoint {
        var endpoint = Endpoint(HostPort(Host(canonical: World.hosts[site])!))
        endpoint.isWatched = sites[site].isWatched
        return endpoint
    }

    var loaded: ReleaseCatalog {
        catalog(isAppFileBroken ? release("1", unreadableSource) : World.app) { settings in
            settings.endpoints = sites.indices.map(endpoint)
            for site in sites.indices where sites[site].isWaived {
                var waiver = Waiver(code: .lockout, reason: "known")
                waiver.host = World.hosts[site]
                settings.waivers.append(waiver)
            }
        }
    }

    /// What a check sees: the nodes in DNS, and those with an open problem that still answer.
    func look(knowing problems: Problems, at time: Date) -> [EndpointEvidence] {
        sites.indices.filter { sites[$0].isWatched }.map { site in
            let nodes = sites[site].nodes
            let listed = nodes.indices.filter { nodes[$0].isInDNS }
            let faulty =
                listed.contains { nodes[$0].isUp } ? problems.faultyAddresses(of: endpoint(site), at: time) : []
            let former = nodes.indices.filter { !nodes[$0].isInDNS && faulty.contains(World.address(of: $0)) }
            var seen = look(at: listed + former.filter { nodes[$0].isUp }, of: site, as: endpoint(site), at: time)
            seen.formerAddresses = former.map(World.address)
            return seen
        }
    }

    /// What `--connect` sees.
    func look(atOnly node: Int, of site: Int, at time: Date) -> EndpointEvidence {
        var redirected = endpoint(site)
        redirected.isRedirected = true
        return look(at: [node], of: site, as: redirected, at: time)
    }

    private func look(at indices: [Int], of site: Int, as endpoint: Endpoint, at time: Date) -> EndpointEvidence {
        let observations = indices.map { index in
            let node = sites[site].nodes[index]
            return Observation(
                endpoint: endpoint.name, address: World.address(of: index),
                chain: node.isUp ? World.served(node.key, at: site) : nil,
                failure: node.isUp ? nil : .noHandshake("connection refused"))
        }
        let noAddress = Observation(
            endpoint: endpoint.name, address: nil, chain: nil, failure: .noHandshake("no such name"))
        return EndpointEvidence(endpoint, observations: observations.isEmpty ? [noAddress] : observations, at: time)
    }
}
