import Checks
import Documents
import Kubernetes
import Model
import Renewals
import Support

/// The annotations that admit what would be denied. They stay on a Secret, so each excuses no more than it must.
struct AdmissionOverride {
    static let allowAnnotation: String = "pinwatch/allow-pin"
    /// No app is served this certificate. The value says why.
    static let ignoreAnnotation: String = "pinwatch/ignore"
    static let reasonAnnotation: String = "pinwatch/reason"
    static let warning: String = "This is admitted only because of its annotation."

    /// What `allow-pin` may hold, the best first. None for a pair that no server could load.
    let hashes: [Pin]

    /// A key's pin admits the change to that key, and a refusal by pins. Any other fault of a later certificate for it
    /// takes that certificate's own fingerprint.
    init(_ outcome: AdmissionOutcome) {
        let isLoadable = !outcome.reasons.contains { [.keyMismatch, .unloadableFile].contains($0.code) }
        let isAboutKey =
            outcome.replaced?.pin != outcome.key || outcome.issued == nil
            || outcome.reasons.allSatisfy { $0.gap != nil || $0.code == .lockout && !$0.isLockoutByDevices }
        hashes = isLoadable ? [isAboutKey ? outcome.key : nil, outcome.issued?.fingerprint].compactMap(\.self) : []
    }

    func isGiven(by request: AdmissionRequest) -> Bool {
        let text = request.object?.annotation(AdmissionOverride.allowAnnotation)?.text ?? ""
        let allowed = text.split { $0 == "," || $0.isWhitespace }.compactMap { Pin(pasted: String($0)) }
        return hashes.contains(where: allowed.contains)
            || request.object?.annotation(AdmissionOverride.ignoreAnnotation)?.text?.isEmpty == false
    }

    static func reason(in request: AdmissionRequest) -> String? {
        [reasonAnnotation, ignoreAnnotation].lazy.compactMap { request.object?.annotation($0)?.text }.first.map {
            String($0.prefix(Limits.reasonCharacters))
        }
    }
}
