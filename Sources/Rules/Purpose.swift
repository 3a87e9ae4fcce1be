import Model

/// Why an evaluation is made. This is the one place that says which questions each command asks.
package enum Purpose: Equatable, Sendable {
    /// `check`, `report` and `demo`, for everything that is watched.
    case checkAll
    /// `check HOST` and `/probe`.
    case checkHosts
    /// The daemon asks the questions of `checkAll` in two parts: these after each batch of probes,
    case daemonRound
    /// and these now and then.
    case daemonReview
    case gate
    /// `gate`, for a key whose certificates do not exist yet.
    case key
    case hook
    /// What follows from a decision of the admission webhook.
    case admission
    case rotation
    case pinSet
    case renewal
    case forecast
    case lint
    /// `lint NEW --previous OLD`.
    case releaseGate
    case inspect
    case transparency
    /// One poll of the Certificate Transparency source at this position in the config.
    case feed(Int)
    case failureReports
    /// `fleet`, and the daemon's reading of other machines.
    case machines
    /// Only the gaps in the evidence are to be reported.
    case gaps

    /// What is asked of the endpoints and of the fleet.
    var questions: Questions {
        switch self {
        case .checkAll: [.ofServers, .ofApps, .coverage, .monitor, .machines]
        case .checkHosts: [.ofServers, .ofApps, .monitor, .machines]
        case .daemonRound: [.ofServers, .monitor]
        case .daemonReview: [.ofApps, .coverage]
        case .gate: [.inputs, .appFiles, .releaseList]
        case .key: [.inputs, .releaseList, .comingKeys]
        case .hook: [.inputs, .releaseList, .reach]
        case .rotation: [.inputs, .reach, .validity]
        case .pinSet: [.inputs, .reach, .ofChains, .pinsInUse, .appFiles, .pinDesign, .placeholders, .coverage]
        case .renewal: [.inputs, .renewal, .renewalRecord, .lineages]
        case .forecast: [.inputs, .reach, .validity, .access, .renewal, .outlook, .forecast, .machines]
        case .lint: [.ofApps, .upkeep, .pinsInUse, .placeholders, .audit]
        case .releaseGate: [.ofApps, .validity, .access, .pinsInUse, .placeholders, .succession]
        case .inspect: [.inputs, .succession]
        case .gaps: [.inputs]
        case .admission: [.admissions]
        case .machines: [.machines]
        case .transparency: [.inputs, .logs]
        case .feed: [.logs]
        case .failureReports: [.failureReports]
        }
    }

    /// What is asked of a candidate.
    var candidateQuestions: Questions {
        switch self {
        case .rotation: [.validity, .access]
        case .hook: [.ofChains, .changes]
        default: .ofChains
        }
    }

    var decides: Bool { [.gate, .key, .hook, .rotation, .pinSet].contains(self) }
    /// Its answer rests on the releases' verdicts, and not on their files alone.
    var restsOnVerdicts: Bool { ![.lint, .inspect, .daemonReview, .gaps].contains(self) }
    /// It is about all hosts, and not only those in the evidence.
    var isAboutAllHosts: Bool {
        [.checkAll, .daemonReview, .lint, .releaseGate, .inspect, .pinSet, .machines].contains(self)
    }

    /// Devices keep a signed set once they have it, so one is held to more than an app that can be built again.
    var criticalCodes: Set<FindingCode> {
        self == .pinSet ? [.noBackupPin, .unwatchedPattern, .unreachable, .neverMatches] : []
    }

    /// The scope of its findings that are about no single endpoint, and not about the monitor.
    var scope: Scope? {
        switch self {
        case .daemonRound, .machines: nil
        case .feed(let position): .feed(position)
        case .failureReports: .failureReports
        default: .fleet
        }
    }
}

/// The questions that rules answer.
struct Questions: OptionSet, Sendable {
    let rawValue: UInt32

    /// Could everything be read that the answer rests on?
    static let inputs: Questions = Questions(rawValue: 1 << 0)
    /// Did every address complete a handshake?
    static let reach: Questions = Questions(rawValue: 1 << 1)
    /// Does the chain pass ordinary validation?
    static let validity: Questions = Questions(rawValue: 1 << 2)
    /// Do all users connect, and safely?
    static let access: Questions = Questions(rawValue: 1 << 3)
    /// Is the chain likely to keep working?
    static let upkeep: Questions = Questions(rawValue: 1 << 4)
    /// Do the pins suit the chain in use and the keys on file?
    static let pinsInUse: Questions = Questions(rawValue: 1 << 5)
    /// Will the next renewal get through, with a key that users accept?
    static let renewal: Questions = Questions(rawValue: 1 << 6)
    /// Have renewals been happening?
    static let renewalRecord: Questions = Questions(rawValue: 1 << 7)
    /// Does every pinned host have a lineage, and every lineage a host?
    static let lineages: Questions = Questions(rawValue: 1 << 8)
    /// Is a lifetime cut or a change of CA near?
    static let outlook: Questions = Questions(rawValue: 1 << 9)
    /// Is enough known to look three years ahead?
    static let forecast: Questions = Questions(rawValue: 1 << 10)
    /// How does a candidate differ from the chain that it replaces?
    static let changes: Questions = Questions(rawValue: 1 << 11)
    /// Do the apps' files work as written?
    static let appFiles: Questions = Questions(rawValue: 1 << 12)
    /// Are the pins well chosen?
    static let pinDesign: Questions = Questions(rawValue: 1 << 13)
    /// Is any pin a placeholder? A served chain shows nothing new about that.
    static let placeholders: Questions = Questions(rawValue: 1 << 14)
    /// Are the releases and their remote sets current, and release builds?
    static let releaseList: Questions = Questions(rawValue: 1 << 15)
    /// Is every pinned pattern watched?
    static let coverage: Questions = Questions(rawValue: 1 << 16)
    /// What else would an auditor ask of the set-up?
    static let audit: Questions = Questions(rawValue: 1 << 17)
    /// Is pinwatch itself working?
    static let monitor: Questions = Questions(rawValue: 1 << 18)
    /// What has been logged in Certificate Transparency?
    static let logs: Questions = Questions(rawValue: 1 << 19)
    /// What do devices report?
    static let failureReports: Questions = Questions(rawValue: 1 << 20)

    /// Does a build keep what the one before it pinned?
    static let succession: Questions = Questions(rawValue: 1 << 21)

    /// Do users accept a key that has no certificate yet?
    static let comingKeys: Questions = Questions(rawValue: 1 << 22)

    /// Has the admission webhook stopped a renewal?
    static let admissions: Questions = Questions(rawValue: 1 << 23)
    /// What do other machines report, and are they all heard?
    static let machines: Questions = Questions(rawValue: 1 << 24)

    static let ofChains: Questions = [.validity, .access, .upkeep]
    static let ofServers: Questions = [.reach, .ofChains, .pinsInUse, .renewal, .renewalRecord, .outlook]
    static let ofApps: Questions = [.inputs, .appFiles, .pinDesign, .releaseList]
}
