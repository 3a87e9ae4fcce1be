import Model
import Support

/// pinwatch reads PEM more leniently than a server does.
enum UnloadableFileRule: CandidateRule {
    static let questions: Questions = .validity

    static func findings(for judged: JudgedCandidate) -> [Finding] {
        judged.candidate.loadErrors.map { error in
            Finding(
                .unloadableFile, place: error.place, subject: error.place.file,
                "A server that uses OpenSSL, such as nginx, would not load \(error.place.file) as it is meant.",
                detail: error.cause,
                fix: "Save it as plain ASCII, with each BEGIN and END line alone and at the start of its line.")
        }
    }
}
