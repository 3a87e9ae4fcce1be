import Model
import Support
import Verdicts

/// Says how far a package's compiled code was looked at, where that showed nothing.
enum CompiledCodeRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        let hasKeys = apps.keyHits != nil
        let ofReleases = apps.catalog.releases.filter { !apps.hasHits(in: $0) }.flatMap { release in
            release.packages.map { (Optional(release.info), $0) }
        }
        return (ofReleases + apps.loosePackages.map { (nil, $0) }).filter { $1.isTree != true }.map { release, code in
            Finding(
                .codeNotRead, release: release, place: Place(code.package), subject: code.package,
                .release(.codeNotRead(code, hadKeys: hasKeys))
            ).reporting(Gap(.codeNotRead, release: release))
        }
    }
}
