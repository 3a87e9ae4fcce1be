import FoundationEssentials
import Model
import Support
import Verdicts

/// The table of public CAs is over a year old, and some release pins a key in it.
enum AuthorityTableRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard let day = KnownAuthority.tableDay, apps.time > day.start + 365 * .day,
            apps.catalog.releases.flatMap(\.sources).distinct(by: ObjectIdentifier.init).flatMap(\.policies).flatMap(
                \.pins
            ).contains(where: { KnownAuthority.of($0.pin) != nil })
        else { return [] }
        return [Finding(.caTableOld, .outlook(.oldTable(day)))]
    }
}
