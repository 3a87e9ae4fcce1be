import Documents
import Model
import PKI
import PinReading
import Support
import Verdicts

/// One `<trust-anchors>` element.
struct StatedAnchors {
    var anchors: Anchors
    /// Where `overridePins` is on, for any store.
    var overrides: [Place] = []
    /// It names the user's store, or a file of the app.
    var hasPrivateRoots: Bool = false

    /// What applies when no level states any.
    init(platformDefaultAt place: Place) {
        anchors = Anchors(place: place)
        anchors.trustsDevice = true
    }

    init(_ element: Element, isDebug: Bool, resources: any AndroidResources, draft: inout SourceDraft)
        throws(InputError)
    {
        anchors = Anchors(place: element.place)
        for entry in element.children(named: "certificates") {
            let overridesPins = entry.flag("overridePins", default: isDebug)
            if overridesPins { overrides.append(entry.place) }
            hasPrivateRoots = hasPrivateRoots || !["system", "wfa"].contains(entry.attributes["src"])
            switch entry.attributes["src"] {
            case "system":
                anchors.trustsDevice = true
                anchors.deviceOverridesPins = anchors.deviceOverridesPins || overridesPins
            case "user", "wfa":
                break
            case let reference? where reference.trimmed.hasPrefix("@"):
                guard let file = try resources.file(reference.trimmed) else {
                    anchors.missing.append(reference)
                    draft.undecided(at: entry.place, "which certificates \(reference) holds: its file was not found")
                    continue
                }
                for certificate in try KeyMaterial(file).requireCertificates() {
                    anchors.bundled[certificate] = anchors.bundled[certificate] == true || overridesPins
                }
            case let other:
                draft.reject(
                    at: entry.place, other.map { "the src \($0.quoted) is unknown" } ?? "<certificates> has no src")
            }
        }
    }

    /// Adds a debuggable build's anchors. Where one is in both, `overridePins` wins.
    mutating func add(_ debug: StatedAnchors) {
        anchors.trustsDevice = anchors.trustsDevice || debug.anchors.trustsDevice
        anchors.deviceOverridesPins = anchors.deviceOverridesPins || debug.anchors.deviceOverridesPins
        anchors.bundled.merge(debug.anchors.bundled) { $0 || $1 }
        anchors.missing += debug.anchors.missing
        overrides += debug.overrides
    }
}
