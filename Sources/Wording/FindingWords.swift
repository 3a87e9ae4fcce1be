import Checks
import Model
import Support

extension Finding {
    /// For one that comes in words.
    package init(
        _ code: FindingCode, severity: Severity? = nil, endpoint: HostPort? = nil, addresses: [String] = [],
        release: ReleaseInfo? = nil, subject: String = "", cause: String? = nil, _ headline: String,
        detail: String? = nil, fix: String
    ) {
        self.init(
            code, severity: severity, endpoint: endpoint, addresses: addresses, release: release, subject: subject,
            cause: cause, .worded(Words(headline, detail: detail, fix: fix)))
    }

    /// What happened, who is hit, and what to do next. Words that are set take the place of the fact.
    package var words: Words {
        get {
            var words = wordsOfFact
            if isOldFault { words.detail = sentences(words.detail, "That was so before this renewal too.") }
            if let stance { words.fix = fix(words.fix, given: stance) }
            return words
        }
        set { (fact, stance, isOldFault) = (.worded(newValue), nil, false) }
    }

    package var headline: String { words.headline }
    package var detail: String? { words.detail }
    package var fix: String { words.fix }
    package var message: String {
        let words = words
        return sentences(words.headline, words.detail)
    }

    /// Findings of one code and severity that share this are told as one.
    package var cause: String { sharedCause ?? headline }
    package var causeKey: String { Finding.key(of: code, cause: cause) }

    private var wordsOfFact: Words {
        switch fact {
        case .refusal(let fact): words(for: fact)
        case .chain(let fact): words(for: fact)
        case .candidate(let fact): words(for: fact)
        case .renewal(let fact): words(for: fact)
        case .outlook(let fact): words(for: fact)
        case .hook(let fact): words(for: fact)
        case .pins(let fact): words(for: fact)
        case .release(let fact): words(for: fact)
        case .outside(let fact): words(for: fact)
        case .gap(let cause, let hosts): words(for: cause, bearingOn: hosts)
        case .worded(let words): words
        }
    }

    private func fix(_ usual: String, given stance: Stance) -> String {
        switch stance {
        case .uncompared: "Give `--replaces` the chain in use, to see whether these devices refuse that too. " + usual
        case .lossAccepted: "Nothing: the config accepts the loss of these users."
        case .doNotDeploy: "Do not deploy this chain. " + usual
        case .letThrough(let rollback):
            "It has been let through. While the earlier pair is valid, `\(rollback)` puts that back."
        case .stopRotation(let isServed):
            sentences(isServed ? "Put the old key back." : "Do not switch yet.", code == .lockout ? nil : usual)
        }
    }

    // The parts of a finding, as sentences name them.
    var label: String { hostLabel ?? "" }
    var hostName: String { host ?? "" }
    var users: String { release?.title ?? "" }
    var build: String { release?.name ?? "" }
    var file: String { place?.file ?? "" }
}

func sentences(_ all: String?...) -> String { all.compactMap(\.self).joined(separator: " ") }
