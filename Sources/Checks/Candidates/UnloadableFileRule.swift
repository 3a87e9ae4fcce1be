import Model
import Support
import Verdicts

/// pinwatch reads PEM more leniently than a server does.
enum UnloadableFileRule: CandidateRule {
    static func findings(for judged: JudgedCandidate) -> [Finding] {
        weakExtras(in: judged)
            + judged.candidate.loadErrors.map { error in
                Finding(
                    .unloadableFile, place: error.place, subject: error.place.file,
                    .candidate(.unloadable(error)))
            }
    }

    /// OpenSSL's default security level refuses a whole chain file for one weak certificate, even one that no client
    /// needs. A server that has such a certificate already is set to take it.
    private static func weakExtras(in judged: JudgedCandidate) -> [Finding] {
        let chain = judged.candidate.chain
        guard let path = judged.catalog.path(of: chain, at: judged.time) else { return [] }
        let known = path + (judged.candidate.replaced?.served ?? [])
        let weak = chain.served.filter {
            $0.key.isBreakable || ($0.traits.contains(.weakSignature) && !$0.isSelfSigned)
        }
        return weak.filter { !known.contains($0) }.map { extra in
            Finding(
                .unloadableFile, subject: extra.fingerprint.base64,
                .candidate(.weakExtra(extra, leaf: chain.leaf)))
        }
    }
}
