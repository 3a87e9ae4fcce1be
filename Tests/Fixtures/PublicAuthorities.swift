import FoundationEssentials
import Model
import Support
import Verdicts

/// The pins of public CAs, by their names.
package func publicPins(_ names: String...) -> [Pin] { names.map { authorityPins[$0]! } }

private let authorityPins = Dictionary(KnownAuthority.all.map { ($0.name, $0.pin) }) { first, _ in first }

/// The lowest root of each route of these CAs.
package func rootPins(of ids: String...) -> [Pin] {
    IssuingRoute.all.filter { ids.contains($0.authorityID) }.map(\.root.pin).distinct
}

/// A chain of 90 days on `route`, issued at `time`.
package func chain(on route: IssuingRoute, issuer: Pin? = nil, at time: Date = now - .day) -> Chain {
    let kind = [.ec(curve: "P-256"), .ec(curve: "P-384"), PublicKey.Kind.rsa(bits: 2048)].first(where: route.takes)!
    return route.chain(
        for: Certificate(madeUpFor: api, key: key("current", kind), at: time), issuer: issuer ?? route.issuers[0],
        trusted: [])
}

/// The first route of a CA.
package func route(_ id: String) -> IssuingRoute { IssuingRoute.all.first { $0.authorityID == id }! }

/// One app with these pins, under the system's roots.
package func app(
    pinning pins: [Pin], on range: String? = "android-10..", client: Client = .android, at listed: Endpoint? = nil
) -> ReleaseCatalog {
    let pinned = source([], client: client) { policy in
        policy.pins = pins.map { DeclaredPin($0, level: .any, place: policy.place) }
    }
    return catalog(release("1", pinned, share: 100, roots: .system).on(range.map { .range($0) } ?? [])) {
        ($0.roots, $0.endpoints) = (.system, [listed].compactMap(\.self))
    }
}

package func endpoint(managedBy provider: Provider?) -> Endpoint {
    var managed = endpoint
    (managed.managedBy, managed.owner) = (provider, "us")
    return managed
}
