import Model
import Support
import Verdicts

/// pinwatch reads PEM more leniently than a server does.
enum UnloadableFileRule: CandidateRule {
    static let questions: Questions = .validity

    static func findings(for judged: JudgedCandidate) -> [Finding] {
        weakExtras(in: judged)
            + judged.candidate.loadErrors.map { error in
                Finding(
                    .unloadableFile, place: error.place, subject: error.place.file,
                    "A server that uses OpenSSL, such as nginx, would not load \(error.place.file) as it is meant.",
                    detail: error.cause.first?.isLowercase == true ? "\(error)." : error.cause,
                    fix: "Save it as plain ASCII, with each BEGIN and END line alone and at the start of its line.")
            }
    }

    /// OpenSSL's default security level refuses a whole chain file for one weak certificate, even one that no client
    /// needs. A server that has such a certificate already is set to take it.
    private static func weakExtras(in judged: JudgedCandidate) -> [Finding] {
        let chain = judged.candidate.chain
        guard let path = judged.fleet.path(of: chain, at: judged.time) else { return [] }
        let known = path + (judged.candidate.replaced?.served ?? [])
        let weak = chain.served.filter {
            $0.key.isBreakable || ($0.traits.contains(.weakSignature) && !$0.isSelfSigned)
        }
        return weak.filter { !known.contains($0) }.map { extra in
            Finding(
                .unloadableFile, subject: extra.fingerprint.base64,
                "A server that uses OpenSSL, such as nginx, would not load the chain for \(chain.leaf.label).",
                detail: "It holds \(extra.label.quoted), whose key or signature is too weak.",
                fix: "Take that certificate out of the file. The chain is valid without it.")
        }
    }
}
