import Model
import Support
import Verdicts

package let bothRoots = Roots(certificates: [root, otherRoot], label: "the test roots")

/// Pins for `host`, by the names of their keys.
package func source(
    _ keys: [String], host: String = "api.test", client: Client = .generic, level: DeclaredPin.Level = .any,
    adjust: (inout Policy) -> Void = { _ in }
) -> PinSource {
    var policy = Policy(
        pattern: client.rules.read(pattern: host, includeSubdomains: false), place: Place("app", line: 1))
    policy.pins = keys.map { DeclaredPin(pin($0), level: level, place: policy.place) }
    policy.lists = [level]
    adjust(&policy)
    var draft = SourceDraft(file: "app", client: client)
    draft.policies = [policy]
    return draft.finish()
}

package let unreadableSource = PinSource.unreadable(InputError(file: "app", "is empty"))
package let sourceWithoutPins = SourceDraft(file: "app", client: .apple).finish()

package let crashingSource: PinSource = {
    var draft = SourceDraft(file: "app", client: .android)
    draft.problems = [SourceProblem(.configRejected, at: Place("app"), "It would crash.", fix: "Mend it.")]
    return draft.finish()
}()

package func release(
    _ version: String = "1", _ sources: PinSource..., share: Double? = nil, status: ReleaseInfo.Status = .live,
    tolerate: Double = 0, roots: Roots = bothRoots
) -> Release {
    Release(
        info: ReleaseInfo(app: "shop", version: version, share: share, status: status), sources: sources, roots: roots,
        tolerate: tolerate)
}

/// One release that pins the key in use and a backup.
package let soundRelease = release("1", source(["current", "backup"]), share: 100)

package func catalog(_ releases: Release..., adjust: (inout ReleaseCatalog.Settings) -> Void = { _ in })
    -> ReleaseCatalog
{
    var settings = ReleaseCatalog.Settings(roots: bothRoots)
    adjust(&settings)
    return ReleaseCatalog(releases: releases, settings: settings)
}
