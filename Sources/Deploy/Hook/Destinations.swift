import Model
import Support
import Surveying
import System
import Verdicts

/// Where one renewed certificate goes. It never takes the place of another lineage's.
struct Destinations {
    struct Destination {
        let target: InstallTarget?
        let then: String?
        /// The chain that is there.
        let installed: Chain?
        /// False if that is another site's, or another lineage's.
        var isRelated: Bool = true
    }

    private(set) var all: [Destination] = []

    /// `endpoints` would serve `leaf`. `others` gives the lineages on the machine, of which `lineage` is its own.
    init(
        of leaf: Certificate, from lineage: Lineage?, serving endpoints: [Endpoint], settings: HookSettings,
        catalog: ReleaseCatalog,
        survey: inout DiskSurvey, others: () -> [Lineage]
    ) {
        let listed = catalog.settings.endpoints
        let served = listed.filter { own in endpoints.contains { $0.name == own.name } }
        let then = settings.then ?? served.lazy.compactMap(\.then).first
        if let path = settings.installTo {
            let known = listed.flatMap(\.installTargets).first { Files.isSame($0.path, path) }
            let target = InstallTarget(path).like(known)
            all = [Destination(target: target, then: then, installed: survey.lastChain(in: target))]
        } else {
            let hasOwn = served.contains { !$0.installTargets.isEmpty }
            for endpoint in listed {
                for target in endpoint.installTargets where target.takes(leaf) {
                    let installed = survey.lastChain(in: target)
                    // A folder counts also if the new certificate has lost its endpoint's name, so that this is noticed.
                    let isPredecessor = installed.map { old in
                        old.leaf.sharesName(with: leaf)
                            && (lineage?.hasIssued(old.leaf) == true
                                || (!hasOwn && Set(leaf.hostNames).isSubset(of: old.leaf.hostNames)))
                    }
                    guard served.contains(where: { $0.name == endpoint.name }) || isPredecessor == true else {
                        continue
                    }
                    all.append(Destination(target: target, then: settings.then ?? endpoint.then, installed: installed))
                }
            }
            all = all.grouped(by: \.target?.path).map { same in same.first { $0.then != nil } ?? same[0] }
        }
        guard !all.isEmpty else {
            all = [Destination(target: nil, then: then, installed: nil)]
            return
        }
        keepOwn(of: leaf, from: lineage, isForced: settings.isForced, others: others)
    }

    /// If no folder is its own, all are kept, so that the hook says why it left them alone.
    private mutating func keepOwn(of leaf: Certificate, from lineage: Lineage?, isForced: Bool, others: () -> [Lineage])
    {
        func isSameType(_ old: Certificate?) -> Bool { old?.key.kind.family == leaf.key.kind.family }
        let isSure = all.allSatisfy { place in place.installed.map { lineage?.hasIssued($0.leaf) == true } ?? true }
        let otherLineages = isSure ? [] : others()
        let claiming = lineage ?? otherLineages.first { $0.leaf == leaf }
        let hasSameType = all.contains { isSameType($0.installed?.leaf) || $0.target?.keyType != nil }
        let typedFormats = all.compactMap(\.target).filter { $0.keyType != nil }.map(\.format)
        let related = all.filter { place in
            guard let old = place.installed?.leaf else {
                return place.target.map { $0.keyType != nil || !typedFormats.contains($0.format) } ?? true
            }
            guard old.sharesName(with: leaf), isSameType(old) || !hasSameType else { return false }
            // A pair that is given by hand may follow one of any lineage, if it has the same type of key.
            return claiming?.mayHaveIssued(old, among: otherLineages)
                ?? (isSameType(old) || !otherLineages.contains { $0.claims(old) })
        }
        guard related.isEmpty else { return all = related }
        for index in all.indices {
            all[index].isRelated = isForced && all[index].installed?.leaf.sharesName(with: leaf) == true
        }
    }
}

extension InstallTarget {
    /// With the form that the config gives the same place.
    fileprivate func like(_ known: InstallTarget?) -> InstallTarget {
        var added = InstallTarget(path, format: known?.format ?? format)
        added.isFile = known?.isFile ?? false
        return added
    }
}
