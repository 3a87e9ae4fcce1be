import Model
import Support
import Verdicts

extension Finding {
    /// A flaw in the pins at `place`. `key` tells it from others of its code for that file and host.
    init(_ code: FindingCode, at place: Place, host: String?, key: String = "", _ fact: PinFact) {
        self.init(code, place: place, subject: "\(place.file) \(key)", .pins(fact))
        self.host = host
    }

    func about(_ release: Release) -> Finding {
        var finding = self
        finding.release = release.info
        return finding
    }

    func noteOnly(if isBeyondChange: Bool) -> Finding {
        var finding = self
        if isBeyondChange { finding.severity = .info }
        return finding
    }
}
