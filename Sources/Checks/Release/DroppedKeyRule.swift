import Model
import Support
import Verdicts

/// The previous package held a served key in its compiled code, and the new one holds none of that chain's keys.
enum DroppedKeyRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard let (new, old) = apps.succession else { return [] }
        return apps.served.compactMap { seen in
            let hits = seen.files.keyHits
            let host = seen.endpoint.host
            guard let lost = old.unexplained(among: hits, at: host, matched: nil).first(where: { $0.failure == nil }),
                new.unexplained(among: hits, at: host, matched: nil).isEmpty,
                !new.constrains(host) || old.constrains(host),
                !hits.contains(where: { hit in
                    hit.hashes == lost.hashes && new.packages.contains { $0.identity == hit.code }
                })
            else { return nil }
            return Finding(
                .pinDropped, endpoint: seen.endpoint.name, release: new.info, place: Place(new.sources[0].file),
                subject: lost.entry,
                .release(.keyDropped(lost, from: old.info)))
        }
    }
}
