import FoundationEssentials
import Model
import Support

/// What the admission webhook did with one write that bears on pinned hosts.
package struct AdmissionOutcome: Sendable {
    package enum Action: String, Sendable { case admitted, denied, overridden }

    package let object: ObjectName
    /// The account that wrote it.
    package let user: String
    /// Never empty.
    package let endpoints: [HostPort]
    package let key: Pin
    /// The same for each retry of one renewal, and for its successor.
    package let scope: Scope
    package var action: Action = .admitted
    /// The denials of other objects that are over if this one is admitted.
    package var alsoEnds: [Scope] = []
    package var reasons: [Finding] = []
    package var fix: String = ""
    /// What the annotation beside an override says.
    package var overrideReason: String?
    /// Nil for a request.
    package var issued: Certificate?
    /// The certificate in use, and whether a probe has seen it served.
    package var replaced: Certificate?
    package var isReplacedServed: Bool = false
    /// The object holds a CA, whose certificate no host serves as its own.
    package var isOfAuthority: Bool = false
    package var isDeletion: Bool = false

    package init(_ object: ObjectName, user: String, endpoints: [HostPort], key: Pin, scope: Scope) {
        self.object = object
        self.user = user
        self.endpoints = endpoints
        self.key = key
        self.scope = scope
    }

    /// Tells it from other attempts. cert-manager signs a request anew each time, so that goes by its key.
    package var subject: String { "\(scope.storedName) \((issued?.fingerprint ?? key).base64)" }
}
