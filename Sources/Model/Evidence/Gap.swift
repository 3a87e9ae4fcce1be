import Support

/// Something that could not be read, reached or decided. A run with a gap has not earned "fine", unless the gap is
/// minor, and the problems that rest on a gap stay open.
package struct Gap: Hashable, Sendable {
    package enum Kind: Comparable, Sendable {
        /// True of most machines or apps, or within `tolerate`. It is `info`.
        case minor
        /// Leaves a question open that is not a verdict. It is a warning, which can be waived.
        case openQuestion
        /// Leaves a verdict unknown. The exit code is never 0, whatever `--fail-on` or a waiver says.
        case unknownVerdict
    }

    /// What a file was needed for.
    package enum Input: Sendable {
        case config, pins, roots, spareKey, earlierKeys, renewal, installFolder, stateFile, feedInput
    }

    package enum Cause: Hashable, Sendable {
        case unreadable(Input, InputError)
        /// An app's file declares no pin, or would crash its client, so nothing tells which keys the users accept.
        case pinsLost
        /// An app's file leaves some of its pins to the build or to run time.
        case pinsUndecided(file: String)
        /// A package's compiled code was searched at most, and showed nothing.
        case codeNotRead
        /// A verdict rests on a rule or a store that is not confirmed for its device.
        case deviceAssumed
        /// The CA could not be asked for its renewal window.
        case renewalWindowUnknown
        /// For the leaves with these fingerprints.
        case revocationUnknown([Pin])
        case remoteSetUnknown
        case stagingUnknown
        case unwatchedPattern
        /// One release's verdict at one endpoint, or with no release the chain's validity.
        case verdictUnknown
        /// Some address did not complete a handshake, or was not looked up.
        case noChain
        case notProbedYet
        case addressSkipped
        case nextKeyUnknown
        case noLineage
        case filesSkipped([String])
        /// Files of an ACME client that the config does not name, or that only its user may read.
        case lineageSkipped(InputError)
        /// The hook's folder has no pair yet.
        case nothingInstalled(folder: String)
        case notInstalled(InputError)
        case alertNotSent(InputError)
        /// By the name of its queue.
        case channelFails(name: String, how: String)
        case feedUnavailable(feed: String, cause: String)
        /// The state file was deleted or replaced, and has been made again.
        case stateLost(path: String)
        case reloadRefused(cause: String)
        /// One of the daemon's own certificates could not be read again, or is running out.
        case listenerCertificate(path: String, cause: String)
        /// The releases are those of the last good copy, which was made at `copyFrom`.
        case centreUnavailable(centre: String, cause: String, copyFrom: String)
        case notWritten(InputError, purpose: String)
        /// What other machines report could not be read, or one of them has stopped reporting.
        case machinesUnavailable
        case machineSilent
        /// A machine reports a gap of its own, in these inputs.
        case onMachine(Inputs)
        /// This run does not look at them.
        case notLookedAt(Inputs)
        case behind(overdue: Int, total: Int)
        /// A stateless daemon was asked for its status.
        case nothingScheduled
    }

    package let cause: Cause
    package var kind: Kind
    /// Nil if it is about no single endpoint.
    package var endpoint: HostPort?
    /// Empty if it is about all addresses. A nil among them is a name that did not resolve.
    package var addresses: [String?] = []
    /// Nil if it is about no single release.
    package var release: ReleaseInfo?

    package init(_ cause: Cause, kind: Kind? = nil, endpoint: HostPort? = nil, release: ReleaseInfo? = nil) {
        self.cause = cause
        self.kind = kind ?? cause.usualKind
        self.endpoint = endpoint
        self.release = release
    }

    /// What it leaves unseen.
    package var inputs: Inputs {
        switch cause {
        case .notProbedYet, .nothingScheduled, .machinesUnavailable, .machineSilent: .all
        case .onMachine(let inputs), .notLookedAt(let inputs): inputs
        // A problem that was seen at an address ends only when that address is seen again.
        case .noChain: addresses.isEmpty ? .verdicts : .packageKeys
        case .verdictUnknown, .unreadable(.roots, _): .verdicts
        case .unreadable(.pins, _), .pinsLost: .pins
        case .remoteSetUnknown: [.pins, .remoteSets]
        case .pinsUndecided, .filesSkipped: .file
        case .unreadable(.spareKey, _): .spareKeys
        case .unreadable(.earlierKeys, _): .packageKeys
        case .unreadable(.renewal, _), .noLineage, .lineageSkipped: [.lineages, .lineagesIfAny]
        case .unreadable(.installFolder, _), .nothingInstalled: .installFolder
        case .renewalWindowUnknown: .renewalWindow
        case .revocationUnknown: .revocations
        case .nextKeyUnknown: .nextKey
        case .stagingUnknown: .staging
        case .unreadable(.config, _), .unreadable(.stateFile, _), .unreadable(.feedInput, _), .addressSkipped,
            .unwatchedPattern, .notInstalled,
            .alertNotSent, .feedUnavailable, .stateLost, .codeNotRead, .deviceAssumed, .channelFails, .reloadRefused,
            .behind,
            .listenerCertificate, .centreUnavailable, .notWritten:
            []
        }
    }

    /// Set if pinwatch could not do its job, which gives exit code 3.
    package var error: InputError? {
        switch cause {
        case .unreadable(_, let error), .notInstalled(let error), .alertNotSent(let error): error
        case .nothingScheduled:
            InputError(file: "--stateless", "nothing is probed on a schedule, so there is no status; ask /probe")
        default: nil
        }
    }
}

extension Gap.Cause {
    fileprivate var usualKind: Gap.Kind {
        switch self {
        case .verdictUnknown, .noChain, .notProbedYet, .nothingScheduled, .unreadable(.earlierKeys, _): .unknownVerdict
        case .addressSkipped, .filesSkipped, .nothingInstalled, .codeNotRead, .deviceAssumed, .renewalWindowUnknown,
            .revocationUnknown,
            .lineageSkipped:
            .minor
        default: .openQuestion
        }
    }
}
