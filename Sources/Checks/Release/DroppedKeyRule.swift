import Model
import Support
import Verdicts

/// The previous package held a served key in its compiled code, and the new one holds none of that chain's keys.
enum DroppedKeyRule: FleetRule {
    static let questions: Questions = .succession

    static func findings(in run: Run) -> [Finding] {
        guard let (new, old) = run.evidence.succession else { return [] }
        return run.evidence.endpoints.compactMap { seen in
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
                "\(old.info.name) holds the key of \(lost.label.quoted) in \(lost.entry), and \(new.info.name) holds it nowhere.",
                detail: "Either its code no longer pins \(host), or it pins another key and refuses what is served.",
                fix: "Put that pin back before this build ships. If that is meant, waive this finding.")
        }
    }
}
